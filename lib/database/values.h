/* SPDX-License-Identifier: BSD-3-Clause */
/* values.h - the order of a thread's values: by context, then metric. */
#pragma once

#include "lib/database/database.h"

static inline uint64_t value_key(const struct db_value *value)
{
    return (uint64_t)value->context << 32 | value->metric;
}

/* Equal ones keep their order, on which the last bit of their sum depends. */
void values_sort(struct db_value *values, size_t count);
