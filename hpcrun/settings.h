/* SPDX-License-Identifier: BSD-3-Clause */
/* settings.h - what the launcher tells the runtime, through the environment.
 * Both come from one build, so the structure travels as its bytes, in hexadecimal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/measurement/format.h"

#define SETTINGS_VARIABLE "PLUMBLINE_SETTINGS"
#define DIRECTORY_VARIABLE "PLUMBLINE_DIRECTORY" /* absolute */
#define RUNTIME_FILE "libhpcrun.so"
#define MAX_EVENTS 16

enum source_kind {
    SOURCE_CPUTIME,
    SOURCE_COUNTER,
};

/* One event to sample, which becomes one metric. */
struct event {
    char name[128];
    uint8_t source; /* enum source_kind */
    uint8_t unit;   /* enum metric_unit */
    uint8_t precise_ip;
    uint32_t perf_type;
    uint64_t perf_config, perf_config1, perf_config2;
    uint64_t period;  /* nanoseconds for time, else events; 0 if `rate_hz` is set */
    uint64_t rate_hz; /* of a counter */
};

struct settings {
    /* The first program clears this in its environment, so that its descendants know that they
     * are not the first. It must stay the first byte. */
    uint8_t is_first_program;
    bool retain_recursion;
    uint32_t size; /* of this structure, which tells a runtime from another build */
    uint32_t launch_pid;
    bool trace, begin_stopped;
    uint64_t start_after_ns, duration_ns; /* 0 if not given */
    uint64_t job_key, launch_key, launch_ns;
    uint64_t spent_user_ns, spent_system_ns; /* by this process, before it was hpcrun */
    uint64_t min_period_ns;                  /* below which the kernel would throttle a clock */
    uint32_t tick_ns, page_size;
    bool timers_wait_for_return; /* a CPU timer's signal is raised on the way back to user mode */
    uint32_t event_count;
    struct event events[MAX_EVENTS];
};

#define SETTINGS_TEXT_SIZE (2 * sizeof(struct settings) + 1)

void settings_encode(char text[SETTINGS_TEXT_SIZE], const struct settings *settings);
bool settings_decode(struct settings *out, const char *text);

/* The rank and the job's size, as the MPI launcher or batch system gives them; -1 and 0 if not. */
int32_t environment_rank(void);
uint32_t environment_world_size(void);

/* The value of the first of these variables that is set, or NULL. The list ends with NULL. */
const char *environment_first(const char *const *names);

/* The same as a number that is not negative, or -1. */
int32_t environment_number(const char *const *names);

/* Calls perf_event_open for the calling thread. Returns a descriptor, or -errno. Signal-safe. */
int event_open(const struct event *event, uint64_t period);
