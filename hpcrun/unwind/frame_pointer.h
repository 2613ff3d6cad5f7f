/* SPDX-License-Identifier: BSD-3-Clause */
/* frame_pointer.h - works out the frame pointer of a blocked thread, which the kernel does not
 * tell. Threads: the wall-time watcher alone, as it keeps its answers without a lock. */
#pragma once

#include "hpcrun/unwind/site.h"

/* In the frame of `site`, or 0 if that is not certain. `stack` can be read without a check. */
uint64_t frame_pointer_from_sp(const struct site *site, uint64_t pc, uint64_t sp,
                               struct span stack);
