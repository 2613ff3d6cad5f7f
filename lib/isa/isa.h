/* SPDX-License-Identifier: BSD-3-Clause */
/* isa.h - decodes the instructions of x86-64 and AArch64, on either machine.
 * Allocates nothing; thread-safe. Any bytes may be given: what is no instruction is
 * ISA_STOP. Addresses are in whatever space the caller's `addr` is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where control goes after an instruction. */
enum isa_flow {
    ISA_NEXT,
    ISA_PADDING, /* a no-op */
    ISA_CALL,    /* `target` is 0 for an indirect one */
    ISA_BRANCH,  /* to `target` or to the next instruction */
    ISA_JUMP,
    ISA_INDIRECT_JUMP,
    ISA_RETURN,
    ISA_STOP, /* a trap */
};

struct isa_insn {
    uint64_t addr, target;
    uint8_t size; /* at least 1, and within the bytes given */
    uint8_t flow; /* enum isa_flow */
};

/* General registers are numbered as the machine encodes them, from 0 to 31. */
enum {
    ISA_NO_REG = 32,
    ISA_PC
};

/* As much of an instruction's meaning as it takes to follow jump tables and linkage stubs.
 * The operand is `base + (index << shift) + constant`; a constant relative to the instruction has
 * been made absolute. An indirect jump sets ISA_PC. */
enum isa_op {
    ISA_OP_OTHER,
    ISA_OP_SET,         /* dest = operand */
    ISA_OP_LOAD,        /* dest = memory at the operand */
    ISA_OP_MASK,        /* dest = base & constant */
    ISA_OP_COMPARE,     /* base, or memory if that is ISA_NO_REG, with constant */
    ISA_OP_IF_ABOVE,    /* a branch on unsigned "above", or on its opposite */
    ISA_OP_IF_AT_LEAST, /* likewise on "above or equal" */
};

struct isa_effect {
    enum isa_op op;
    uint32_t written; /* a bit for each register that it may change */
    uint8_t dest, base, index, shift;
    uint8_t size;      /* in bytes, of a load */
    bool sign_extends; /* the value loaded, or a register that is read in part */
    uint64_t constant;
};

/* What an instruction spends its time on; any combination, or none. */
enum {
    ISA_WORK_VECTOR = 1, /* arithmetic on several elements */
    ISA_WORK_SCALAR = 2, /* floating-point arithmetic on one */
    ISA_WORK_MEMORY = 4,
};

/* `size` is at least 1. */
struct isa {
    struct isa_insn (*decode)(const uint8_t *code, size_t size, uint64_t addr);
    struct isa_effect (*effect)(const uint8_t *code, size_t size, uint64_t addr); /* slower */
    unsigned (*work)(const uint8_t *code, size_t size);
};

extern const struct isa isa_x86_64, isa_aarch64;

struct isa_text {
    char at[128];
};

/* Intel's syntax for x86-64; for AArch64, only the kind of instruction and its word. */
struct isa_text isa_text(const struct isa *isa, const uint8_t *code, size_t size, uint64_t addr);

#define ISA_NO_EFFECT                                                                              \
    ((struct isa_effect){.dest = ISA_NO_REG, .base = ISA_NO_REG, .index = ISA_NO_REG})

static inline bool isa_falls_through(const struct isa_insn *insn)
{
    return insn->flow <= ISA_BRANCH;
}

static inline bool isa_jumps_to_target(const struct isa_insn *insn)
{
    return insn->flow == ISA_BRANCH || insn->flow == ISA_JUMP;
}
