/* SPDX-License-Identifier: BSD-3-Clause */
/* scratch.h - the only file system that a query has: nameless files, in memory from its budget.
 * SQLite's temp_store=MEMORY would also keep it off the disk, but then it sorts in one linked list,
 * which is slower and larger than merging runs. */
#pragma once

#define SCRATCH_VFS "scratch"

/* Once for the process. */
void scratch_install(void);
