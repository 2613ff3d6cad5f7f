/* SPDX-License-Identifier: BSD-3-Clause */
/* parcel.h - values and arrays packed as bytes, for another member or for a scratch file.
 * Only this build reads them, so they are as they lie in memory. Each begins at a multiple of 8,
 * which lets it be used where it is. Take them out in the order that they were put in. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/base/cursor.h"

typedef VEC(char) parcel;

/* Items that lie in a parcel, or that something else owns. */
#define VIEW(type)                                                                                 \
    struct {                                                                                       \
        const type *at;                                                                            \
        size_t count;                                                                              \
    }

static inline struct cursor parcel_open(const parcel *bytes)
{
    return cursor_over(bytes->count ? bytes->at : "", bytes->count);
}

void parcel_put_bytes(parcel *out, const void *bytes, size_t size);
void parcel_put_items(parcel *out, const void *items, size_t count, size_t size);
void parcel_put_text(parcel *out, const char *text); /* which may be NULL */

/* Each points into the parcel. */
const void *parcel_take_bytes(struct cursor *in, size_t size);
const void *parcel_take_items(struct cursor *in, size_t *count, size_t size);
const char *parcel_take_text(struct cursor *in);

/* The caller frees it. */
char *parcel_copy_text(struct cursor *in);

#define parcel_put(out, value) parcel_put_bytes(out, value, sizeof *(value))
#define parcel_take(in, value)                                                                     \
    memcpy(value, parcel_take_bytes(in, sizeof *(value)), sizeof *(value))

/* An array is a VEC or a VIEW. */
#define parcel_put_array(out, array)                                                               \
    parcel_put_items(out, (array)->at, (array)->count, sizeof *(array)->at)
#define parcel_take_view(in, view)                                                                 \
    ((view)->at = parcel_take_items(in, &(view)->count, sizeof *(view)->at))

/* Replaces what the VEC held with a copy. */
#define parcel_take_vec(in, vec)                                                                   \
    do {                                                                                           \
        const void *items_ = parcel_take_items(in, &(vec)->count, sizeof *(vec)->at);              \
        vec_reserve(vec, (vec)->count + 1);                                                        \
        memcpy((vec)->at, items_, (vec)->count * sizeof *(vec)->at);                               \
    } while (0)
