/* SPDX-License-Identifier: BSD-3-Clause */
/* A holder is blamed in two ways. Its samples take the blame for those who wait at that moment,
 * which finds the code inside the section. Its releases add up what it really owes, and whatever
 * the samples missed, as when it slept, goes to the call that took the lock. */
#include "hpcrun/openmp/locks.h"

#include "hpcrun/openmp/mutexes.h"
#include "hpcrun/runtime/guard.h"
#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/role.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/unwind/site.h"

/* Samples may run this far ahead of what is owed, or behind, by chance. */
#define SLACK_NS (10 * NS_PER_MS)

static void forget_hold(struct openmp_activity *own, uint32_t index)
{
    for (own->held_count--; index < own->held_count; index++)
        own->held[index] = own->held[index + 1];
}

void lock_acquired(struct thread *thread, const void *lock, const void *return_addr)
{
    struct openmp_activity *own = &thread->openmp.now;
    int64_t now = arch_ticks(), waited = own->wanted_lock == lock ? now - own->wanted_since : 0;
    own->wanted_lock = NULL;
    int64_t ticks = waited > openmp.least_wait ? openmp_weigh(&own->lock_wait_credit, waited) : 0;
    if (ticks)
        openmp_charge_wait(thread, openmp.lock_wait,
                           own->wants_mutex ? PLACEHOLDER_MUTEX_WAIT : PLACEHOLDER_OMP_MUTEX_WAIT,
                           ticks);
    if (own->held_count == MAX_HELD_LOCKS)
        forget_hold(own, 0);
    own->held[own->held_count] = (struct held_lock){lock, return_addr, now};
    own->held_count++;
}

struct call {
    const void *return_addr;
    uint64_t frame;
    uint32_t function;
};

static void look_up_call(struct call *call)
{
    struct site scratch;
    const struct site *site =
        site_of_call(&scratch, arch_strip_return_addr((uint64_t)call->return_addr));
    if (site)
        call->frame = site->frame, call->function = site->function;
}

static void look_up_calls(void *calls)
{
    look_up_call(calls);
    look_up_call((struct call *)calls + 1);
}

/* A release is often a tail call, which leaves the function that held the lock off the stack. */
static uint32_t find_taker(struct thread *thread, const void *taken_at, const void *released_at)
{
    uint32_t node = guard_caller_node(thread);
    struct call calls[] = {{.return_addr = taken_at}, {.return_addr = released_at}};
    if (node && taken_at && released_at)
        thread_run_aside(look_up_calls, calls);
    if (!calls[0].frame)
        return node;
    const struct cct_node *leaf = cct_node(&thread->tree, node);
    if (role_of(leaf->frame) == ROLE_OURS)
        leaf = cct_node(&thread->tree, node = leaf->parent);
    bool is_on_stack = calls[0].function == calls[1].function && leaf->frame == calls[1].frame;
    return cct_child(&thread->tree, is_on_stack ? leaf->parent : node, calls[0].frame);
}

/* How long the threads that want the lock have waited during this hold. */
static int64_t sum_waits(const struct held_lock *hold, int64_t now)
{
    int64_t sum = 0;
    for (const struct thread *other = thread_list; other; other = other->next) {
        const struct openmp_activity *theirs = &other->openmp.now;
        if (theirs->wanted_lock != hold->lock)
            continue;
        int64_t since = theirs->wanted_since;
        if (since < now)
            sum += now - (since > hold->since ? since : hold->since);
    }
    return sum;
}

static void settle(struct thread *thread, const struct held_lock *hold, int64_t now, int64_t weight,
                   const void *return_addr)
{
    struct openmp_activity *own = &thread->openmp.now;
    own->owed_ns += (uint64_t)((__int128)openmp_measured_ns(weight) * sum_waits(hold, now) /
                               (now - hold->since));
    uint64_t blamed_ns = own->blamed_at_release_ns + own->blamed_by_samples_ns;
    if (own->owed_ns < blamed_ns + SLACK_NS || !guard_enter())
        return;
    uint32_t node = find_taker(thread, hold->return_addr, return_addr);
    cct_charge(&thread->tree, node, openmp.lock_blame, 1, own->owed_ns - blamed_ns);
    own->blamed_at_release_ns += own->owed_ns - blamed_ns;
    guard_leave(thread);
}

void lock_released(struct thread *thread, const void *lock, const void *return_addr)
{
    struct openmp_activity *own = &thread->openmp.now;
    uint32_t index = own->held_count;
    while (index && own->held[index - 1].lock != lock)
        index--;
    if (!index)
        return;
    struct held_lock hold = own->held[index - 1];
    forget_hold(own, index - 1);
    int64_t now = arch_ticks(), weight = openmp_weigh(&own->hold_credit, now - hold.since);
    if (weight)
        settle(thread, &hold, now, weight, return_addr);
}

static bool holds(const struct openmp_activity *own, const void *lock)
{
    for (uint32_t i = 0; i < own->held_count; i++)
        if (own->held[i].lock == lock)
            return true;
    return false;
}

bool lock_is_contended(const struct thread *thread)
{
    const void *lock = thread->openmp.now.wanted_lock;
    for (const struct thread *other = thread_list; lock && other; other = other->next)
        if (other != thread &&
            (other->openmp.now.wanted_lock == lock || holds(&other->openmp.now, lock)))
            return true;
    return false;
}

void locks_sampled(struct sample *sample, uint64_t value)
{
    struct thread *thread = sample->thread;
    struct openmp_activity *own = &thread->openmp.now;
    /* LLVM's runtime reports a test of a lock as a wait, and says nothing if it fails. */
    if (role_is_program_code(&thread->tree, sample->node))
        own->wanted_lock = NULL;
    if (!own->held_count || own->wanted_lock)
        return;
    uint64_t waiters = 0;
    for (const struct thread *other = thread_list; other; other = other->next) {
        const void *lock = other->openmp.now.wanted_lock;
        waiters += lock && holds(own, lock);
    }
    if (waiters)
        cct_charge(&thread->tree, sample->node, openmp.lock_blame, 1, waiters * value);
    own->blamed_by_samples_ns += waiters * value;
}

/* A mutex that is taken during one of OpenMP's waits is the runtime's own. */
static struct thread *mutex_user(void)
{
    struct thread *thread = thread_self;
    if (!thread || thread->busy || !openmp.quantum)
        return NULL;
    const struct openmp_activity *own = &thread->openmp.now;
    return own->wait || (own->wanted_lock && !own->wants_mutex) ? NULL : thread;
}

static void mutex_wanted(const void *mutex)
{
    struct thread *thread = mutex_user();
    if (thread)
        lock_wanted(thread, mutex, true);
}

static void mutex_tried(const void *mutex, bool is_held, const void *return_addr)
{
    struct thread *thread = mutex_user();
    if (thread)
        lock_acquired(thread, mutex, return_addr);
    if (thread && !is_held)
        thread->openmp.now.held_count--;
}

static void mutex_released(const void *mutex, const void *return_addr)
{
    struct thread *thread = thread_self;
    if (thread && !thread->busy)
        lock_released(thread, mutex, return_addr);
}

HOOK const struct mutex_events plumbline_mutex_events = {mutex_wanted, mutex_tried, mutex_released};
