/* SPDX-License-Identifier: BSD-3-Clause */
/* The encodings are those of "Loads and Stores" and "SVE Memory" in Arm's reference manual. */
#include "hpcrun/arch/operand.h"

#include <string.h>

#include "lib/isa/aarch64_fields.h"

#define SP_OR_ZERO 31

struct access {
    struct operand operand; /* but for its base */
    uint32_t overwritten;   /* a mask of general registers */
};

static struct operand register_offset(uint32_t word, unsigned size_log)
{
    uint32_t option = field(word, 13, 3), index = field(word, 16, 5);
    enum index_width width = option & 1   ? INDEX_WHOLE
                             : option & 4 ? INDEX_SIGNED_HALF
                                          : INDEX_UNSIGNED_HALF;
    return (struct operand){.index = (uint8_t)index,
                            .shift = (uint8_t)(field(word, 12, 1) ? size_log : 0),
                            .index_width = index == SP_OR_ZERO ? INDEX_NONE : width};
}

static struct access one_register(uint32_t word)
{
    bool is_vector = field(word, 26, 1),
         is_atomic = !field(word, 24, 1) && field(word, 21, 1) && !field(word, 10, 2);
    unsigned size_log = is_vector && field(word, 23, 1) ? 4 : field(word, 30, 2);
    struct access access = {0};
    if (!is_vector && (field(word, 22, 2) || is_atomic))
        access.overwritten = 1u << field(word, 0, 5);
    if (field(word, 24, 1))
        access.operand.offset = (uint64_t)field(word, 10, 12) << size_log;
    else if (!field(word, 21, 1) && field(word, 10, 2) == 1) /* the base has moved on */
        access.operand.offset = -(uint64_t)signed_field(word, 12, 9);
    else if (!field(word, 21, 1) && field(word, 10, 2) != 3)
        access.operand.offset = (uint64_t)signed_field(word, 12, 9);
    else if (field(word, 21, 1) && field(word, 10, 2) == 2 &&
             !(access.overwritten >> field(word, 16, 5) & 1))
        access.operand = register_offset(word, size_log);
    return access;
}

static struct access register_pair(uint32_t word)
{
    bool is_vector = field(word, 26, 1);
    unsigned size_log = 2 + (is_vector ? field(word, 30, 2) : field(word, 31, 1));
    uint32_t indexing = field(word, 23, 2);
    uint64_t offset = (uint64_t)signed_field(word, 15, 7) << size_log;
    struct access access = {.operand.offset = indexing == 1 ? -offset : indexing == 3 ? 0 : offset};
    if (!is_vector && field(word, 22, 1))
        access.overwritten = 1u << field(word, 0, 5) | 1u << field(word, 10, 5);
    return access;
}

/* Of the other forms only the base is used, which points into the array or to its start. */
static bool decode(struct access *out, uint32_t word)
{
    *out = (struct access){0};
    if ((word & 0x3a000000) == 0x38000000)
        *out = one_register(word);
    else if ((word & 0x3a000000) == 0x28000000)
        *out = register_pair(word);
    else if ((word & 0x3f000000) == 0x08000000) /* exclusive and ordered */
        out->overwritten = field(word, 22, 1) << field(word, 0, 5);
    else
        return (word & 0xbe000000) == 0x0c000000 /* structures */ ||
               (word & 0x9e000000) == 0x84000000 /* SVE */;
    return true;
}

struct operand operand_decode_aarch64(const unsigned char *code, uint64_t pc)
{
    (void)pc;
    uint32_t word;
    memcpy(&word, code + OPERAND_CODE_SIZE - sizeof word, sizeof word);
    struct access access;
    uint32_t base = field(word, 5, 5);
    if (!decode(&access, word) || (base != SP_OR_ZERO && access.overwritten >> base & 1))
        return (struct operand){0};
    access.operand.has_base = true;
    access.operand.base = (uint8_t)base;
    return access.operand;
}
