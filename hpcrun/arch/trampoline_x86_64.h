/* SPDX-License-Identifier: BSD-3-Clause */
/* trampoline_x86_64.h - the machine code behind runtime/late.h. %r11 carries the symbol. */
#pragma once

#define ARCH_RELOCATION_CALL R_X86_64_JUMP_SLOT
#define ARCH_RELOCATION_GOT R_X86_64_GLOB_DAT
#define ARCH_RELOCATION_POINTER R_X86_64_64

/* clang-format off */
#define ARCH_FUNCTION(name, body)                                                                  \
    ".pushsection .text\n .p2align 4\n .globl " name "\n .type " name ", @function\n"              \
    name ":\n .cfi_startproc\n endbr64\n" body                                                     \
    ".cfi_endproc\n .size " name ", . - " name "\n .popsection\n"

#define ARCH_TRAMPOLINE(name, symbol)                                                              \
    ARCH_FUNCTION(name, "lea " symbol "(%rip), %r11\n jmp *(%r11)\n")

#define ARCH_LATE_ENTRY ARCH_FUNCTION("late_entry",                                                \
    ".irp reg, rax, rdi, rsi, rdx, rcx, r8, r9\n"                                                  \
    "  push %\\reg\n .cfi_adjust_cfa_offset 8\n"                                                   \
    ".endr\n"                                                                                      \
    "sub $128, %rsp\n .cfi_adjust_cfa_offset 128\n"                                                \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movups %xmm\\n, 16*\\n(%rsp)\n .endr\n"                      \
    "mov %r11, %rdi\n"                                                                             \
    "mov 184(%rsp), %rsi\n"                                                                        \
    "call late_bind\n"                                                                             \
    "mov %rax, %r11\n"                                                                             \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movups 16*\\n(%rsp), %xmm\\n\n .endr\n"                      \
    "add $128, %rsp\n .cfi_adjust_cfa_offset -128\n"                                               \
    ".irp reg, r9, r8, rcx, rdx, rsi, rdi, rax\n"                                                  \
    "  pop %\\reg\n .cfi_adjust_cfa_offset -8\n"                                                   \
    ".endr\n"                                                                                      \
    "jmp *%r11\n")
/* clang-format on */
