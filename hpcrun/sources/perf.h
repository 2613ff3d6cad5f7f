/* SPDX-License-Identifier: BSD-3-Clause */
/* perf.h - one perf event that signals its thread, with the ring that says what it has seen.
 * Signals: safe.
 * The ring's mapping keeps the event alive, so it survives a program that closes every descriptor,
 * and a source that never reads the event can give its descriptor back at once. */
#pragma once

#include <linux/perf_event.h>

#include "hpcrun/settings.h"

struct perf_event {
    struct perf_event_mmap_page *ring; /* NULL if it is not open */
    int fd;                            /* or -1 */
    uint64_t id;
};

#define PERF_EVENT_NONE ((struct perf_event){.fd = -1})

struct perf_news {
    uint64_t overflows;
    uint64_t count; /* of a counter at the last of them, scaled if it shared the hardware */
};

/* `period` 0 means the event's rate. */
bool perf_open(struct perf_event *out, const struct event *event, uint64_t period, bool keep_fd);

static inline bool perf_has_news(const struct perf_event *perf)
{
    return perf->ring &&
           __atomic_load_n(&perf->ring->data_head, __ATOMIC_ACQUIRE) != perf->ring->data_tail;
}

struct perf_news perf_drain(struct perf_event *perf);

/* These two need the descriptor, and are false if the program has closed it. */
bool perf_read(const struct perf_event *perf, uint64_t *count);
bool perf_set_period(const struct perf_event *perf, uint64_t period_or_rate);

void perf_close(struct perf_event *perf);

/* In a child of fork, which inherits the descriptor but not the ring. */
void perf_abandon(struct perf_event *perf);
