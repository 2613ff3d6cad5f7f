/* SPDX-License-Identifier: BSD-3-Clause */
/* aarch64_fields.h - the numbers that an A64 instruction holds. Signal-safe. */
#pragma once

#include <stdint.h>

static inline uint32_t field(uint32_t word, unsigned low, unsigned width)
{
    return word >> low & ((1u << width) - 1);
}

static inline int32_t signed_field(uint32_t word, unsigned low, unsigned width)
{
    return (int32_t)(word << (32 - low - width)) >> (32 - width);
}
