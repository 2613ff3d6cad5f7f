/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/sources/ring.h"

#define WORD sizeof(uint64_t)

/* Records are whole words, and may wrap round. */
static uint64_t word_at(const struct perf_event_mmap_page *ring, uint64_t position)
{
    const char *data = (const char *)ring + ring->data_offset;
    return *(const uint64_t *)(data + (position & (ring->data_size - 1)));
}

uint64_t ring_array_at(const struct perf_event_mmap_page *ring, struct ring_array array,
                       uint64_t index)
{
    return index < array.count ? word_at(ring, array.position + index * WORD) : 0;
}

/* Never goes past the record's end. */
struct fields {
    const struct perf_event_mmap_page *ring;
    uint64_t at, end;
};

static struct ring_array take_array(struct fields *in, uint64_t count)
{
    uint64_t left = (in->end - in->at) / WORD;
    struct ring_array array = {in->at, count < left ? count : left};
    in->at += array.count * WORD;
    return array;
}

static uint64_t take(struct fields *in, bool is_present)
{
    return is_present ? ring_array_at(in->ring, take_array(in, 1), 0) : 0;
}

static void take_sample(struct fields *in, struct ring_format format, struct perf_record *out)
{
    uint64_t type = format.sample_type;
    out->ip = take(in, type & PERF_SAMPLE_IP);
    take(in, type & PERF_SAMPLE_TID);
    out->time = take(in, type & PERF_SAMPLE_TIME);
    out->addr = take(in, type & PERF_SAMPLE_ADDR);
    take(in, type & PERF_SAMPLE_ID);
    take(in, type & PERF_SAMPLE_STREAM_ID);
    out->cpu = (uint32_t)take(in, type & PERF_SAMPLE_CPU);
    out->period = take(in, type & PERF_SAMPLE_PERIOD);
    out->reading.count = take(in, type & PERF_SAMPLE_READ);
    out->reading.enabled_ns = take(in, type & PERF_SAMPLE_READ);
    out->reading.running_ns = take(in, type & PERF_SAMPLE_READ);
    out->callchain = take_array(in, take(in, type & PERF_SAMPLE_CALLCHAIN));
    if (take(in, type & PERF_SAMPLE_REGS_USER) != PERF_SAMPLE_REGS_ABI_NONE)
        out->regs_user = take_array(in, (uint64_t)__builtin_popcountll(format.regs_user));
    out->stack_user = take_array(in, take(in, type & PERF_SAMPLE_STACK_USER) / WORD);
    uint64_t filled = take(in, out->stack_user.count) / WORD;
    if (filled < out->stack_user.count)
        out->stack_user.count = filled;
    out->weight = take(in, type & PERF_SAMPLE_WEIGHT);
    out->data_src = take(in, type & PERF_SAMPLE_DATA_SRC);
    out->page_size = take(in, type & RING_SAMPLE_PAGE_SIZE);
}

bool ring_peek(const struct perf_event_mmap_page *ring, struct ring_format format,
               struct perf_record *out)
{
    if (!ring_has_news(ring))
        return false;
    *out = (struct perf_record){0};
    uint64_t tail = ring->data_tail, word = word_at(ring, tail);
    __builtin_memcpy(&out->header, &word, sizeof out->header);
    if (out->header.size < WORD)
        return false;
    struct fields in = {ring, tail + WORD, tail + out->header.size};
    if (out->header.type == PERF_RECORD_SAMPLE)
        take_sample(&in, format, out);
    else if (out->header.type == PERF_RECORD_LOST)
        out->lost = ring_array_at(ring, take_array(&in, 2), 1);
    return true;
}

void ring_skip(struct perf_event_mmap_page *ring, const struct perf_record *record)
{
    __atomic_store_n(&ring->data_tail, ring->data_tail + record->header.size, __ATOMIC_RELEASE);
}
