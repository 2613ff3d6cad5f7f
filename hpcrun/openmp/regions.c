/* SPDX-License-Identifier: BSD-3-Clause */
/* A worker's wait after its body may outlast the region, whose call path is then gone. So the
 * opener records the paths of some regions as they close, and leaves a notice of each. The worker
 * books its part of that when it next starts; the rest of its wait is <omp idle>. */
#include "hpcrun/openmp/regions.h"

#include "hpcrun/openmp/paths.h"
#include "hpcrun/runtime/guard.h"
#include "lib/measurement/openmp_format.h"

static enum wait_kind end_wait_at(struct thread *thread, int64_t now)
{
    struct openmp_activity *own = &thread->openmp.now;
    enum wait_kind kind = own->wait;
    own->wait = WAIT_NONE;
    int64_t ticks = kind ? openmp_weigh(&own->wait_credit, now - own->wait_since) : 0;
    if (ticks)
        openmp_charge_wait(thread, openmp.idle, wait_placeholder(kind), ticks);
    return kind;
}

enum wait_kind wait_end(struct thread *thread)
{
    return thread->openmp.now.wait ? end_wait_at(thread, arch_ticks()) : WAIT_NONE;
}

static uint64_t serial_cost_ns(const struct thread *head, int64_t ticks)
{
    int workers = head->openmp.worker_count;
    return workers > 0 ? (uint64_t)workers * openmp_measured_ns(ticks) : 0;
}

void region_open(struct thread *thread)
{
    struct openmp_activity *own = &thread->openmp.now;
    struct region *region = region_next(thread);
    own->depth++;
    if (!region)
        return;
    region->opened = arch_ticks();
    if (!own->pool) {
        own->pool = thread;
        own->start_ns = measuring_on_ns(monotonic_ns());
    }
    if (region->pool != own->pool) {
        region->opener = thread;
        region->pool = own->pool;
    }
    atomic_store_explicit(&region->is_open, true, memory_order_release);
    if (own->depth > 1 || !own->serial_since)
        return;
    int64_t ticks = openmp_weigh(&own->serial_credit, region->opened - own->serial_since);
    if (ticks)
        own->serial_ns += serial_cost_ns(thread, ticks);
}

static void post_notice(struct thread *thread, struct region *region, int64_t now, int64_t weight)
{
    if (region->pool->openmp.worker_count <= 0 || !guard_enter())
        return;
    uint32_t node = guard_caller_node(thread);
    if (node) {
        node = cct_child(&thread->tree, node, frame_make(0, PLACEHOLDER_OMP_BARRIER));
        region->notice = (struct notice){region->opened, now, weight, thread->record.number, node};
        region->notice_count++;
    }
    guard_leave(thread);
}

/* A reader is in a signal handler, and takes microseconds unless it loses its CPU. */
static void await_readers(const struct region *region)
{
    uint64_t start_ns = monotonic_ns();
    for (uint64_t waited_ns = 0; region->readers && waited_ns < LOCK_PATIENCE_NS;
         waited_ns = monotonic_ns() - start_ns)
        if (waited_ns > 50 * NS_PER_US)
            sys_sleep_ns(waited_ns / 4);
}

void region_close(struct thread *thread)
{
    struct openmp_activity *own = &thread->openmp.now;
    if (!own->depth) /* in a child that was forked inside the region */
        return;
    int64_t now = arch_ticks();
    end_wait_at(thread, now);
    own->depth--;
    struct region *region = region_next(thread);
    if (!region)
        return;
    int64_t weight = openmp_weigh(&region->credit, now - region->opened);
    if (weight)
        post_notice(thread, region, now, weight);
    region->is_open = false;
    if (region->readers)
        await_readers(region);
    if (own->depth || own->pool != thread)
        return;
    own->serial_since = now;
    if (thread->openmp.worker_count > own->most_workers)
        own->most_workers = thread->openmp.worker_count;
}

/* What a waiting worker's share of its region's notice comes to; 0 if there is none for it. */
static int64_t noticed_ticks(const struct openmp_activity *worker, struct notice *notice)
{
    if (worker->team->notice_count == worker->notices_seen)
        return 0;
    *notice = worker->team->notice;
    int64_t since = worker->wait_since;
    if (since < notice->opened || since >= notice->closed)
        return 0;
    return (int64_t)((__int128)(notice->closed - since) * notice->weight /
                     (notice->closed - notice->opened));
}

static void book_notice(struct thread *thread)
{
    struct openmp_activity *own = &thread->openmp.now;
    const struct thread *opener = own->team->opener;
    struct notice notice;
    int64_t ticks = noticed_ticks(own, &notice);
    if (!ticks || notice.opener_number != opener->record.number || !guard_enter())
        return;
    uint64_t ns = openmp_measured_ns(ticks);
    cct_charge(&thread->tree, paths_copy(thread, opener, notice.node), openmp.idle, 1, ns);
    own->barrier_ns += ns;
    guard_leave(thread);
}

static void end_idleness(struct thread *thread)
{
    struct openmp_activity *own = &thread->openmp.now;
    if (!own->team || !own->wait)
        return;
    int64_t ticks = openmp_weigh(&own->idle_credit, arch_ticks() - own->wait_since);
    if (own->team->notice_count != own->notices_seen)
        book_notice(thread);
    own->wait = WAIT_NONE;
    if (ticks)
        own->idle_ns += openmp_measured_ns(ticks);
}

static void change_pool(struct thread *thread, struct thread *pool)
{
    struct openmp_activity *own = &thread->openmp.now;
    if (own->team && own->pool)
        own->pool->openmp.worker_count--;
    if (pool)
        pool->openmp.worker_count++;
    own->pool = pool;
}

void region_join(struct thread *thread, struct region *region)
{
    struct openmp_activity *own = &thread->openmp.now;
    end_idleness(thread);
    own->wait = WAIT_NONE;
    if (own->pool != region->pool)
        change_pool(thread, region->pool);
    /* It idles without running. Not so the workers of nested regions, which may be countless. */
    if (region == region->pool->openmp.regions)
        thread->must_be_written = true;
    own->team = region;
    own->notices_seen = region->notice_count;
}

void regions_thread_end(struct thread *thread)
{
    end_idleness(thread);
    change_pool(thread, NULL);
    thread->openmp.now.wanted_lock = NULL;
    thread->openmp.now.held_count = 0;
}

bool regions_describe(const struct thread *thread, uint64_t *row)
{
    const struct openmp_activity *state = &thread->openmp.now;
    row[OPENMP_SERIAL_NS] = state->serial_ns;
    if (state->serial_since && !state->depth)
        row[OPENMP_SERIAL_NS] += serial_cost_ns(thread, arch_ticks() - state->serial_since);
    if (!state->team) {
        int workers = state->serial_since ? state->most_workers : thread->openmp.worker_count;
        row[OPENMP_THREADS] = 1 + (uint64_t)(workers > 0 ? workers : 0);
        row[OPENMP_START_NS] = state->start_ns;
        return state->pool;
    }

    uint64_t idle_ns = state->idle_ns;
    if (state->wait) {
        struct notice notice = {0};
        idle_ns += openmp_measured_ns(arch_ticks() - state->wait_since);
        row[OPENMP_BARRIER_NS] = openmp_measured_ns(noticed_ticks(state, &notice));
        row[OPENMP_BARRIER] = (uint64_t)notice.opener_number << 32 | notice.node;
    }
    uint64_t placed_ns = state->barrier_ns + row[OPENMP_BARRIER_NS];
    row[OPENMP_IDLE_NS] = idle_ns > placed_ns ? idle_ns - placed_ns : 0;
    return true;
}
