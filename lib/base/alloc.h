/* SPDX-License-Identifier: BSD-3-Clause */
/* alloc.h - allocation and growing arrays for the commands, which exit when memory is spent.
 * Not for the runtime. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "lib/base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

__attribute__((returns_nonnull)) void *alloc_zeroed(size_t count, size_t size);
/* The same, for an array that is about to be filled. */
__attribute__((returns_nonnull)) void *alloc_to_fill(size_t count, size_t size);
__attribute__((returns_nonnull)) void *alloc_resize(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) char *alloc_text(const char *text);
__attribute__((returns_nonnull)) char *alloc_format(const char *format, ...) PRINTF_LIKE(1);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *alloc_vformat(const char *format,
                                                                           va_list args);

/* A growing array; all zeros is an empty one. Growth moves `at`. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }

#define vec_reserve(vec, wanted)                                                                   \
    do {                                                                                           \
        size_t wanted_ = (wanted);                                                                 \
        if (wanted_ > (vec)->capacity) {                                                           \
            (vec)->capacity = wanted_ + (vec)->capacity + 7;                                       \
            (vec)->at = alloc_resize((vec)->at, (vec)->capacity, sizeof *(vec)->at);               \
        }                                                                                          \
    } while (0)

/* The item is computed first, so it may refer to the array. */
#define vec_push(vec, ...)                                                                         \
    do {                                                                                           \
        __typeof__(*(vec)->at) item_ = (__VA_ARGS__);                                              \
        vec_reserve(vec, (vec)->count + 1);                                                        \
        (vec)->at[(vec)->count++] = item_;                                                         \
    } while (0)

#define vec_sort(vec, compare)                                                                     \
    ((vec)->count ? qsort((vec)->at, (vec)->count, sizeof *(vec)->at, compare) : (void)0)

#define vec_free(vec) (free((vec)->at), (vec)->at = NULL, (vec)->count = (vec)->capacity = 0)

/* The position of the first of `count` sorted items that is not below the key. */
static inline size_t lower_bound(const void *key, const void *items, size_t count, size_t size,
                                 int (*compare)(const void *item, const void *key))
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare((const char *)items + middle * size, key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* -1, 0 or 1, for qsort's callbacks. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
