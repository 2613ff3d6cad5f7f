/* SPDX-License-Identifier: BSD-3-Clause */
/* selection.h - narrows a database to some ranks, threads and times. The result is a database like
 * any other, with the same contexts and threads, so every view works on it unchanged.
 * Holds: only costs are narrowed. Tables and timelines stay whole; read samples through here.
 *        With a time or an interval, costs come from the timeline, so a metric that is not sampled
 *        has none, and nor has what no sample saw. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/database/timeline.h"

/* As the user typed them; each may be NULL. */
struct selection_request {
    const char *from, *to;       /* since the first process started: "1.5", "250ms" */
    const char *ranks, *threads; /* "0-3,8"; threads by their numbers within each process */
    const char *interval;        /* a name */
};

struct selection {
    struct database db; /* whose `selection` points here, so this must not move */
    const struct database *whole;
    char *description;         /* such as "ranks 0-3, from 1 s"; it holds the user's text */
    uint64_t start_ns, end_ns; /* the end is left out */
    uint32_t interval;         /* its name, or 0 */
    bool is_by_time;
    bool is_thinned; /* by time, and from a timeline that was thinned */
    bool *has_thread, *has_process;
    VEC(struct db_value) values;
    struct db_thread *threads;
    struct db_metric *metrics;
    double *inclusive;
};

bool selection_is_requested(const struct selection_request *request);

/* `whole` must outlive the result, which is to be freed even after a failure. */
int selection_make(struct selection *out, const struct database *whole,
                   const struct selection_request *request, struct error *err);
void selection_free(struct selection *selection);

/* Takes over `has_thread`, which has a flag for each. */
void selection_of_threads(struct selection *out, const struct database *whole, bool *has_thread);

/* Fails if the metric has no times, and the selection is by time. */
int selection_check_metric(const struct database *db, uint32_t metric, struct error *err);

/* These and the rest also take a database that was not narrowed. */
static inline bool selection_has_thread(const struct database *db, size_t thread)
{
    return !db->selection || db->selection->has_thread[thread];
}

static inline bool selection_has_process(const struct database *db, size_t process)
{
    return !db->selection || db->selection->has_process[process];
}

/* With the range of time, whatever the interval. */
static inline bool selection_overlaps(const struct database *db, uint64_t start_ns, uint64_t end_ns)
{
    return !db->selection ||
           (start_ns < db->selection->end_ns && end_ns >= db->selection->start_ns);
}

/* The run's own, where the selection does not narrow them. */
uint64_t selection_start_ns(const struct database *db);
uint64_t selection_end_ns(const struct database *db);

struct selected_samples {
    db_samples samples;
    VEC(struct db_sample) room; /* all zeros at first, and the caller's to free */
};

int selection_samples(struct selected_samples *out, const struct database *db, size_t thread,
                      struct error *err);
