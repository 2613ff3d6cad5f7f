/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/topology.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "hpcrun/runtime/descriptor.h"
#include "lib/measurement/topology.h"

void topology_record(const char *directory, uint64_t job_key)
{
    struct utsname system;
    uname(&system);
    char *path = topology_path(directory, system.nodename, job_key);
    char *folder = alloc_format("%s/" MEASUREMENT_TOPOLOGIES, directory);
    mkdir(folder, 0777);
    int claim = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    hwloc_topology_t topology;
    if (claim >= 0 && topology_begin(&topology)) {
        /* This back end would move the process from CPU to CPU, and adds nothing on Linux. */
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
        char *xml;
        int size;
        if (hwloc_topology_load(topology) == 0 &&
            hwloc_topology_export_xmlbuffer(topology, &xml, &size, 0) == 0) {
            descriptor_write(claim, xml, (size_t)size - 1);
            hwloc_free_xmlbuffer(topology, xml);
        }
        hwloc_topology_destroy(topology);
    }
    if (claim >= 0)
        close(claim);
    free(folder);
    free(path);
}
