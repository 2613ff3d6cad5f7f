/* SPDX-License-Identifier: BSD-3-Clause */
/* number.h - numbers as text, quickly. Those that put one write at most NUMBER_LENGTH characters
 * and no NUL, in any locale, and return their end. */
#pragma once

#include <stdint.h>

#define NUMBER_LENGTH 32

char *number_put_integer(char *out, uint64_t value);

/* Digits that read back as exactly this value, which is finite and not negative. */
char *number_put_double(char *out, double value);

/* What strtod gives, or NAN unless the whole text is a number. */
double number_read_double(const char *text);
