/* SPDX-License-Identifier: BSD-3-Clause */
/* aarch64.c - the A64 instructions that steer control, by their fixed bits. */
#include "lib/isa/isa.h"

#include <string.h>

#include "lib/isa/aarch64_fields.h"

enum {
    INSN_SIZE = 4,
    ZERO_REGISTER = 31
};

/* Too few bytes read as UDF. */
static uint32_t fetch(const uint8_t *code, size_t size)
{
    uint32_t word = 0;
    if (size >= INSN_SIZE)
        memcpy(&word, code, INSN_SIZE);
    return word;
}

static bool is_conditional_branch(uint32_t word)
{
    return (word & 0xff000000) == 0x54000000;
}

static struct isa_insn decode(const uint8_t *code, size_t size, uint64_t addr)
{
    uint32_t word = fetch(code, size);
    struct isa_insn insn = {.addr = addr, .size = size < INSN_SIZE ? size : INSN_SIZE};
    if ((word & 0x7c000000) == 0x14000000) { /* B, BL */
        insn.flow = word >> 31 ? ISA_CALL : ISA_JUMP;
        insn.target = addr + INSN_SIZE * (uint64_t)signed_field(word, 0, 26);
    } else if (is_conditional_branch(word) || (word & 0x7e000000) == 0x34000000) { /* CB(N)Z */
        insn.flow = ISA_BRANCH;
        insn.target = addr + INSN_SIZE * (uint64_t)signed_field(word, 5, 19);
    } else if ((word & 0x7e000000) == 0x36000000) { /* TB(N)Z */
        insn.flow = ISA_BRANCH;
        insn.target = addr + INSN_SIZE * (uint64_t)signed_field(word, 5, 14);
    } else if ((word & 0xfe000000) == 0xd6000000) { /* BR, BLR, RET, and their signed forms */
        unsigned kind = field(word, 21, 3);
        insn.flow = kind == 0 ? ISA_INDIRECT_JUMP : kind == 1 ? ISA_CALL : ISA_RETURN;
    } else if (word == 0xd503201f) {
        insn.flow = ISA_PADDING;
    } else if (word >> 16 == 0 || word >> 21 == 0x6a1 || word >> 21 == 0x6a2) { /* UDF, BRK, HLT */
        insn.flow = ISA_STOP;
    }
    return insn;
}

static uint8_t register_or_zero(uint32_t word, unsigned low)
{
    uint8_t reg = field(word, low, 5);
    return reg == ZERO_REGISTER ? ISA_NO_REG : reg;
}

static uint32_t written_registers(uint32_t word)
{
    uint32_t first = 1u << field(word, 0, 5);
    if ((word & 0x1c000000) == 0x10000000 || (word & 0x0e000000) == 0x0a000000) /* arithmetic */
        return (word & 0x1fe00000) == 0x1a400000 ? 0 : first; /* but CCMP sets only flags */
    if ((word & 0x3e000000) == 0x28000000)                    /* a pair */
        return field(word, 22, 1) ? first | 1u << field(word, 10, 5) : 0;
    if ((word & 0x0e000000) == 0x08000000) /* other integer loads and stores */
        return field(word, 22, 2) ? first : 0;
    return (word & 0xfc000000) == 0x94000000 ? 1 : 0; /* a call's result */
}

static void read_load(struct isa_effect *effect, uint32_t word)
{
    unsigned size_log2 = field(word, 30, 2);
    effect->op = ISA_OP_LOAD;
    effect->size = 1 << size_log2;
    effect->sign_extends = field(word, 23, 1);
    if (field(word, 24, 1)) {
        effect->constant = field(word, 10, 12) << size_log2;
    } else {
        effect->index = register_or_zero(word, 16);
        effect->shift = field(word, 12, 1) ? size_log2 : 0;
    }
}

static void read_sum(struct isa_effect *effect, uint32_t word, unsigned shift_width)
{
    effect->op = ISA_OP_SET;
    effect->base = register_or_zero(word, 5);
    effect->index = register_or_zero(word, 16);
    effect->shift = field(word, 10, shift_width);
}

static struct isa_effect effect_of(const uint8_t *code, size_t size, uint64_t addr)
{
    uint32_t word = fetch(code, size);
    struct isa_effect effect = ISA_NO_EFFECT;
    effect.written = written_registers(word);
    effect.dest = field(word, 0, 5);
    effect.base = field(word, 5, 5); /* 31 is the stack pointer, except in a sum of registers */
    if ((word & 0x1f000000) == 0x10000000) { /* ADR, ADRP */
        uint64_t offset = (uint64_t)signed_field(word, 5, 19) << 2 | field(word, 29, 2);
        effect.op = ISA_OP_SET;
        effect.base = ISA_NO_REG;
        effect.constant = word >> 31 ? (addr & ~UINT64_C(0xfff)) + (offset << 12) : addr + offset;
    } else if ((word & 0x7f800000) == 0x11000000 || (word & 0x7f80001f) == 0x7100001f) {
        effect.op = field(word, 30, 1) ? ISA_OP_COMPARE : ISA_OP_SET; /* CMP, ADD immediate */
        effect.constant = field(word, 10, 12) << 12 * field(word, 22, 1);
    } else if ((word & 0x7fe00000) == 0x0b000000 || (word & 0x7fe0ffe0) == 0x2a0003e0) {
        read_sum(&effect, word, 6);                 /* ADD shifted, MOV */
    } else if ((word & 0x7fe00000) == 0x0b200000) { /* ADD extended */
        read_sum(&effect, word, 3);
        effect.sign_extends = field(word, 15, 1);
    } else if ((word & 0xffff8000) == 0x12000000 || (word & 0xffff8000) == 0x92400000) {
        effect.op = ISA_OP_MASK; /* AND with low bits */
        effect.constant = (UINT64_C(2) << field(word, 10, 5)) - 1;
    } else if (((word & 0x3f000000) == 0x39000000 || (word & 0x3f200c00) == 0x38200800) &&
               field(word, 22, 2)) {
        read_load(&effect, word);
    } else if ((word & 0xfffffc1f) == 0xd61f0000) { /* BR */
        effect.op = ISA_OP_SET;
        effect.dest = ISA_PC;
    } else if (is_conditional_branch(word) && field(word, 1, 3) == 4) { /* HI, LS */
        effect.op = ISA_OP_IF_ABOVE;
    } else if (is_conditional_branch(word) && field(word, 1, 3) == 1) { /* HS, LO */
        effect.op = ISA_OP_IF_AT_LEAST;
    }
    return effect;
}

static unsigned work_of(const uint8_t *code, size_t size)
{
    uint32_t word = fetch(code, size);
    if ((word & 0x0a000000) == 0x08000000 || (word & 0x9e000000) == 0x84000000) /* and SVE's */
        return ISA_WORK_MEMORY;
    if ((word & 0xff200c00) == 0x1e200800 || word >> 24 == 0x1f || /* two and three sources */
        (word & 0xff3ffc00) == 0x1e21c000)                         /* FSQRT */
        return ISA_WORK_SCALAR;
    bool three_same = (word & 0x9f200400) == 0x0e200400 && field(word, 11, 5) != 3; /* not logic */
    bool by_element = (word & 0x9f000400) == 0x0f000000;
    bool sve = (word & 0xfe000000) == 0x64000000 || /* floating point */
               (word & 0xff208000) == 0x04000000 || (word & 0xff20e000) == 0x04200000;
    return three_same || by_element || sve ? ISA_WORK_VECTOR : 0;
}

const struct isa isa_aarch64 = {decode, effect_of, work_of};
