/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/text.h"

int error_set(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->text, sizeof err->text, format, args);
    va_end(args);
    return -1;
}

int error_prefix(struct error *err, const char *format, ...)
{
    struct error prefix, cause = *err;
    va_list args;
    va_start(args, format);
    vsnprintf(prefix.text, sizeof prefix.text, format, args);
    va_end(args);
    return error_set(err, "%s: %s", prefix.text, cause.text);
}

void (*_Atomic say_around)(bool is_before);

void say(const char *format, ...)
{
    char message[8192];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    char *safe = text_printable(message);
    if (say_around)
        say_around(true);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, safe);
    if (say_around)
        say_around(false);
    free(safe);
}
