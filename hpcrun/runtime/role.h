/* SPDX-License-Identifier: BSD-3-Clause */
/* role.h - whose code a frame is in. Threads: any. Signals: safe. */
#pragma once

#include "hpcrun/runtime/cct.h"

enum role {
    ROLE_UNKNOWN,
    ROLE_PROGRAM, /* with its other libraries; and any placeholder */
    ROLE_SYSTEM,  /* the C library, the loader and the kernel */
    ROLE_OPENMP,
    ROLE_OURS,
};

enum role role_of(uint64_t frame);

/* Whether the node is code, and the program's. */
static inline bool role_is_program_code(const struct cct *tree, uint32_t node)
{
    uint64_t frame = node ? cct_node(tree, node)->frame : 0;
    return frame_module(frame) && role_of(frame) == ROLE_PROGRAM;
}
