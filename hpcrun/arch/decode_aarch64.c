/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs A64 instructions on a path: exactly, those that make and unmake frames; the others only
 * spoil the registers that they write. */
#include <string.h>

#include "hpcrun/unwind/path.h"
#include "lib/isa/aarch64_fields.h"
#include "lib/isa/isa.h"

/* The two low bits of the addressing mode, in a pair and in a single transfer alike. */
enum indexing {
    POST_INDEX = 1,
    PLAIN_OFFSET = 2,
    PRE_INDEX = 3,
};

static struct location number(uint64_t value)
{
    return value <= INT32_MAX ? location_value(REG_NUMBER, (int32_t)value) : LOCATION_NONE;
}

static bool is_number(struct location value)
{
    return value.kind == LOCATION_VALUE && value.base == REG_NUMBER;
}

/* For the operands in which register 31 is the zero register, and not SP. */
static struct location read_general(const struct path *path, unsigned reg)
{
    return reg == REG_SP ? number(0) : path->reg[reg];
}

static void write_general(struct path *path, unsigned reg, struct location value)
{
    if (reg != REG_SP)
        path->reg[reg] = value;
}

static struct location index_base(struct path *path, uint32_t word, int32_t offset, unsigned mode)
{
    struct location *base = &path->reg[field(word, 5, 5)], before = *base;
    if (mode == POST_INDEX || mode == PRE_INDEX)
        *base = location_add(before, offset);
    return location_add(before, mode == POST_INDEX ? 0 : offset);
}

/* Of a general register, to or from memory. */
static void transfer(struct path *path, unsigned reg, struct location addr, bool loads,
                     bool is_word)
{
    if (loads)
        return write_general(path, reg, is_word ? path_load(path, addr) : LOCATION_NONE);
    struct location value = is_word ? read_general(path, reg) : LOCATION_NONE;
    /* Even a spoilt link register matters, or its slot would pass for one saved earlier. */
    path_store(path, addr, value, reg == REG_LINK || location_is_callers(value));
}

static void transfer_pair(struct path *path, uint32_t word)
{
    bool is_vector = field(word, 26, 1), loads = field(word, 22, 1);
    unsigned kind = field(word, 30, 2), size = 4u << (is_vector ? kind : kind / 2);
    struct location addr =
        index_base(path, word, signed_field(word, 15, 7) * (int32_t)size, field(word, 23, 2));
    if (is_vector)
        return;
    transfer(path, field(word, 0, 5), addr, loads, size == WORD);
    transfer(path, field(word, 10, 5), location_add(addr, size), loads, size == WORD);
}

static void transfer_single(struct path *path, uint32_t word)
{
    unsigned size_log = field(word, 30, 2), kind = field(word, 22, 2);
    struct location addr =
        field(word, 24, 1)
            ? index_base(path, word, (int32_t)(field(word, 10, 12) << size_log), PLAIN_OFFSET)
            : index_base(path, word, signed_field(word, 12, 9), field(word, 10, 2));
    bool is_prefetch = size_log == 3 && kind == 2;
    if (!field(word, 26, 1) && !is_prefetch)
        transfer(path, field(word, 0, 5), addr, kind, size_log == 3);
}

static struct location sum(struct location left, struct location right, unsigned shift,
                           bool subtracts)
{
    int64_t amount = (int64_t)right.offset * (1 << shift);
    return is_number(right) ? location_add(left, subtracts ? -amount : amount) : LOCATION_NONE;
}

/* MOVZ and MOVK, which give the size of a large frame. */
static struct location move_wide(struct location before, uint32_t word)
{
    unsigned shift = 16 * field(word, 21, 2);
    bool keeps = field(word, 29, 1);
    uint64_t kept = keeps ? (uint64_t)before.offset & ~(0xffffull << shift) : 0;
    bool known = !keeps || is_number(before);
    return known ? number(kept | (uint64_t)field(word, 5, 16) << shift) : LOCATION_NONE;
}

static void execute(struct path *path, uint32_t word)
{
    unsigned dest = field(word, 0, 5);
    struct location left = path->reg[field(word, 5, 5)];
    struct location right = read_general(path, field(word, 16, 5));
    bool subtracts = field(word, 30, 1);
    if ((word & 0xbf800000) == 0x91000000) { /* ADD, SUB: immediate */
        path->reg[dest] =
            sum(left, number(field(word, 10, 12)), 12 * field(word, 22, 1), subtracts);
    } else if ((word & 0xbfe00000) == 0x8b200000) { /* ADD, SUB: extended */
        path->reg[dest] = sum(left, right, field(word, 10, 3), subtracts);
    } else if ((word & 0xffa0f800) == 0x04205000) { /* ADDVL, ADDPL */
        int64_t unit = arch_vector_bytes() / (field(word, 22, 1) ? 8 : 1);
        path->reg[dest] =
            location_add(path->reg[field(word, 16, 5)], unit * signed_field(word, 5, 6));
    } else if ((word & 0xffe0ffe0) == 0xaa0003e0) { /* MOV */
        write_general(path, dest, right);
    } else if ((word & 0x5f800000) == 0x52800000) {
        write_general(path, dest, move_wide(path->reg[dest], word));
    } else if ((word & 0x3a000000) == 0x28000000) {
        transfer_pair(path, word);
    } else if ((word & 0x3b000000) == 0x39000000 || (word & 0x3b200000) == 0x38000000) {
        transfer_single(path, word);
    } else if ((word & 0xff800000) == 0x92000000) { /* AND, which may realign SP */
        path->reg[dest] = LOCATION_NONE;
    } else if (isa_aarch64.effect((const uint8_t *)&word, sizeof word, 0).written >> dest & 1) {
        write_general(path, dest, LOCATION_NONE);
    }
}

/* Linkage stubs and GCC's tail calls jump through x16 and x17; a switch uses other registers. */
static enum flow jump_through_register(struct path *path, const unsigned char *code, uint32_t word)
{
    static const uint32_t first_in_plt = 0xa9bf7bf0; /* stp x16, x30, [sp, -16]! */
    if (memcmp(code - 4 * sizeof word, &first_in_plt, sizeof word) == 0)
        path->reg[REG_SP] = location_add(path->reg[REG_SP], 2 * WORD); /* as the loader will */
    return field(word, 6, 4) == 16 / 2 ? FLOW_RETURN : FLOW_DEAD_END;
}

enum flow arch_execute(struct path *path, const unsigned char *code, uint64_t *target)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    struct isa_insn insn = isa_aarch64.decode(code, sizeof word, path->pc);
    path->pc += sizeof word;
    *target = insn.target;
    switch (insn.flow) {
    case ISA_BRANCH:
        return FLOW_BRANCH;
    case ISA_JUMP:
        return FLOW_JUMP;
    case ISA_INDIRECT_JUMP:
        return jump_through_register(path, code, word);
    case ISA_RETURN:
        path->reg[REG_LINK] = path->reg[field(word, 11, 1) ? REG_LINK : field(word, 5, 5)];
        return FLOW_RETURN;
    case ISA_STOP:
        return FLOW_DEAD_END;
    case ISA_CALL:
        path_pass_call(path);
        return FLOW_NEXT;
    default:
        execute(path, word);
        return FLOW_NEXT;
    }
}

struct location arch_return(struct path *path)
{
    return path->reg[REG_LINK];
}
