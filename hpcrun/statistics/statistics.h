/* SPDX-License-Identifier: BSD-3-Clause */
/* statistics.h - polls the process's memory, threads, faults and switches, and keeps the changes.
 * Threads: there is none for this; whichever sampled thread finds a poll due makes it.
 * Signals: safe, with signals blocked.
 * Holds:   it never causes a file to be made. */
#pragma once

#include <stdint.h>

struct thread_name_state {
    uint64_t poll_ns;      /* the poll that it last looked after */
    _Atomic uint64_t hash; /* of the name last recorded */
};

void statistics_poll_if_due(uint64_t now_ns);
void statistics_poll_now(void);

extern const struct part statistics_part, neighbours_part;
