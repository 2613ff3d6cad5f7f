/* SPDX-License-Identifier: BSD-3-Clause */
/* The API as Fortran compilers call it: with an underscore, arguments by reference, and a string's
 * length last. So the module needs no code of its own, and any compiler can build it. */
#include <string.h>

#include "api/plumbline.h"
#include "lib/measurement/intervals_format.h"

int plumbline_start_(void);
int plumbline_stop_(void);
int plumbline_is_active_(void);
void plumbline_begin_(const char *name, size_t length);
void plumbline_end_(void);
void plumbline_mark_(const char *name, size_t length);
uint64_t plumbline_now_(void);
void plumbline_interval_(const char *name, const uint64_t *start_ns, const uint64_t *end_ns,
                         size_t length);

/* Without the blanks that pad it. */
static const char *c_string(char copy[INTERVAL_NAME_SIZE], const char *name, size_t length)
{
    length = (uint32_t)length; /* some compilers pass an int */
    while (length && name[length - 1] == ' ')
        length--;
    length = length < INTERVAL_NAME_SIZE ? length : INTERVAL_NAME_SIZE - 1;
    copy[length] = '\0';
    return memcpy(copy, name, length);
}

int plumbline_start_(void)
{
    return plumbline_start();
}

int plumbline_stop_(void)
{
    return plumbline_stop();
}

int plumbline_is_active_(void)
{
    return plumbline_is_active();
}

void plumbline_begin_(const char *name, size_t length)
{
    char copy[INTERVAL_NAME_SIZE];
    plumbline_begin(c_string(copy, name, length));
}

void plumbline_end_(void)
{
    plumbline_end();
}

void plumbline_mark_(const char *name, size_t length)
{
    char copy[INTERVAL_NAME_SIZE];
    plumbline_mark(c_string(copy, name, length));
}

uint64_t plumbline_now_(void)
{
    return plumbline_now();
}

void plumbline_interval_(const char *name, const uint64_t *start_ns, const uint64_t *end_ns,
                         size_t length)
{
    char copy[INTERVAL_NAME_SIZE];
    plumbline_interval(c_string(copy, name, length), *start_ns, *end_ns);
}
