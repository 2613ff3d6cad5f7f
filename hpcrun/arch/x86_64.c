/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/arch/arch.h"

#include <stddef.h>
#include <string.h>

void arch_registers_of(struct registers *out, const mcontext_t *context)
{
    static const unsigned char position[REG_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
    };
    out->pc = (uint64_t)context->gregs[REG_RIP];
    for (int i = 0; i < REG_COUNT; i++)
        out->value[i] = (uint64_t)context->gregs[position[i]];
}

uint64_t arch_signal_context_addr(uint64_t sp)
{
    return sp + offsetof(ucontext_t, uc_mcontext);
}

bool arch_is_signal_return(const unsigned char *code)
{
    /* mov $SYS_rt_sigreturn, %rax; syscall */
    static const unsigned char both[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
    return memcmp(code, both, sizeof both) == 0 || memcmp(code - 7, both, sizeof both) == 0;
}

/* The length of an instruction with opcode 0xff, from its ModRM and SIB bytes. */
static int indirect_length(unsigned modrm, unsigned sib)
{
    unsigned mod = modrm >> 6, rm = modrm & 7;
    bool has_sib = mod != 3 && rm == 4;
    bool has_disp32 = mod == 2 || (mod == 0 && (has_sib ? sib & 7 : rm) == 5);
    return 2 + has_sib + (has_disp32 ? 4 : mod == 1);
}

bool arch_follows_call(const unsigned char *code)
{
    for (int length = 2; length <= 7; length++) {
        const unsigned char *call = code - length;
        if (call[0] == 0xff && (call[1] >> 3 & 7) == 2 &&
            indirect_length(call[1], call[2]) == length)
            return true;
    }
    return code[-5] == 0xe8;
}

uint64_t arch_return_addr_of(const ucontext_t *context)
{
    return *(const uint64_t *)context->uc_mcontext.gregs[REG_RSP];
}

__asm__(".pushsection .text\n"
        ".globl arch_call_on_stack\n"
        ".hidden arch_call_on_stack\n"
        ".type arch_call_on_stack, @function\n"
        "arch_call_on_stack:\n"
        "  .cfi_startproc\n"
        "  push %rbp\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset %rbp, -16\n"
        "  mov %rsp, %rbp\n"
        "  .cfi_def_cfa_register %rbp\n"
        "  mov %rdx, %rsp\n"
        "  call *%rsi\n"
        "  leave\n"
        "  .cfi_def_cfa %rsp, 8\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size arch_call_on_stack, . - arch_call_on_stack\n"
        ".popsection");

uint64_t arch_called_before(const unsigned char *code)
{
    int32_t distance;
    __builtin_memcpy(&distance, code - sizeof distance, sizeof distance);
    return code[-5] == 0xe8 ? (uint64_t)code + (uint64_t)distance : 0;
}
