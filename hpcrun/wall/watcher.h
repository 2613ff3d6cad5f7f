/* SPDX-License-Identifier: BSD-3-Clause */
/* watcher.h - the one thread that the runtime ever starts, and only for wall time.
 * It lives while some measured thread does, so the program's last thread still ends the process.
 * Signals: starting and stopping it are not safe, as they call pthread_create and pthread_join.
 * Cost:    where wall time is not measured, these do nothing. */
#pragma once

#include <stdbool.h>

#include "hpcrun/runtime/sys.h"

#define WATCHER_MIN_PERIOD_NS (100 * NS_PER_US)

/* As a measured thread is created, and when it has ended. */
void watcher_add_thread(void);
void watcher_remove_thread(void);

/* Once the libraries' constructors, or in a child their fork handlers, have run: only then is the
 * program's allocator, which pthread_create calls, sure to work. */
void watcher_begin(void);

void watcher_after_fork(void);
bool watcher_is_running(void);

/* How often it has left its CPU of its own accord. Signal-safe. */
int64_t watcher_sleeps(void);
