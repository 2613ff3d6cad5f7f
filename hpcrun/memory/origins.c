/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/origins.h"

#include "hpcrun/memory/sparse.h"
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/output.h"
#include "hpcrun/runtime/process.h"
#include "lib/base/hash.h"

#define MAX_ORIGINS (4u << 20)
/* A thread keeps smaller changes to itself, so that threads seldom write to one cache line. */
#define BATCH_BYTES 16384
#define NOTABLE_BYTES (1 << 20)
/* The curve of live bytes has this many points each time that the run grows e times longer. */
#define POINTS_PER_FOLD 128

static bool is_system_program;
static struct sparse origins;
static _Atomic uint32_t origin_count;
static const struct table_spec *origin_table, *live_table;

static _Alignas(128) _Atomic int64_t live_bytes;
static _Alignas(128) _Atomic int64_t peak_bytes;
static __thread int64_t unpublished_bytes;

/* The stretch of the curve that is being gathered. Nobody waits for its lock. */
static _Alignas(128) struct stretch {
    struct lock lock;
    uint64_t end_ns, changed_ns;
    int64_t bytes, highest;
} stretch;

void origins_start(void)
{
    is_system_program = measurement_is_system_file(process.identity.executable);
    origin_table = rows_declare(DATA_ORIGIN_TABLE, DATA_ORIGIN_COLUMNS);
    live_table = rows_declare(DATA_LIVE_TABLE, DATA_LIVE_COLUMNS);
}

void origins_after_fork(void)
{
    origins.top = NULL;
    origin_count = 0;
    live_bytes = peak_bytes = unpublished_bytes = 0;
    memset(&stretch, 0, sizeof stretch);
}

struct origin *origin_add(enum origin_kind kind, struct thread *thread, uint32_t node,
                          uint64_t frame)
{
    if (origin_count >= MAX_ORIGINS)
        return NULL;
    uint32_t id = ++origin_count;
    struct origin *origin = sparse_reach(&origins, id, sizeof *origin);
    if (!origin)
        return NULL;
    origin->kind = kind;
    origin->thread_number = thread ? thread->record.number : 0;
    origin->node = node;
    origin->frame = frame;
    origin->id = id;
    return origin;
}

struct origin *origin_by_id(uint32_t id)
{
    return sparse_at(&origins, id, sizeof(struct origin));
}

static uint64_t at_least_zero(int64_t bytes)
{
    return bytes > 0 ? (uint64_t)bytes : 0;
}

static void extend_curve(struct thread *thread, int64_t bytes)
{
    if (!lock_try(&stretch.lock))
        return;
    uint64_t now_ns = monotonic_ns();
    /* A row would make a process worth a file. */
    if (now_ns >= stretch.end_ns && thread && (thread->must_be_written || output_exists())) {
        if (stretch.changed_ns)
            rows_add(thread, live_table,
                     (uint64_t[]){stretch.changed_ns, at_least_zero(stretch.bytes),
                                  at_least_zero(stretch.highest)});
        stretch.end_ns =
            now_ns + NS_PER_MS + (now_ns - process.start_monotonic_ns) / POINTS_PER_FOLD;
        stretch.highest = stretch.bytes;
    }
    stretch.changed_ns = now_ns;
    stretch.bytes = bytes;
    stretch.highest = bytes > stretch.highest ? bytes : stretch.highest;
    lock_release(&stretch.lock);
}

static void publish(struct thread *thread)
{
    int64_t bytes = atomic_fetch_add(&live_bytes, unpublished_bytes) + unpublished_bytes;
    unpublished_bytes = 0;
    extend_curve(thread, bytes);
    if (thread)
        origins_want_written(thread);
}

static void raise_peak(void)
{
    int64_t bytes = live_bytes + unpublished_bytes, peak = peak_bytes;
    while (bytes > peak && !atomic_compare_exchange_weak(&peak_bytes, &peak, bytes))
        continue;
}

/* No origin is visited at a new peak. Each notes its share when it next changes. */
void origin_change(struct origin *origin, int64_t bytes, struct thread *thread)
{
    int64_t peak = peak_bytes, before = atomic_fetch_add(&origin->live, bytes);
    if (origin->peak_seen != peak) {
        origin->at_peak = before;
        origin->peak_seen = peak;
    }
    if (before + bytes > origin->largest)
        origin->largest = before + bytes;
    if (origin->kind > DATA_MAPPING)
        return;
    unpublished_bytes += bytes;
    if (bytes > 0)
        raise_peak();
    if (!thread || unpublished_bytes >= BATCH_BYTES || unpublished_bytes <= -BATCH_BYTES)
        publish(thread);
}

void origins_want_written(struct thread *thread)
{
    if (!is_system_program || thread->record.number || peak_bytes >= NOTABLE_BYTES)
        thread->must_be_written = true;
}

void origins_thread_end(void)
{
    if (unpublished_bytes)
        publish(NULL);
}

static void write_origin(struct origin *origin)
{
    int64_t live = origin->live;
    uint64_t cells[] = {
        [ORIGIN_ID] = origin->id,
        [ORIGIN_KIND] = origin->kind,
        [ORIGIN_NODE] = origin->node,
        [ORIGIN_MODULE] = frame_module(origin->frame),
        [ORIGIN_ADDR] = frame_file_addr(origin->frame),
        [ORIGIN_ALLOCATED] = origin->allocated,
        [ORIGIN_CALLS] = origin->calls,
        [ORIGIN_LIVE] = at_least_zero(live),
        [ORIGIN_AT_PEAK] = at_least_zero(origin->peak_seen == peak_bytes ? origin->at_peak : live),
        [ORIGIN_LARGEST] = at_least_zero(origin->largest),
        [ORIGIN_UNSEEN] = origin->unseen_pages,
    };
    uint64_t hash = hash_bytes(0, cells, sizeof cells);
    if (hash == origin->written_hash)
        return;
    origin->written_hash = hash;
    flush_write_module(frame_module(origin->frame));
    flush_write_row(origin_table, origin->thread_number, cells);
}

void origins_flush(void)
{
    for (uint32_t id = 1; id <= origin_count; id++) {
        struct origin *origin = origin_by_id(id);
        if (origin && origin->id && (origin->calls || origin->is_accessed))
            write_origin(origin);
    }
    uint64_t bytes = at_least_zero(live_bytes + unpublished_bytes);
    uint64_t highest = at_least_zero(stretch.highest), changed_ns = stretch.changed_ns;
    if (changed_ns)
        flush_write_row(live_table, 0,
                        (uint64_t[]){changed_ns, at_least_zero(stretch.bytes), highest});
    flush_write_row(live_table, 0, (uint64_t[]){monotonic_ns(), bytes, bytes});
}
