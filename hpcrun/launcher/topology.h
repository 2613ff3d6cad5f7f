/* SPDX-License-Identifier: BSD-3-Clause */
/* topology.h - records the node's cores, caches and memory, as hwloc sees them. */
#pragma once

#include <stdint.h>

/* One of a job's ranks on each node writes it. A failure costs only the placement findings. */
void topology_record(const char *directory, uint64_t job_key);
