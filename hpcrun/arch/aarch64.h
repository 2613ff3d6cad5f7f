/* SPDX-License-Identifier: BSD-3-Clause */
/* aarch64.h - included by arch.h alone. */
#pragma once

enum {
    REG_FP = 29,
    REG_LINK = 30,
    REG_SP = 31,
    REG_COUNT = 32,
    CALLEE_SAVED_REGS = 0x7ff << 19,
    ARCH_CODE_BEFORE = 4,
    ARCH_CODE_AFTER = 8,
    ARCH_CONTEXT_SIZE = 36 * 8, /* the vector registers follow, in 4 KB */
    ARCH_MENDS_RULES = true,
};

#define ARCH_LIBUNWIND_NAME "libunwind-aarch64.so.8"

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

/* The registers that the caller's stack can be unwound from, for as long as the caller runs. */
__attribute__((always_inline)) static inline void arch_capture(struct registers *out)
{
    register uint64_t *value __asm__("x16") = out->value, pc __asm__("x17");
    __asm__ volatile("stp x19, x20, [%1, 19*8]\n"
                     "stp x21, x22, [%1, 21*8]\n"
                     "stp x23, x24, [%1, 23*8]\n"
                     "stp x25, x26, [%1, 25*8]\n"
                     "stp x27, x28, [%1, 27*8]\n"
                     "stp x29, x30, [%1, 29*8]\n"
                     "mov %0, sp\n"
                     "str %0, [%1, 31*8]\n"
                     "adr %0, ."
                     : "=&r"(pc)
                     : "r"(value)
                     : "memory");
    out->pc = pc;
}

static inline uint64_t arch_strip_return_addr(uint64_t signed_addr)
{
    register uint64_t link __asm__("x30") = signed_addr;
    __asm__("hint 7" : "+r"(link)); /* XPACLRI; a no-op on a CPU that cannot sign */
    return link;
}

/* Of the calling thread's SVE registers, or 0. */
unsigned arch_vector_bytes(void);

/* Turns floating-point traps off. Returns the state to restore, exception flags included. */
static inline uint64_t arch_float_hold(void)
{
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr; msr fpcr, xzr"
                     : "=r"(control), "=r"(status)
                     :
                     : "memory");
    return control << 32 | status;
}

static inline void arch_float_restore(uint64_t state)
{
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1"
                     :
                     : "r"(state >> 32), "r"(state & UINT32_MAX)
                     : "memory");
}

/* `code` has the instruction before the pc, and the one at it. Whether either is YIELD or ISB. */
static inline bool arch_is_at_spin_hint(const uint32_t code[2])
{
    return code[0] == 0xd503203f || code[1] == 0xd503203f || code[0] == 0xd5033fdf ||
           code[1] == 0xd5033fdf;
}
