/* SPDX-License-Identifier: BSD-3-Clause */
/* pages.h - which pages are known to be placed already, and on which NUMA node a page lies.
 * Threads: any. Signals: safe. */
#pragma once

#include "hpcrun/memory/ranges.h"

#define NUMA_UNKNOWN (-1)

extern unsigned pages_numa_node_count;

void pages_start(void);
void pages_after_fork(void);

/* True the first time for each page, until it is forgotten. A page faults again after a fork, after
 * it was read and before it is written, and under NUMA balancing. */
bool pages_note(uint64_t addr);
void pages_forget(const struct range *range);

/* How many of the range's pages are in memory. With `note`, they become known. */
uint64_t pages_resident(const struct range *range, bool note);

/* Fills in the node of each address, or NUMA_UNKNOWN. No system call on a machine with one node. */
void pages_locate(int *nodes, const uint64_t *addrs, size_t count);
