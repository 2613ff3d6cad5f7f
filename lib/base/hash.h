/* SPDX-License-Identifier: BSD-3-Clause */
/* hash.h - a quick 64-bit hash. Signal-safe. Measurement files hold its results as checksums, so
 * changing it changes their format. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ (hash >> 32);
}

/* The first two steps of hash_bytes, for data that comes in parts. */
static inline uint64_t hash_begin(uint64_t seed, uint64_t size)
{
    return hash_mix(seed + 1, size);
}

static inline uint64_t hash_words(uint64_t hash, const void *data, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, (const char *)data + i * sizeof word, sizeof word);
        hash = hash_mix(hash, word);
    }
    return hash;
}

static inline uint64_t hash_bytes(uint64_t seed, const void *data, size_t size)
{
    uint64_t rest = 0, hash = hash_words(hash_begin(seed, size), data, size / sizeof rest);
    while (size % sizeof rest)
        rest = rest << 8 | ((const unsigned char *)data)[--size];
    return hash_mix(hash, rest);
}

static inline uint64_t hash_text(uint64_t seed, const char *text)
{
    return hash_bytes(seed, text, strlen(text));
}
