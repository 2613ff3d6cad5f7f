/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/team/parcel.h"

#define ALIGNMENT 8

void parcel_put_bytes(parcel *out, const void *bytes, size_t size)
{
    if (!size)
        return;
    vec_reserve(out, out->count + size + ALIGNMENT);
    memcpy(out->at + out->count, bytes, size);
    memset(out->at + out->count + size, 0, ALIGNMENT);
    out->count += size + -size % ALIGNMENT;
}

void parcel_put_items(parcel *out, const void *items, size_t count, size_t size)
{
    parcel_put(out, &count);
    parcel_put_bytes(out, items, count * size);
}

void parcel_put_text(parcel *out, const char *text)
{
    parcel_put_items(out, text, text ? strlen(text) + 1 : 0, 1);
}

const void *parcel_take_bytes(struct cursor *in, size_t size)
{
    const void *bytes = cursor_take(in, size + -size % ALIGNMENT);
    if (!bytes) {
        say("a scratch file or a message between ranks is damaged; run it again");
        exit(2);
    }
    return bytes;
}

const void *parcel_take_items(struct cursor *in, size_t *count, size_t size)
{
    parcel_take(in, count);
    return parcel_take_bytes(in, *count * size);
}

const char *parcel_take_text(struct cursor *in)
{
    size_t size;
    const char *text = parcel_take_items(in, &size, 1);
    return size ? text : NULL;
}

char *parcel_copy_text(struct cursor *in)
{
    const char *text = parcel_take_text(in);
    return text ? alloc_text(text) : NULL;
}
