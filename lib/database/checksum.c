/* SPDX-License-Identifier: BSD-3-Clause */
/* Each step of the hash waits for the one before. But a step can be undone, so one chain goes
 * forwards from the seed while another goes backwards from the checksum, and they must meet. */
#include "lib/database/checksum.h"

#include "lib/base/hash.h"

#define INVERSE_MULTIPLIER 0xf1de83e19937733du /* of hash_mix's, modulo 2^64 */

static uint64_t unmix(uint64_t hash, uint64_t word)
{
    return ((hash ^ (hash >> 32)) * INVERSE_MULTIPLIER) ^ word;
}

static uint64_t word_at(const char *bytes, size_t index)
{
    uint64_t word;
    memcpy(&word, bytes + index * sizeof word, sizeof word);
    return word;
}

bool checksum_holds(uint64_t checksum, uint64_t seed, const void *data, size_t size)
{
    if (size % sizeof checksum)
        return hash_bytes(seed, data, size) == checksum;
    uint64_t forwards = hash_begin(seed, size), backwards = unmix(checksum, 0);
    size_t first = 0, end = size / sizeof checksum;
    while (first + 1 < end) {
        forwards = hash_mix(forwards, word_at(data, first++));
        backwards = unmix(backwards, word_at(data, --end));
    }
    return (first < end ? hash_mix(forwards, word_at(data, first)) : forwards) == backwards;
}
