/* SPDX-License-Identifier: BSD-3-Clause */
/* checksum.h - verifies the checksum of a large section in half the time that it takes to find. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Exactly whether hash_bytes(seed, data, size) is `checksum`. */
bool checksum_holds(uint64_t checksum, uint64_t seed, const void *data, size_t size);
