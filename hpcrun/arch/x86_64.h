/* SPDX-License-Identifier: BSD-3-Clause */
/* x86_64.h - included by arch.h alone. */
#pragma once

enum {
    REG_FP = 6,
    REG_SP = 7,
    REG_COUNT = 16,
    CALLEE_SAVED_REGS = 1 << 3 | 1 << REG_FP | 0xf << 12,
    ARCH_CODE_BEFORE = 8,
    ARCH_CODE_AFTER = 9,
    ARCH_CONTEXT_SIZE = sizeof(mcontext_t),
    ARCH_MENDS_RULES = false,
};

#define ARCH_LIBUNWIND_NAME "libunwind-x86_64.so.8"

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    long result;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "0"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result;
}

/* The registers that the caller's stack can be unwound from, for as long as the caller runs. */
__attribute__((always_inline)) static inline void arch_capture(struct registers *out)
{
    __asm__ volatile("mov %%rbx, 3*8(%1)\n"
                     "mov %%rbp, 6*8(%1)\n"
                     "mov %%rsp, 7*8(%1)\n"
                     "mov %%r12, 12*8(%1)\n"
                     "mov %%r13, 13*8(%1)\n"
                     "mov %%r14, 14*8(%1)\n"
                     "mov %%r15, 15*8(%1)\n"
                     "1: lea 1b(%%rip), %0"
                     : "=a"(out->pc)
                     : "d"(out->value)
                     : "memory");
}

static inline uint64_t arch_strip_return_addr(uint64_t addr)
{
    return addr;
}

/* Turns floating-point traps off. Returns the state to restore, exception flags included. */
static inline uint64_t arch_float_hold(void)
{
    uint32_t state, quiet = 0x1f80;
    __asm__ volatile("stmxcsr %0; ldmxcsr %1" : "=m"(state) : "m"(quiet) : "memory");
    return state;
}

static inline void arch_float_restore(uint64_t state)
{
    uint32_t word = (uint32_t)state;
    __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory");
}

/* `code` has the four bytes before the pc, and the four after. Whether PAUSE ends or starts there.
 */
static inline bool arch_is_at_spin_hint(const uint32_t code[2])
{
    return code[0] >> 16 == 0x90f3 || (code[1] & 0xffff) == 0x90f3;
}
