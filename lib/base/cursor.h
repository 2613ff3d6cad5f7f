/* SPDX-License-Identifier: BSD-3-Clause */
/* cursor.h - bounds-checked reading of little-endian bytes. Signal-safe.
 * A read past the end gives zeros and sets `failed` for good, so one check covers many reads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const unsigned char *at;
    size_t left;
    bool failed;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
    return (struct cursor){.at = data, .left = size};
}

static inline struct cursor cursor_failed(void)
{
    return (struct cursor){.at = (const unsigned char *)"", .failed = true};
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->failed = true;
    cursor->left = 0;
}

/* The next `size` bytes, which may be unaligned, or NULL. */
static inline const void *cursor_take(struct cursor *cursor, size_t size)
{
    if (size > cursor->left) {
        cursor_fail(cursor);
        return NULL;
    }
    const void *bytes = cursor->at;
    cursor->at += size;
    cursor->left -= size;
    return bytes;
}

/* The next `size` bytes, as a cursor of their own. */
static inline struct cursor cursor_split(struct cursor *cursor, size_t size)
{
    const void *bytes = cursor_take(cursor, size);
    return bytes && !cursor->failed ? cursor_over(bytes, size) : cursor_failed();
}

static inline void cursor_copy(struct cursor *cursor, void *out, size_t size)
{
    const void *bytes = cursor_take(cursor, size);
    if (bytes)
        memcpy(out, bytes, size);
    else
        memset(out, 0, size);
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t cursor_uint(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    cursor_copy(cursor, &value, size);
    return value;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = cursor_uint(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    cursor_fail(cursor);
    return 0;
}

static inline int64_t cursor_sleb(struct cursor *cursor)
{
    size_t left = cursor->left;
    uint64_t value = cursor_uleb(cursor);
    size_t bits = 7 * (left - cursor->left);
    uint64_t sign = bits && bits < 64 ? UINT64_C(1) << (bits - 1) : 0;
    return (int64_t)((value ^ sign) - sign);
}

/* A NUL-terminated string, in place; "" on failure. */
static inline const char *cursor_text(struct cursor *cursor)
{
    size_t length = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;
    const char *text = cursor_take(cursor, length + 1);
    return text ? text : "";
}
