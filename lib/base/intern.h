/* SPDX-License-Identifier: BSD-3-Clause */
/* intern.h - a growing array that holds each value once, in order of arrival. Values are compared
 * as bytes, so their type must have no padding. All zeros is an empty set. Not thread-safe. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/base/hash.h"
#include "lib/base/index.h"

#define INTERNED(type)                                                                             \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
        struct index index;                                                                        \
    }

#define INTERN_ABSENT UINT32_MAX

static inline uint32_t intern_search(const struct index *index, const void *items, size_t count,
                                     const void *value, size_t size)
{
    struct index_probe probe = index_probe(index, hash_bytes(0, value, size));
    for (uint32_t id; index_next(index, &probe, &id);)
        if (id < count && memcmp((const char *)items + id * size, value, size) == 0)
            return id;
    return INTERN_ABSENT;
}

/* The position of `value` among `count` items; if it is not there, it is indexed as `count`. */
static inline uint32_t intern_position(struct index *index, const void *items, size_t count,
                                       const void *value, size_t size)
{
    uint32_t id = intern_search(index, items, count, value, size);
    if (id != INTERN_ABSENT)
        return id;
    if (count >= UINT32_MAX / 2) {
        say("more than 2 billion distinct items; analyse less at once");
        exit(2);
    }
    index_add(index, hash_bytes(0, value, size), (uint32_t)count);
    return (uint32_t)count;
}

/* The position of the value, which is the former count if it is new. */
#define intern(set, ...)                                                                           \
    ({                                                                                             \
        __typeof__(*(set)->at) value_ = (__VA_ARGS__);                                             \
        uint32_t id_ =                                                                             \
            intern_position(&(set)->index, (set)->at, (set)->count, &value_, sizeof value_);       \
        if (id_ == (set)->count)                                                                   \
            vec_push(set, value_);                                                                 \
        id_;                                                                                       \
    })

/* The position of what `value` points to, or INTERN_ABSENT. Many threads may look at once. */
#define intern_find(set, value)                                                                    \
    intern_search(&(set)->index, (set)->at, (set)->count, value, sizeof *(set)->at)

#define intern_free(set) (vec_free(set), index_free(&(set)->index))
