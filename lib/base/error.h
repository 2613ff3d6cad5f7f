/* SPDX-License-Identifier: BSD-3-Clause */
/* error.h - an error message on its way up to main, and the way main says things.
 * A function that can fail returns 0, or -1 with `err` filled in. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_arg) __attribute__((format(printf, format_arg, format_arg + 1)))

struct error {
    char text[2048];
};

/* Each returns -1, so that a caller can `return error_set(...)`. "%m" gives errno's text. */
int error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2);
int error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

/* Writes "command: message" to standard error in one piece, made safe for a terminal. */
void say(const char *format, ...) PRINTF_LIKE(1);

/* For whatever else draws on the terminal: called before each such line, and after it. */
extern void (*_Atomic say_around)(bool is_before);
