/* SPDX-License-Identifier: BSD-3-Clause */
/* perf.h - one perf event of the calling thread, with the ring that says what it has seen.
 * Signals: safe.
 * The ring's mapping keeps the event alive, so it survives a program that closes every descriptor,
 * and a source that never reads the event can give its descriptor back at once. */
#pragma once

#include "hpcrun/settings.h"
#include "hpcrun/sources/ring.h"

struct perf_event {
    struct perf_event_mmap_page *ring; /* or NULL */
    struct ring_format format;
    uint32_t ring_size; /* with its header */
    int fd;             /* or -1 */
    uint64_t id;
};

#define PERF_EVENT_NONE ((struct perf_event){.fd = -1})

enum perf_flags {
    /* Only for an event that excludes the kernel, or it would interrupt system calls. */
    PERF_SIGNALS = 1,
    /* Keeps the descriptor if one can be spared, and then goes on without a ring if lockable
     * memory is spent. */
    PERF_KEEP_FD = 2,
    PERF_NEEDS_FD = 4, /* the same, but fails without the descriptor */
    PERF_SPARE_FD = 8, /* keeps it only while few are kept, and needs the ring */
};

/* Opens and enables the event. `ring_pages` is a power of two, or 0 for no ring. */
bool perf_open(struct perf_event *out, const struct perf_event_attr *attr, unsigned ring_pages,
               enum perf_flags flags);

static inline bool perf_has_news(const struct perf_event *perf)
{
    return perf->ring && ring_has_news(perf->ring);
}

struct perf_news {
    uint64_t overflows, lost; /* the first includes the second */
    uint64_t throttles;
    struct perf_record last; /* the last sample, or all zeros; its arrays are no longer valid */
};

/* Empties the ring. To see every record, use ring_peek and ring_skip instead. */
struct perf_news perf_drain(struct perf_event *perf);

/* These two need the descriptor, and are false if the program has closed it. */
bool perf_read(const struct perf_event *perf, struct reading *out);
bool perf_set_period(const struct perf_event *perf, uint64_t period_or_rate);

void perf_close(struct perf_event *perf);

/* In a child of fork, which inherits the descriptor but not the ring. */
void perf_abandon(struct perf_event *perf);
