/* SPDX-License-Identifier: BSD-3-Clause */
/* operand.h - estimates the address that a thread was accessing when it was interrupted.
 * An interrupt waits for the oldest instruction to finish, so the slow one is that *before* the
 * sampled one, and most of its registers are still as it read them.
 * Signals: safe. Any bytes may be given. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `code` has this many bytes before the sampled instruction, and then its first few. */
#define OPERAND_CODE_SIZE 48
#define OPERAND_CODE_AFTER 4

enum index_width {
    INDEX_NONE,
    INDEX_WHOLE,
    INDEX_UNSIGNED_HALF,
    INDEX_SIGNED_HALF,
};

/* Registers are by DWARF number. All zeros gives address 0, for one that cannot be told. */
struct operand {
    uint64_t offset;
    bool has_base;
    uint8_t base, index, shift;
    uint8_t index_width; /* enum index_width */
};

struct operand operand_decode_x86_64(const unsigned char *code, uint64_t pc);
struct operand operand_decode_aarch64(const unsigned char *code, uint64_t pc);

#if defined(__x86_64__)
#define operand_decode operand_decode_x86_64
#else
#define operand_decode operand_decode_aarch64
#endif

static inline uint64_t operand_addr(struct operand operand, const uint64_t *registers)
{
    uint64_t index = operand.index_width == INDEX_NONE ? 0 : registers[operand.index];
    if (operand.index_width == INDEX_UNSIGNED_HALF)
        index = (uint32_t)index;
    else if (operand.index_width == INDEX_SIGNED_HALF)
        index = (uint64_t)(int32_t)index;
    return (operand.has_base ? registers[operand.base] : 0) + (index << operand.shift) +
           operand.offset;
}
