/* SPDX-License-Identifier: BSD-3-Clause */
/* settings.h - what the launcher tells the runtime, through the environment.
 * Both come from one build, so the structure travels as its bytes, in hexadecimal. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/measurement/format.h"

#define SETTINGS_VARIABLE "PLUMBLINE_SETTINGS"
#define DIRECTORY_VARIABLE "PLUMBLINE_DIRECTORY" /* absolute */
#define RUNTIME_FILE "libhpcrun.so"
#define MUTEXES_FILE "libhpcrun-mutexes.so" /* preloaded too for PTHREAD_WAIT */
#define PTHREAD_WAIT_EVENT "PTHREAD_WAIT"
#define MAX_EVENTS 16
#define MAX_TERMS 16    /* of one event */
#define MAX_COUNTERS 48 /* terms of all events */
#define MAX_IGNORED_THREADS 256

enum source_kind {
    SOURCE_CPUTIME,
    SOURCE_COUNTER,
    SOURCE_REALTIME,
    SOURCE_BLOCKTIME,
};

/* One of the perf counters that an event is the weighted sum of. */
struct term {
    uint64_t config, config1, config2;
    uint32_t type;
    float weight;
    bool in_kernel; /* it counts in kernel mode alone, or else in user mode alone */
    bool continues; /* it is the count of the term before, on another kind of core */
};

/* One event to sample, which becomes one metric. */
struct event {
    char name[128];
    uint8_t source; /* enum source_kind */
    uint8_t unit;   /* enum metric_unit */
    uint8_t precise_ip;
    uint8_t term_count;
    uint8_t first_counter; /* the number of terms in the events before it */
    bool misses_cores;     /* some kind of core in a hybrid CPU cannot count it */
    bool is_implied;       /* by a set or another event, rather than asked for by name */
    uint64_t period;       /* nanoseconds for time, else events; 0 if `rate_hz` is set */
    uint64_t rate_hz;      /* of a counter */
    uint64_t sample_type;  /* PERF_SAMPLE_ bits that a part wants in `sample->record` */
    struct term terms[MAX_TERMS];
};

/* False if it has no room. */
static inline bool event_add_term(struct event *event, struct term term)
{
    if (event->term_count == MAX_TERMS)
        return false;
    event->terms[event->term_count++] = term;
    return true;
}

enum tracking {
    TRACK_NONE,
    TRACK_ALL,
    TRACK_BY_BYTES,
    TRACK_BY_CALLS,
};

struct memory_settings {
    uint8_t tracking; /* of allocations: enum tracking */
    bool objects;     /* samples are charged to data */
    bool first_touch;
    uint32_t spe_type; /* perf's number for Arm's SPE, or 0 */
    uint64_t interval; /* in bytes or calls; 0 for one that grows with the run */
};

/* Minor faults are counted once they are served, when the size of the new page is known. */
static inline struct perf_event_attr first_touch_attr(void)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_PAGE_FAULTS_MIN,
        .sample_period = 1,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
}

struct statistics_settings {
    bool is_off, smaps, neighbours;
    uint64_t interval_ns; /* 0 for one that grows with the run */
};

struct settings {
    /* The first program clears this in its environment, so that its descendants know that they
     * are not the first. It must stay the first byte. */
    uint8_t is_first_program;
    bool retain_recursion;
    bool pthread_wait;
    uint32_t size; /* of this structure, which tells a runtime from another build */
    uint32_t launch_pid;
    bool trace, begin_stopped;
    uint64_t start_after_ns, duration_ns; /* 0 if not given */
    uint64_t job_key, launch_key, launch_ns;
    uint64_t spent_user_ns, spent_system_ns; /* by this process, before it was hpcrun */
    uint64_t min_period_ns;                  /* below which the kernel would throttle a clock */
    uint32_t tick_ns, page_size;
    bool timers_wait_for_return; /* a CPU timer's signal is raised on the way back to user mode */
    bool is_crowded;             /* at launch, more tasks were runnable than the program has CPUs */
    struct memory_settings memory;
    struct statistics_settings statistics;
    bool io;
    bool omp_serial_only;
    uint16_t max_depth;                               /* of a sample's stack; 0 for the limit */
    uint8_t ignored_threads[MAX_IGNORED_THREADS / 8]; /* a bit for each thread's number */
    uint32_t event_count;
    struct event events[MAX_EVENTS];
};

#define SETTINGS_TEXT_SIZE (2 * sizeof(struct settings) + 1)

void settings_encode(char text[SETTINGS_TEXT_SIZE], const struct settings *settings);
bool settings_decode(struct settings *out, const char *text);

/* As the MPI launcher or batch system gives them; if not, a rank is -1 and the size is 0. */
int32_t environment_rank(void);
int32_t environment_local_rank(void); /* among those of its node */
uint32_t environment_world_size(void);

/* The value of the first of these variables that is set, or NULL. The list ends with NULL. */
const char *environment_first(const char *const *names);

/* The same as a number that is not negative, or -1. */
int32_t environment_number(const char *const *names);

bool event_counts_the_same(const struct event *a, const struct event *b);

/* The term's own period, such that each of its samples is worth about the event's. */
uint64_t term_period(const struct term *term, uint64_t period);

/* Disabled at first. `period` 0 means the event's rate. These two are signal-safe. */
struct perf_event_attr event_attr(const struct event *event, const struct term *term,
                                  uint64_t period);

/* Calls perf_event_open for the calling thread. Returns a descriptor, or -errno. */
int event_open(const struct perf_event_attr *attr);
