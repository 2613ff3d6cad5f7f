/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/openmp/part.h"

#include "hpcrun/openmp/locks.h"
#include "hpcrun/openmp/regions.h"
#include "hpcrun/runtime/clock_pair.h"
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/guard.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sample.h"
#include "lib/measurement/openmp_format.h"

#define QUANTUM_NS NS_PER_MS
#define LEAST_WAIT_NS 100
#define CALIBRATION_NS (200 * NS_PER_US)
#define MEGA (1u << 20)

struct openmp openmp;

static const struct table_spec *table;
static struct clock_pair first_reading;
static uint32_t time_metric; /* the one whose samples take blame */

void openmp_start_clock(void)
{
    if (openmp.quantum || !table)
        return;
    struct clock_pair now = clock_pair_read();
    while (now.ns - first_reading.ns < CALIBRATION_NS)
        now = clock_pair_read();
    uint64_t ticks = (uint64_t)(now.ticks - first_reading.ticks) ?: 1;
    uint64_t rate = (uint64_t)((unsigned __int128)(now.ns - first_reading.ns) * MEGA / ticks) ?: 1;
    openmp.ns_per_megatick = rate;
    openmp.least_wait = (int64_t)((uint64_t)LEAST_WAIT_NS * MEGA / rate);
    openmp.quantum = (int64_t)(QUANTUM_NS * MEGA / rate);
}

uint64_t openmp_measured_ns(int64_t ticks)
{
    uint64_t now_ns = monotonic_ns(), since_ns = measuring.started_ns;
    if (ticks <= 0 || !measuring_is_on_at(now_ns))
        return 0;
    since_ns = since_ns > measuring.window_start_ns ? since_ns : measuring.window_start_ns;
    uint64_t ns = (uint64_t)((unsigned __int128)ticks * openmp.ns_per_megatick / MEGA);
    return ns < now_ns - since_ns ? ns : now_ns - since_ns;
}

void openmp_charge_wait(struct thread *thread, uint32_t metric, enum placeholder placeholder,
                        int64_t ticks)
{
    if (!guard_enter())
        return;
    uint32_t caller = guard_caller_node(thread);
    uint32_t node = caller ? cct_child(&thread->tree, caller, frame_make(0, placeholder)) : 0;
    cct_charge(&thread->tree, node, metric, 1, openmp_measured_ns(ticks));
    guard_leave(thread);
}

static bool start(void)
{
    openmp.idle = process_add_metric(METRIC_OMP_IDLE, UNIT_SECONDS);
    openmp.blame = process_add_metric(METRIC_OMP_BLAME, UNIT_SECONDS);
    openmp.serial = process_add_metric(METRIC_OMP_SERIAL, UNIT_SECONDS);
    openmp.lock_wait = process_add_metric(METRIC_LOCK_WAIT, UNIT_SECONDS);
    openmp.lock_blame = process_add_metric(METRIC_LOCK_BLAME, UNIT_SECONDS);
    table = rows_declare(OPENMP_TABLE, OPENMP_COLUMNS);
    first_reading = clock_pair_read();
    while (time_metric < process.settings.event_count &&
           (process.settings.events[time_metric].unit == UNIT_EVENTS ||
            process.settings.events[time_metric].source == SOURCE_BLOCKTIME))
        time_metric++;
    if (process.settings.pthread_wait)
        openmp_start_clock();
    return true;
}

/* The count of workers stays, as those of an earlier thread may still belong to this state. */
static void thread_start(struct thread *thread)
{
    memset(&thread->openmp.now, 0, sizeof thread->openmp.now);
}

static void after_fork(void)
{
    if (!thread_self)
        return;
    thread_self->openmp.worker_count = 0;
    for (int i = 0; i < MAX_REGION_DEPTH; i++)
        thread_self->openmp.regions[i].readers = 0;
}

/* The busy threads of a pool share the blame for its idle ones. */
static void blame_for_idle(struct sample *sample, uint64_t value)
{
    struct thread *thread = sample->thread;
    const struct openmp_activity *own = &thread->openmp.now;
    if (!own->pool || own->wait || own->wanted_lock)
        return;
    uint64_t idle = 0, busy = 1;
    for (const struct thread *other = thread_list; other; other = other->next) {
        const struct openmp_activity *theirs = &other->openmp.now;
        if (other != thread && theirs->pool == own->pool) {
            idle += theirs->wait != WAIT_NONE;
            busy += !theirs->wait && !theirs->wanted_lock;
        }
    }
    bool is_serial = own->pool == thread && !own->depth;
    if (idle)
        cct_charge(&thread->tree, sample->node, is_serial ? openmp.serial : openmp.blame, 1,
                   value * idle / busy);
}

static void sampled(struct sample *sample, uint32_t metric, uint64_t value)
{
    if (metric != time_metric || !openmp.quantum)
        return;
    locks_sampled(sample, value);
    blame_for_idle(sample, value);
}

static void flush_thread(struct thread *thread)
{
    uint64_t row[OPENMP_COLUMN_COUNT] = {0};
    if (regions_describe(thread, row))
        flush_write_row(table, thread->record.number, row);
}

const struct part openmp_part = {.start = start,
                                 .thread_start = thread_start,
                                 .thread_end = regions_thread_end,
                                 .after_fork = after_fork,
                                 .sampled = sampled,
                                 .flush_thread = flush_thread};
