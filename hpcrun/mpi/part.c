/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/part.h"

#include <string.h>

#include "hpcrun/mpi/events.h"
#include "hpcrun/mpi/groups.h"
#include "hpcrun/mpi/tallies.h"
#include "hpcrun/runtime/clock_pair.h"
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/process.h"
#include "lib/measurement/mpi_format.h"

#define MPI_THREAD_MULTIPLE 3

struct mpi_process mpi;
__thread struct mpi_thread *mpi_self;

static const struct table_spec *thread_table;
static struct clock_pair first_reading;

struct clock_reading mpi_read_clock(void)
{
    struct clock_pair now = clock_pair_read();
    bool has_rate = now.ticks > first_reading.ticks && now.ns > first_reading.ns;
    return (struct clock_reading){now.ticks, now.ns,
                                  has_rate ? (double)(now.ns - first_reading.ns) /
                                                 (double)(now.ticks - first_reading.ticks)
                                           : 1};
}

static struct cpu_times read_cpu_times(uint32_t tid)
{
    return (struct cpu_times){monotonic_ns(), sys_clock_ns(thread_clock(tid, CPU_CLOCK_EXACT)),
                              thread_queued_ns(tid)};
}

static void begin_process(void)
{
    int is_initialized = 0, is_finalized = 1, level = 0;
    library.Initialized(&is_initialized);
    library.Finalized(&is_finalized);
    if (!is_initialized || is_finalized)
        return;
    library.Query_thread(&level);
    library.Comm_rank(library.comm_world, &mpi.rank);
    library.Comm_size(library.comm_world, &mpi.size);
    mpi.is_threaded = level == MPI_THREAD_MULTIPLE;
    mpi.start_ns = monotonic_ns();
    mpi.start_on_ns = measuring_on_ns(mpi.start_ns);
    mpi.is_ready = groups_start();
}

static void begin_thread(void *state)
{
    struct thread *thread = state;
    struct mpi_thread *self = thread->mpi ?: memory_map_growth(sizeof *self);
    if (!self)
        return;
    mpi.module = module_find((uint64_t)functions[FUNCTION_Init].addr);
    map_clear(&self->tally_map);
    *self = (struct mpi_thread){
        .synchronised.ticks = arch_ticks(),
        .first = read_cpu_times(thread->record.tid),
        .tally_map = self->tally_map,
        .tallies = self->tallies,
        .scratch_size = self->scratch_size,
        .scratch = self->scratch,
        .thread = thread,
    };
    events_begin_thread(self);
    atomic_thread_fence(memory_order_release);
    thread->mpi = mpi_self = self;
    thread->must_be_written = true;
}

struct mpi_thread *mpi_prepare(void)
{
    static struct lock lock;
    if (mpi.is_over || !thread_self || !thread_self->sampling || thread_self->busy)
        return NULL;
    if (!mpi.is_ready && lock_wait(&lock, LOCK_PATIENCE_NS)) {
        if (!mpi.is_ready)
            begin_process();
        lock_release(&lock);
    }
    if (mpi.is_ready && !mpi_self)
        thread_run_aside(begin_thread, thread_self);
    return mpi.is_ready ? mpi_self : NULL;
}

uint32_t mpi_call_node(struct thread *thread, const struct function *function)
{
    uint32_t caller = guard_caller_node(thread);
    uint64_t addr = (uint64_t)function->addr;
    if (!caller || !mpi.module || !span_holds(mpi.module->code, addr))
        return caller;
    return cct_child(&thread->tree, caller, frame_make(mpi.module->id, addr - mpi.module->bias));
}

void mpi_finish(struct mpi_thread *self)
{
    self->last = read_cpu_times(self->thread->record.tid);
    mpi.span_ns = measuring_on_ns(self->last.now_ns) - mpi.start_on_ns;
    mpi.is_over = true;
    mpi.is_ready = false;
}

static bool start(void)
{
    first_reading = clock_pair_read();
    thread_table = rows_declare(MPI_THREAD_TABLE);
    tallies_declare();
    events_declare();
    return true;
}

/* The state may be that of a thread that has ended. */
static void thread_start(struct thread *thread)
{
    if (thread->mpi)
        thread->mpi->thread = NULL;
}

static void thread_end(struct thread *thread)
{
    (void)thread;
    mpi_self = NULL;
}

static void after_fork(void)
{
    mpi_self = NULL;
    if (mpi.is_ready) /* or else the child may yet start MPI itself */
        mpi = (struct mpi_process){.is_over = true};
}

static void flush_thread(struct thread *thread)
{
    struct mpi_thread *self = thread->mpi;
    if (!self || !self->thread)
        return;
    struct clock_reading now = mpi_read_clock();
    tallies_write(self, now.ns_per_tick);

    struct cpu_times last = self->last.now_ns ? self->last : read_cpu_times(thread->record.tid);
    int64_t inside = self->measured, entered = self->entered;
    if (self->frame && mpi.is_ready && entered && entered < now.ticks && measuring_is_on())
        inside += now.ticks - entered; /* as in a job that hangs */
    uint64_t row[] = {
        [TOTAL_RANK] = (uint64_t)mpi.rank,
        [TOTAL_SPAN] = mpi.is_over ? mpi.span_ns : measuring_on_ns(now.ns) - mpi.start_on_ns,
        [TOTAL_INSIDE] = (uint64_t)((double)inside * now.ns_per_tick),
        [TOTAL_LIFE] = last.now_ns - self->first.now_ns,
        [TOTAL_RUNNING] = last.running_ns - self->first.running_ns,
        [TOTAL_QUEUED] = last.queued_ns - self->first.queued_ns,
    };
    flush_write_row(thread_table, thread->record.number, row);
}

const struct part mpi_part = {
    .start = start,
    .thread_start = thread_start,
    .thread_end = thread_end,
    .after_fork = after_fork,
    .sampled = events_note_sample,
    .flush_thread = flush_thread,
};
