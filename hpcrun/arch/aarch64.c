/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/arch/arch.h"

#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>

#include "hpcrun/runtime/sys.h"

_Static_assert(ARCH_CONTEXT_SIZE == offsetof(mcontext_t, __reserved), "all before the vectors");

void arch_registers_of(struct registers *out, const mcontext_t *context)
{
    out->pc = context->pc;
    memcpy(out->value, context->regs, sizeof context->regs);
    out->value[REG_SP] = context->sp;
}

uint64_t arch_signal_context_addr(uint64_t sp)
{
    return sp + sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext);
}

bool arch_is_signal_return(const unsigned char *code)
{
    static const uint32_t both[] = {0xd2801168, 0xd4000001}; /* mov x8, SYS_rt_sigreturn; svc 0 */
    return memcmp(code, both, sizeof both) == 0 || memcmp(code - 4, both, sizeof both) == 0;
}

bool arch_follows_call(const unsigned char *code)
{
    uint32_t word;
    memcpy(&word, code - sizeof word, sizeof word);
    return (word & 0xfc000000) == 0x94000000 || (word & 0xfeff0000) == 0xd63f0000; /* BL, BLR */
}

uint64_t arch_return_addr_of(const ucontext_t *context)
{
    return context->uc_mcontext.regs[REG_LINK];
}

unsigned arch_vector_bytes(void)
{
    long result = sys(SYS_prctl, PR_SVE_GET_VL);
    return result < 0 ? 0 : result & PR_SVE_VL_LEN_MASK;
}

__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl arch_call_on_stack\n"
        ".hidden arch_call_on_stack\n"
        ".type arch_call_on_stack, %function\n"
        "arch_call_on_stack:\n"
        "  .cfi_startproc\n"
        "  hint 34\n" /* BTI C */
        "  stp x29, x30, [sp, -16]!\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset x29, -16\n"
        "  .cfi_offset x30, -8\n"
        "  mov x29, sp\n"
        "  .cfi_def_cfa_register x29\n"
        "  mov sp, x2\n"
        "  blr x1\n"
        "  mov sp, x29\n"
        "  ldp x29, x30, [sp], 16\n"
        "  .cfi_def_cfa sp, 0\n"
        "  .cfi_restore x29\n"
        "  .cfi_restore x30\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size arch_call_on_stack, . - arch_call_on_stack\n"
        ".popsection");

uint64_t arch_called_before(const unsigned char *code)
{
    uint32_t call;
    __builtin_memcpy(&call, code - sizeof call, sizeof call);
    int32_t distance = (int32_t)(call << 6) >> 4; /* BL holds 26 bits of words */
    return call >> 26 == 0x25 ? (uint64_t)code - sizeof call + (uint64_t)distance : 0;
}
