/* SPDX-License-Identifier: BSD-3-Clause */
/* packing.h - protobuf messages that follow one another are read as one, with their repeated fields
 * joined. So a large message is packed in small parts, and written out every so often. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "lib/base/alloc.h"

typedef VEC(uint8_t) packed_bytes;

/* Returns whether it is time to write the bytes out. With 0 for its limit, the message is measured
 * first, which takes nearly as long as packing it. */
static inline bool packing_add(packed_bytes *bytes, const ProtobufCMessage *message,
                               size_t most_bytes)
{
    vec_reserve(bytes,
                bytes->count + (most_bytes ?: protobuf_c_message_get_packed_size(message)) + 1);
    bytes->count += protobuf_c_message_pack(message, bytes->at + bytes->count);
    return bytes->count >= 1 << 16;
}
