/* SPDX-License-Identifier: BSD-3-Clause */
/* trampoline_aarch64.h - the machine code behind runtime/late.h. x17 carries the symbol. Jumps go
 * through x16, which a `bti c` (hint 34) accepts. */
#pragma once

#define ARCH_RELOCATION_CALL R_AARCH64_JUMP_SLOT
#define ARCH_RELOCATION_GOT R_AARCH64_GLOB_DAT
#define ARCH_RELOCATION_POINTER R_AARCH64_ABS64

/* clang-format off */
#define ARCH_FUNCTION(name, body)                                                                  \
    ".pushsection .text\n .p2align 4\n .globl " name "\n .type " name ", %function\n"              \
    name ":\n .cfi_startproc\n hint 34\n" body                                                     \
    ".cfi_endproc\n .size " name ", . - " name "\n .popsection\n"

#define ARCH_TRAMPOLINE(name, symbol) ARCH_FUNCTION(name,                                          \
    "adrp x17, " symbol "\n add x17, x17, :lo12:" symbol "\n ldar x16, [x17]\n br x16\n")

#define ARCH_ARGUMENTS(pair)                                                                       \
    pair " x0, x1, [sp, 16]\n" pair " x2, x3, [sp, 32]\n" pair " x4, x5, [sp, 48]\n"               \
    pair " x6, x7, [sp, 64]\n" pair " x8, x9, [sp, 80]\n"                                          \
    pair " q0, q1, [sp, 96]\n" pair " q2, q3, [sp, 128]\n"                                         \
    pair " q4, q5, [sp, 160]\n" pair " q6, q7, [sp, 192]\n"

#define ARCH_LATE_ENTRY ARCH_FUNCTION("late_entry",                                                \
    "stp x29, x30, [sp, -224]!\n"                                                                  \
    ".cfi_def_cfa_offset 224\n .cfi_offset 29, -224\n .cfi_offset 30, -216\n"                      \
    "mov x29, sp\n"                                                                                \
    ARCH_ARGUMENTS("stp")                                                                          \
    "mov x0, x17\n"                                                                                \
    "mov x1, x30\n"                                                                                \
    "bl late_bind\n"                                                                               \
    "mov x16, x0\n"                                                                                \
    ARCH_ARGUMENTS("ldp")                                                                          \
    "ldp x29, x30, [sp], 224\n"                                                                    \
    ".cfi_def_cfa_offset 0\n .cfi_restore 29\n .cfi_restore 30\n"                                  \
    "br x16\n")
/* clang-format on */
