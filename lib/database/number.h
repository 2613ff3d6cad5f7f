/* SPDX-License-Identifier: BSD-3-Clause */
/* number.h - numbers as text, quickly and in any locale. Each function writes at most NUMBER_LENGTH
 * characters and no NUL, and returns their end. */
#pragma once

#include <stdint.h>

#define NUMBER_LENGTH 32

char *number_put_integer(char *out, uint64_t value);

/* Digits that read back as exactly this value, which is finite and not negative. */
char *number_put_double(char *out, double value);
