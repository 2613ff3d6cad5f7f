/* SPDX-License-Identifier: BSD-3-Clause */
/* frame_pointer.h - works out the frame pointer of a blocked thread, which the kernel does not
 * tell. Threads: the wall-time watcher alone, as it keeps its answers without a lock. */
#pragma once

#include "hpcrun/unwind/site.h"

/* In the frame of `site`, from its function's prologue. 0 if the frame has no fixed size. */
uint64_t frame_pointer_from_sp(const struct site *site, uint64_t pc, uint64_t sp);
