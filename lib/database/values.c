/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/values.h"

#include <string.h>

#include "lib/base/alloc.h"

#define FEW_VALUES 64
#define DIGITS 256

static void sort_by_insertion(struct db_value *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct db_value value = values[i];
        size_t place = i;
        for (; place && value_key(&values[place - 1]) > value_key(&value); place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

static void sort_by_digit(struct db_value *to, const struct db_value *from, size_t count, int shift)
{
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[1 + (value_key(&from[i]) >> shift) % DIGITS]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[(value_key(&from[i]) >> shift) % DIGITS]++] = from[i];
}

/* A radix sort, as qsort took a fifth of the merge of a large tree. */
void values_sort(struct db_value *values, size_t count)
{
    if (count <= FEW_VALUES)
        return sort_by_insertion(values, count);
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= value_key(&values[i]) ^ value_key(values);
    struct db_value *room = alloc_resize(NULL, count, sizeof *room), *from = values;
    for (int shift = 0; shift < 64; shift += 8)
        if ((varying >> shift) % DIGITS) {
            struct db_value *to = from == values ? room : values;
            sort_by_digit(to, from, count, shift);
            from = to;
        }
    if (from == room)
        memcpy(values, room, count * sizeof *values);
    free(room);
}
