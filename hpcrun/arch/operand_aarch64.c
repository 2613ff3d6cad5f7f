/* SPDX-License-Identifier: BSD-3-Clause */
/* The encodings are those of "Loads and Stores" and "SVE Memory" in Arm's reference manual. */
#include "hpcrun/arch/operand.h"

#include <stdbool.h>
#include <string.h>

#define SP_OR_ZERO 31

static uint32_t bits(uint32_t word, unsigned low, unsigned count)
{
    return word >> low & ((1u << count) - 1);
}

static uint64_t signed_bits(uint32_t word, unsigned low, unsigned count)
{
    uint64_t sign = 1ull << (count - 1);
    return (bits(word, low, count) ^ sign) - sign;
}

struct access {
    uint64_t offset;
    uint32_t overwritten; /* a mask of general registers */
};

static uint64_t register_offset(uint32_t word, unsigned size_log, const uint64_t *registers)
{
    uint32_t option = bits(word, 13, 3), number = bits(word, 16, 5);
    uint64_t index = number == SP_OR_ZERO ? 0 : registers[number];
    if (!(option & 1))
        index = option & 4 ? (uint64_t)(int32_t)index : (uint32_t)index;
    return index << (bits(word, 12, 1) ? size_log : 0);
}

static struct access one_register(uint32_t word, const uint64_t *registers)
{
    bool is_vector = bits(word, 26, 1),
         is_atomic = !bits(word, 24, 1) && bits(word, 21, 1) && !bits(word, 10, 2);
    unsigned size_log = is_vector && bits(word, 23, 1) ? 4 : bits(word, 30, 2);
    struct access access = {0};
    if (!is_vector && (bits(word, 22, 2) || is_atomic))
        access.overwritten = 1u << bits(word, 0, 5);
    if (bits(word, 24, 1))
        access.offset = (uint64_t)bits(word, 10, 12) << size_log;
    else if (!bits(word, 21, 1) && bits(word, 10, 2) == 1) /* the base has moved on */
        access.offset = -signed_bits(word, 12, 9);
    else if (!bits(word, 21, 1) && bits(word, 10, 2) != 3)
        access.offset = signed_bits(word, 12, 9);
    else if (bits(word, 21, 1) && bits(word, 10, 2) == 2 &&
             !(access.overwritten >> bits(word, 16, 5) & 1))
        access.offset = register_offset(word, size_log, registers);
    return access;
}

static struct access register_pair(uint32_t word)
{
    bool is_vector = bits(word, 26, 1);
    unsigned size_log = 2 + (is_vector ? bits(word, 30, 2) : bits(word, 31, 1));
    uint32_t indexing = bits(word, 23, 2);
    uint64_t offset = signed_bits(word, 15, 7) << size_log;
    struct access access = {.offset = indexing == 1 ? -offset : indexing == 3 ? 0 : offset};
    if (!is_vector && bits(word, 22, 1))
        access.overwritten = 1u << bits(word, 0, 5) | 1u << bits(word, 10, 5);
    return access;
}

/* Of the other forms only the base is used, which points into the array or to its start. */
static bool decode(struct access *out, uint32_t word, const uint64_t *registers)
{
    *out = (struct access){0};
    if ((word & 0x3a000000) == 0x38000000)
        *out = one_register(word, registers);
    else if ((word & 0x3a000000) == 0x28000000)
        *out = register_pair(word);
    else if ((word & 0x3f000000) == 0x08000000) /* exclusive and ordered */
        out->overwritten = bits(word, 22, 1) << bits(word, 0, 5);
    else
        return (word & 0xbe000000) == 0x0c000000 /* structures */ ||
               (word & 0x9e000000) == 0x84000000 /* SVE */;
    return true;
}

uint64_t operand_addr_aarch64(const unsigned char *code, uint64_t pc, const uint64_t *registers)
{
    (void)pc;
    uint32_t word;
    memcpy(&word, code + OPERAND_CODE_SIZE - sizeof word, sizeof word);
    struct access access;
    uint32_t base = bits(word, 5, 5);
    if (!decode(&access, word, registers) || (base != SP_OR_ZERO && access.overwritten >> base & 1))
        return 0;
    return registers[base] + access.offset;
}
