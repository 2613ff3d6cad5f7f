/* SPDX-License-Identifier: BSD-3-Clause */
/* stream.h - JSON that is written as it is made. Jansson writes the texts and the small objects;
 * arrays of millions of numbers would not fit in its trees. */
#pragma once

#include "hpcview/jsonify.h"
#include "lib/database/number.h"

/* Writes `"name":[...]`, running the statement for each `i` below the count. */
#define STREAM_ARRAY(out, name, count, ...)                                                        \
    do {                                                                                           \
        fputs("\"" name "\":[", out);                                                              \
        for (size_t i = 0, count_ = (count); i < count_; i++) {                                    \
            if (i)                                                                                 \
                putc_unlocked(',', out);                                                           \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        putc_unlocked(']', out);                                                                   \
    } while (0)

static inline void stream_integer(FILE *out, uint64_t value)
{
    char digits[NUMBER_LENGTH];
    const char *end = number_put_integer(digits, value);
    for (const char *at = digits; at < end; at++)
        putc_unlocked(*at, out);
}

/* Each takes the reference over. The second writes an object's fields without its braces. */
static inline void stream_value(FILE *out, json_t *value)
{
    jsonify_write(out, value, JSON_COMPACT | JSON_ENCODE_ANY);
}

static inline void stream_fields(FILE *out, json_t *object)
{
    jsonify_write(out, object, JSON_COMPACT | JSON_EMBED);
}
