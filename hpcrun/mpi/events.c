/* SPDX-License-Identifier: BSD-3-Clause */
/* The grain is the length above which every wait is recorded. It grows with the run, and with the
 * number of busy channels, so that the file grows only with the logarithm of the run. */
#include "hpcrun/mpi/events.h"

#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sample.h"

#define MIN_GRAIN_LOG 17     /* 131 us */
#define MAX_GRAIN_LOG 46     /* 20 hours */
#define GRAINS_IN_RUN 16384  /* at most, of the run so far */
#define ROWS_IN_RUN 16384    /* the pace of rows, likewise ... */
#define MIN_ROW_GAP_NS 50000 /* ... and at the start */
#define BATCH_ROWS 128
#define SAMPLES_PER_STRIDE 4096 /* after so many have been recorded, only half as many are kept */

static const struct table_spec *event_table, *sample_table;

void events_declare(void)
{
    event_table = rows_declare(MPI_EVENT_TABLE);
    sample_table = rows_declare(MPI_SAMPLE_TABLE);
}

static void set_grain(struct mpi_thread *self, unsigned log, const struct clock_reading *now)
{
    log = log < MIN_GRAIN_LOG ? MIN_GRAIN_LOG : log;
    while ((now->ns - mpi.start_ns) / GRAINS_IN_RUN > 1ull << log)
        log++;
    self->grain_log = log < MAX_GRAIN_LOG ? log : MAX_GRAIN_LOG;
    self->grain = (int64_t)((double)(1ull << self->grain_log) / now->ns_per_tick);
    self->batch_rows = 0;
    self->batch_start_ns = now->ns;
}

void events_begin_thread(struct mpi_thread *self)
{
    struct clock_reading now = mpi_read_clock();
    set_grain(self, MIN_GRAIN_LOG, &now);
    self->brisk = (int64_t)(BRISK_NS / now.ns_per_tick) + 1;
}

static void adjust_grain(struct mpi_thread *self, const struct clock_reading *now)
{
    uint64_t gap_ns = (now->ns - mpi.start_ns) / ROWS_IN_RUN;
    uint64_t allowed_ns = self->batch_rows * (gap_ns > MIN_ROW_GAP_NS ? gap_ns : MIN_ROW_GAP_NS);
    uint64_t took_ns = now->ns - self->batch_start_ns;
    set_grain(self, self->grain_log + (took_ns < allowed_ns) - (took_ns > 3 * allowed_ns), now);
}

static void record_sample(struct mpi_thread *self, struct recent_sample *sample)
{
    if (!sample->ns)
        return;
    uint64_t row[] = {
        [STRETCH_TIME] = sample->time_ns,
        [STRETCH_NODE] = sample->node,
        [STRETCH_NS] = (uint64_t)sample->ns << sample->stride_log,
    };
    rows_add(self->thread, sample_table, row);
    sample->ns = 0;
    self->samples_recorded++;
}

void events_note_sample(struct sample *sample, uint32_t metric, uint64_t value)
{
    struct mpi_thread *self = mpi_self;
    if (!self || self->thread != sample->thread)
        return;
    bool is_of_time = process.metrics[metric].unit <= UNIT_NANOSECONDS;
    polls_note_sample(self, sample, is_of_time);
    if (self->frame || !mpi.is_ready || metric != 0 || !is_of_time || value > UINT32_MAX)
        return;
    uint8_t stride_log = (uint8_t)(self->samples_recorded / SAMPLES_PER_STRIDE);
    if (self->samples_seen++ & ((1ull << stride_log) - 1))
        return;
    struct recent_sample *slot = &self->recent[self->recent_count++ % RECENT_SAMPLES];
    if (slot->time_ns > self->last_event_ns) /* a stretch this long will surely be recorded */
        record_sample(self, slot);
    *slot = (struct recent_sample){sample->start_ns, sample->node, (uint32_t)value, stride_log};
}

static void record_samples(struct mpi_thread *self, uint64_t since_ns)
{
    for (uint32_t age = 1; age <= RECENT_SAMPLES; age++) {
        struct recent_sample *sample = &self->recent[(self->recent_count - age) % RECENT_SAMPLES];
        if (sample->time_ns < since_ns)
            break;
        record_sample(self, sample);
    }
}

static uint64_t to_ns(const struct call *call, int64_t ticks)
{
    return ticks > 0 ? (uint64_t)((double)ticks * call->clock.ns_per_tick) : 0;
}

void event_record(struct call *call, const struct leg *leg, unsigned flags, struct mark entry,
                  uint32_t node)
{
    struct mpi_thread *self = call->self;
    const struct channel *channel = leg->channel;
    bool is_collective = channel == &leg->group->collectives;
    bool has_partner = is_collective ? leg->group->size > 1 || leg->group->is_inter
                                     : channel->peer >= 0 && channel->peer != mpi.rank;
    struct thread *thread = has_partner && call->is_measured ? guard_enter_always() : NULL;
    if (!thread)
        return;
    if (!call->clock.ns)
        call->clock = mpi_read_clock();
    bool waits = flags & EVENT_WAITS;
    /* Unwinding would cost a good part of a brisk call, so that gets the site's first path. */
    if (waits && !call->node)
        call->node = call->exit.ticks - entry.ticks < self->brisk / 4
                         ? call->site->node
                         : mpi_call_node(thread, call->function);

    struct mark since = waits ? channel->last_completion : channel->last_arrival;
    if (since.ticks < self->synchronised.ticks)
        since = self->synchronised;
    bool ends_here = waits || entry.ticks == call->entry.ticks;
    uint64_t row[] = {
        [EVENT_FLAGS] = flags | leg->flags | (channel->receives ? EVENT_RECEIVES : 0),
        [EVENT_GROUP] = leg->group->id,
        [EVENT_LANE] = channel->lane,
        [EVENT_PEER] = (uint64_t)(int64_t)channel->peer,
        [EVENT_SEQUENCE] = leg->sequence,
        [EVENT_ENTRY] = call->clock.ns - to_ns(call, call->clock.ticks - entry.ticks),
        [EVENT_DURATION] = ends_here ? to_ns(call, call->exit.ticks - entry.ticks) : 0,
        [EVENT_POLLING] = waits ? to_ns(call, call->polling) : 0,
        [EVENT_STRETCH] = to_ns(call, entry.ticks - since.ticks),
        [EVENT_STRETCH_INSIDE] = to_ns(call, entry.inside - since.inside),
        [EVENT_GRAIN] = self->grain_log,
        [EVENT_NODE] = waits ? call->node : node,
    };
    rows_add(thread, event_table, row);
    record_samples(self, row[EVENT_ENTRY] - row[EVENT_STRETCH]);
    self->last_event_ns = call->clock.ns;
    self->batch_rows++;
    guard_leave(thread);
}

void events_end_call(const struct call *call)
{
    if (call->self->batch_rows >= BATCH_ROWS)
        adjust_grain(call->self, &call->clock);
}
