/* SPDX-License-Identifier: BSD-3-Clause */
/* mutexes.h - how the object that stands in front of pthread's mutexes tells the runtime of them.
 * The launcher preloads it for -e PTHREAD_WAIT alone, so that other runs pay nothing. */
#pragma once

#include <stdbool.h>

struct mutex_events {
    void (*wanted)(const void *mutex);
    void (*tried)(const void *mutex, bool is_held, const void *return_addr);
    void (*releasing)(const void *mutex, const void *return_addr);
};

extern const struct mutex_events plumbline_mutex_events;
