/* SPDX-License-Identifier: BSD-3-Clause */
/* source.h - what a sample source does. Each thread has one sampler for each event.
 * A source arranges for the sampling signal to reach its thread. Every arrival polls every sampler,
 * since signals merge. All the functions run with signals blocked, and must be signal-safe. */
#pragma once

#include "hpcrun/settings.h"
#include "hpcrun/sources/counter.h"
#include "hpcrun/sources/kernel.h"

/* About what the kernel spends to deliver a signal, which the handler cannot time. */
#define SIGNAL_COST_NS 2000

struct sample;
struct sampler;
struct thread;

struct source {
    /* On the sampler's thread. After a failure the others must still be safe to call. */
    bool (*start)(struct sampler *sampler);
    /* Charges whatever has happened since the last poll. */
    void (*poll)(struct sampler *sampler, struct sample *sample);
    /* Told how long a sample took, so that it can leave the program time to run. */
    void (*pace)(struct sampler *sampler, const struct sample *sample, uint64_t took_ns);
    void (*stop)(struct sampler *sampler);
    /* In a child of fork: lets go of what was inherited, without affecting the parent. */
    void (*abandon)(struct sampler *sampler);
    /* The kernel's count so far, from any thread; unchanged if unknown. NULL for a clock. */
    void (*read_total)(struct sampler *sampler, uint64_t *total);
    /* The thread is about to create another. May be NULL. */
    void (*before_create)(struct sampler *sampler);
};

struct cputime_state {
    int timer; /* or -1 */
    bool rests, created_since_tick;
    bool tried_perf, handed_over;
    uint32_t samples_until_redraw, draws, thousandths; /* of the range, in the last draw */
    uint64_t asked_period_ns, perf_period_ns;
    uint64_t user_ticks_ns, all_ticks_ns;      /* the tick clocks, as last read */
    uint64_t user_credit_ns, system_credit_ns; /* not yet worth a sample */
    uint64_t random;
    uint64_t system_ns; /* all that the ticks have seen */
    bool tried_kernel;
    struct perf_event kernel;
};

struct sampler {
    const struct source *source;
    const struct event *event;
    struct thread *thread;
    uint32_t metric;
    uint32_t slow_samples;   /* in a row */
    uint64_t period;         /* the event's, or more after backing off */
    uint64_t deferred;       /* cost that came while the thread was inside the guard */
    uint64_t stopped_cpu_ns; /* the thread's clock at its last sample, if that came while stopped */
    struct perf_event perf;
    struct kernel_log *kernel_log; /* or NULL */
    union {
        struct cputime_state cputime;
        struct counter_state counter;
    };
};

extern const struct source cputime_source, counter_source, realtime_source, blocktime_source;

bool sampler_start(struct sampler *sampler, struct thread *thread, uint32_t metric);

/* Whether samples have kept taking too large a share of the time between them; counts a back-off
 * if so. One slow sample proves nothing, as the thread may have been descheduled. */
bool sampler_is_starving(struct sampler *sampler, uint64_t took_ns, uint64_t interval_ns);
