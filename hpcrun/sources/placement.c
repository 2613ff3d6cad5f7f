/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/sources/placement.h"

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/sample.h"

#define MAX_CPUS 8192

static const struct table_spec *table;

static bool start(void)
{
    table = rows_declare(PLACEMENT_TABLE, PLACEMENT_COLUMNS);
    return true;
}

static void thread_start(struct thread *thread)
{
    thread->placement.samples = thread->placement.moves = 0;
}

static void sampled(struct sample *sample, uint32_t metric, uint64_t value)
{
    (void)metric, (void)value;
    struct thread_placement *state = &sample->thread->placement;
    if (state->samples && state->last_cpu != sample->cpu)
        atomic_store_explicit(&state->moves, state->moves + 1, memory_order_relaxed);
    atomic_store_explicit(&state->samples, state->samples + 1, memory_order_relaxed);
    state->last_cpu = sample->cpu;
}

/* Such as "0-3,8". */
static bool read_binding(struct line *out, uint32_t tid)
{
    unsigned char mask[MAX_CPUS / 8 + 1] = {0};
    long size = sys(SYS_sched_getaffinity, tid, sizeof mask - 1, mask);
    line_start(out, "");
    for (long cpu = 0, first = -1; cpu <= 8 * size; cpu++) {
        bool allowed = mask[cpu / 8] >> cpu % 8 & 1;
        if (allowed && first < 0) {
            line_add(out, out->length ? "," : "");
            line_add_number(out, (uint64_t)(first = cpu), 10, 1);
        } else if (!allowed && first >= 0) {
            if (cpu - 1 > first) {
                line_add(out, "-");
                line_add_number(out, (uint64_t)cpu - 1, 10, 1);
            }
            first = -1;
        }
    }
    return size > 0;
}

static void flush_thread(struct thread *thread)
{
    struct line binding;
    uint32_t tid = thread->record.tid;
    if (thread->record.cpu_ns >= MEASUREMENT_YOUNG_THREAD_NS && read_binding(&binding, tid))
        flush_write_row(table, thread->record.number,
                        (uint64_t[]){(uint64_t)binding.text, thread_queued_ns(tid),
                                     thread->placement.samples, thread->placement.moves});
}

const struct part placement_part = {
    .start = start, .thread_start = thread_start, .sampled = sampled, .flush_thread = flush_thread};
