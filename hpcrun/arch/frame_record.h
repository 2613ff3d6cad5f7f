/* SPDX-License-Identifier: BSD-3-Clause */
/* frame_record.h - a caller's registers, from the frame pointer of the function that it called. */
#pragma once

#include "hpcrun/arch/arch.h"

/* False unless the frame returns to `return_addr`, and always on AArch64, where a frame record may
 * lie anywhere in its frame and so does not give the stack pointer. */
static inline bool arch_caller_of_frame(struct registers *out, const uint64_t *frame,
                                        const void *return_addr)
{
#if defined(__x86_64__)
    if (frame[1] != (uint64_t)return_addr)
        return false;
    out->pc = frame[1] - 1;
    out->value[REG_FP] = frame[0];
    out->value[REG_SP] = (uint64_t)(frame + 2);
    return true;
#else
    (void)out, (void)frame, (void)return_addr;
    return false;
#endif
}
