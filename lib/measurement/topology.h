/* SPDX-License-Identifier: BSD-3-Clause */
/* topology.h - where a node's hwloc topology is kept, and how to open it to write or read. */
#pragma once

#include <hwloc.h>
#include <inttypes.h>
#include <stdbool.h>

#include "lib/base/alloc.h"
#include "lib/base/hash.h"

#define MEASUREMENT_TOPOLOGIES "topology"

/* Each job has its own, as the cores that it may use can differ. The caller frees it. */
static inline char *topology_path(const char *directory, const char *host, uint64_t job_key)
{
    return alloc_format("%s/" MEASUREMENT_TOPOLOGIES "/%08x-%016" PRIx64 ".xml", directory,
                        (uint32_t)hash_text(0, host), job_key);
}

/* Not thread-safe. hwloc's plugins probe GPUs and displays, which is slow and of no use here. */
static inline bool topology_begin(hwloc_topology_t *topology)
{
    static const char variable[] = "HWLOC_PLUGINS_PATH";
    bool users_own = getenv(variable);
    setenv(variable, "", 0);
    bool begun = hwloc_topology_init(topology) == 0;
    if (!users_own)
        unsetenv(variable);
    if (begun)
        hwloc_topology_set_flags(*topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    return begun;
}
