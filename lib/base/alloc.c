/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/alloc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LEAST_POPULATED (1 << 20) /* bytes */

static void *checked(void *block)
{
    if (!block) {
        fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        exit(2);
    }
    return block;
}

void *alloc_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

/* Asking for all its pages at once costs far less than a fault for each. */
void *alloc_to_fill(size_t count, size_t size)
{
    char *block = alloc_zeroed(count, size);
#ifdef MADV_POPULATE_WRITE
    size_t before_page = -(uintptr_t)block % (size_t)getpagesize();
    if (count * size >= LEAST_POPULATED)
        madvise(block + before_page, count * size - before_page, MADV_POPULATE_WRITE);
#endif
    return block;
}

void *alloc_resize(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size));
}

char *alloc_text(const char *text)
{
    return checked(strdup(text));
}

char *alloc_vformat(const char *format, va_list args)
{
    char *text;
    return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *alloc_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = alloc_vformat(format, args);
    va_end(args);
    return text;
}
