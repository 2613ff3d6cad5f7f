/* SPDX-License-Identifier: BSD-3-Clause */
/* decode.h - works out the rule from the instructions, for code with no unwind tables.
 * Signals: safe. It needs about 40 KB of stack.
 * Its rules can be wrong, so a return address that they give counts only if it follows a call. */
#pragma once

#include "hpcrun/unwind/rule.h"

/* Binds the decoder's own imports, so that the loader is not entered from a signal handler. */
void decode_start(void);

/* Follows the code from `pc` to a return. `pc` is a return address if `after_call`. */
bool decode_epilogue(struct rule *out, uint64_t pc, bool after_call);

/* Follows the code from a function's start to `pc`, for a function that never returns. On failure
 * `out` is unchanged. */
bool decode_prologue(struct rule *out, uint64_t function_start, uint64_t pc);

/* The frame pointer less the stack pointer at `pc`. False if the code does not fix that. */
bool decode_frame_pointer(int32_t *offset, uint64_t function_start, uint64_t pc);

/* The rule of a function that has pushed a frame record and pointed the frame pointer at it. */
void decode_frame_record(struct rule *out);
