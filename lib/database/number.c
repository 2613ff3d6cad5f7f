/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXACT_INTEGERS 0x1p53
#define EXACT_DIGITS 15
#define BILLION 1000000000

static char *put_digits(char *out, uint64_t value, int count)
{
    for (int i = count; i--; value /= 10)
        out[i] = (char)('0' + value % 10);
    return out + count;
}

char *number_put_integer(char *out, uint64_t value)
{
    int count = 1;
    for (uint64_t limit = 10; count < 20 && value >= limit; limit *= 10)
        count++;
    return put_digits(out, value, count);
}

static char *put_billionths(char *out, uint64_t billionths)
{
    out = number_put_integer(out, billionths / BILLION);
    *out++ = '.';
    out = put_digits(out, billionths % BILLION, 9);
    while (out[-1] == '0')
        out--;
    return out;
}

static char *put_all_digits(char *out, double value)
{
    char text[2 * NUMBER_LENGTH];
    snprintf(text, sizeof text, "%.16e", value);
    /* The locale chose the decimal point, which follows the first digit. */
    const char *fraction = text + 1 + strcspn(text + 1, "0123456789");
    *out++ = text[0];
    *out++ = '.';
    return mempcpy(out, fraction, strlen(fraction));
}

char *number_put_double(char *out, double value)
{
    if (value < EXACT_INTEGERS && value == (double)(int64_t)value)
        return number_put_integer(out, (uint64_t)value);
    /* Division and reading a decimal both round the same true quotient, so the test is exact. */
    double billionths = rint(value * BILLION);
    if (billionths < EXACT_INTEGERS && billionths / BILLION == value)
        return put_billionths(out, (uint64_t)billionths);
    return put_all_digits(out, value);
}

double number_read_double(const char *text)
{
    /* Nearly all are short decimals, for which the same holds. */
    uint64_t whole = 0, divisor = 1;
    const char *at = text, *point = NULL;
    for (; at - text < EXACT_DIGITS; at++)
        if (*at >= '0' && *at <= '9') {
            whole = 10 * whole + (uint64_t)(*at - '0');
            divisor *= point ? 10 : 1;
        } else if (*at == '.' && !point && at > text) {
            point = at;
        } else {
            break;
        }
    if (at > text && !*at)
        return (double)whole / (double)divisor;
    char *end;
    double value = strtod(text, &end);
    return end > text && !*end ? value : NAN;
}
