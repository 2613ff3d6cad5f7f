/* SPDX-License-Identifier: BSD-3-Clause */
/* ring.h - reads the records of a perf event's ring, as perf_event_open(2) lays them out.
 * Signals: safe. Only one thread may read a ring. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* The one read_format that is understood, and what it gives. */
#define READING_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct reading {
    uint64_t count, enabled_ns, running_ns;
};

/* PERF_SAMPLE_DATA_PAGE_SIZE, which headers before Linux 5.11 lack. */
#define RING_SAMPLE_PAGE_SIZE (1u << 22)

/* From the event's attributes. `sample_type` may have any bit that perf_record has a field for, and
 * TID, ID and STREAM_ID, which are skipped. */
struct ring_format {
    uint64_t sample_type, regs_user;
};

/* Words that are still in the ring, and so valid until ring_skip. */
struct ring_array {
    uint64_t position, count;
};

/* A field that was not asked for is 0. */
struct perf_record {
    struct perf_event_header header;
    uint64_t lost; /* of PERF_RECORD_LOST; the rest is of PERF_RECORD_SAMPLE */
    uint64_t ip, time, addr, cpu, period;
    struct reading reading;
    struct ring_array callchain, regs_user, stack_user;
    uint64_t weight, data_src, page_size;
};

static inline bool ring_has_news(const struct perf_event_mmap_page *ring)
{
    return __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) != ring->data_tail;
}

/* Reads the oldest record. False if there is none. */
bool ring_peek(const struct perf_event_mmap_page *ring, struct ring_format format,
               struct perf_record *out);

/* Gives that record's room back to the kernel. */
void ring_skip(struct perf_event_mmap_page *ring, const struct perf_record *record);

uint64_t ring_array_at(const struct perf_event_mmap_page *ring, struct ring_array array,
                       uint64_t index);
