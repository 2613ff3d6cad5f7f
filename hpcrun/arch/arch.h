/* SPDX-License-Identifier: BSD-3-Clause */
/* arch.h - all that the runtime knows about the CPU. Everything here is signal-safe.
 * The CPU's header gives REG_SP, REG_FP, REG_COUNT, CALLEE_SAVED_REGS (a mask),
 * ARCH_LIBUNWIND_NAME, ARCH_CODE_BEFORE and ARCH_CODE_AFTER, arch_syscall and arch_capture. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* Registers are indexed by their DWARF numbers. */
struct registers {
    uint64_t pc;
    uint64_t value[32];
};

#include "hpcrun/arch/x86_64.h"

void arch_registers_of(struct registers *out, const mcontext_t *context);

/* Where the interrupted context is, for a frame in the signal return code with this stack pointer.
 */
uint64_t arch_signal_context_addr(uint64_t sp);

/* `code` points into a copy of the instructions, with ARCH_CODE_BEFORE and ARCH_CODE_AFTER bytes
 * around it. */
bool arch_is_signal_return(const unsigned char *code);
bool arch_follows_call(const unsigned char *code);

/* Where the function of a context that makecontext prepared would return to. */
uint64_t arch_return_addr_of(const ucontext_t *context);

/* Calls `function(argument)` on the stack that ends at `top`. */
void arch_call_on_stack(void *argument, void (*function)(void *), void *top);
