/* SPDX-License-Identifier: BSD-3-Clause */
/* hosts.h - groups the ranks of each run by host, and finds whether a host's ranks share a clock.
 * They nearly always do, and then one fit serves them all. */
#pragma once

#include "hpcprof/mpi/ranks.h"

struct host {
    VEC(struct rank *) ranks;
};

struct hosts {
    VEC(struct host) list;
    uint32_t *of_input;
    bool *has_one_clock; /* by host: its ranks' events keep causes before effects as they are */
};

/* COLLECTIVE. Free the result in any case. */
int hosts_find(struct hosts *out, struct ranks *ranks, struct error *err);
void hosts_free(struct hosts *hosts);
