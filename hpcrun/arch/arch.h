/* SPDX-License-Identifier: BSD-3-Clause */
/* arch.h - all that the runtime knows about the CPU. Everything here is signal-safe.
 * The CPU's header gives REG_SP, REG_FP, REG_COUNT, CALLEE_SAVED_REGS (a mask),
 * ARCH_LIBUNWIND_NAME, ARCH_CODE_BEFORE and ARCH_CODE_AFTER, ARCH_CONTEXT_SIZE (the part of an
 * mcontext_t with the general registers), ARCH_MENDS_RULES, arch_syscall, arch_capture, and
 * arch_strip_return_addr, which takes off a signature. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* Registers are indexed by their DWARF numbers. */
struct registers {
    uint64_t pc;
    uint64_t value[32];
};

#ifdef __aarch64__
#include "hpcrun/arch/aarch64.h"
#else
#include "hpcrun/arch/x86_64.h"
#endif

void arch_registers_of(struct registers *out, const mcontext_t *context);

/* Where the interrupted context is, given the stack pointer in the signal return code. */
uint64_t arch_signal_context_addr(uint64_t sp);

/* `code` points into a copy of the instructions, with ARCH_CODE_BEFORE and ARCH_CODE_AFTER bytes
 * around it. */
bool arch_is_signal_return(const unsigned char *code);
bool arch_follows_call(const unsigned char *code);

/* The target of the direct call that returns to this very code, or 0 if there is none. */
uint64_t arch_called_before(const unsigned char *code);

/* Where the function of a context that makecontext prepared would return to. */
uint64_t arch_return_addr_of(const ucontext_t *context);

/* Where ARCH_MENDS_RULES: rewrites a copy of a function's unwind rules so that libunwind takes
 * them. False if they are known to be wrong at this offset in it. */
bool arch_mend_rules(unsigned char *rules, size_t size, uint64_t code_offset);

/* Calls `function(argument)` on the stack that ends at `top`. */
void arch_call_on_stack(void *argument, void (*function)(void *), void *top);
