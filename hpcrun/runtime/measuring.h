/* SPDX-License-Identifier: BSD-3-Clause */
/* measuring.h - whether costs are being recorded. They are while the program has not stopped it,
 * within the window of --start-after and --duration. There is one state for the whole process.
 * Samples go on meanwhile, so that the kernel's totals still add up, and the reader drops them.
 * Signals: safe. */
#pragma once

#include <stdbool.h>

#include "hpcrun/runtime/sys.h"

struct measuring {
    _Atomic uint64_t started_ns; /* when the program last started it; 0 while it is stopped */
    _Atomic uint64_t earlier_ns; /* for how long it was on before that */
    bool has_window;
    uint64_t window_start_ns, window_end_ns;
};

extern struct measuring measuring;

static inline bool measuring_is_on_at(uint64_t time_ns)
{
    return atomic_load_explicit(&measuring.started_ns, memory_order_relaxed) &&
           time_ns >= measuring.window_start_ns && time_ns < measuring.window_end_ns;
}

/* Reads the clock only if there is a window. */
static inline bool measuring_is_on(void)
{
    return measuring_is_on_at(measuring.has_window ? monotonic_ns() : 0);
}

/* As the process starts, and in a child of fork, which keeps its parent's state. */
void measuring_begin(void);
void measuring_after_fork(void);

/* For the program's calls. False if that was the state already. */
bool measuring_start(void);
bool measuring_stop(void);

/* For how long it has been on. */
uint64_t measuring_on_ns(uint64_t now_ns);
