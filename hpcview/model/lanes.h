/* SPDX-License-Identifier: BSD-3-Clause */
/* lanes.h - the timeline as a picture: threads down, time across.
 * Words: a lane is a thread's place in the picture. A shade is what a pixel shows: a function, or
 *        the name of an interval. Shades are numbered from 0, the same for any range of time.
 * Holds: a pixel shows the moment at its middle, so a shade's area follows its time, which a vote
 *        within each pixel would distort. With more lanes than rows, a row shows one of its lanes.
 * Cost:  follows the pixels, and the logarithm of the samples that each passes over. */
#pragma once

#include "hpcview/model/profile.h"
#include "lib/base/intern.h"
#include "lib/database/timeline.h"

/* Cut into `columns` equal parts. The end is later than the start. */
struct time_axis {
    uint64_t start_ns, end_ns;
    size_t columns;
};

static inline double axis_column_ns(struct time_axis axis)
{
    return (double)(axis.end_ns - axis.start_ns) / (double)axis.columns;
}

/* `column` may have a fraction. */
static inline uint64_t axis_time_ns(struct time_axis axis, double column)
{
    return axis.start_ns + (uint64_t)(column * axis_column_ns(axis));
}

typedef VEC(uint32_t) thread_list;

/* The selected threads that have a timeline, without helpers such as MPI's unless asked for. */
thread_list lanes_find(const struct database *db, bool with_helpers);

/* The thread that each row shows, of no fewer lanes. The first and the last lane are among them, as
 * is `pinned`, and no stride keeps missing one thread of each rank. The caller frees them. */
uint32_t *lanes_of_rows(const uint32_t *lanes, size_t lane_count, size_t rows, uint32_t pinned);

/* `wanted` if the first lanes have samples of it; else wall time, or the first that they have. */
int lanes_choose_metric(uint32_t *metric, const struct database *db, const thread_list *lanes,
                        uint32_t wanted, struct error *err);

struct shade {
    uint32_t context; /* the function's costliest frame */
    double cost;      /* in the whole run */
    bool is_waiting;
};

/* What each context shows at one depth. `main` is at depth 1, and a shallower stack shows its
 * innermost function. */
struct shading {
    const struct profile *profile;
    uint32_t depth, deepest;
    uint32_t deepest_of_note; /* without call paths that cost next to nothing */
    uint32_t *of_context;     /* DATABASE_NONE where nothing ran */
    VEC(struct shade) shades; /* work before waiting, and the costliest first */
};

/* Depth 0 chooses the first at which the program does several things. With `marks_waiting`, a
 * sample in the code of waiting.h shows that code at any depth. */
void shading_init(struct shading *out, const struct profile *profile, uint32_t depth,
                  bool marks_waiting);
void shading_free(struct shading *shading);

/* One metric's samples of a thread, among those of the others. */
struct sampled_thread {
    db_samples samples;
    uint32_t metric;
    double ns_per_unit; /* 0 if the metric is no time, so that gaps cannot be told */
    uint64_t process_start_ns;
    bool is_imported;
};

struct sampled_thread lanes_sampled_thread(const struct database *db, uint32_t metric,
                                           size_t thread, db_samples samples);

struct time_span {
    uint64_t start_ns, end_ns;
};

/* The time that one of the metric's samples stands for, in the picture and in SQL's frame_span:
 * that since the one before, unless this is over twice its worth, and so the thread was not
 * running. A record of HPCToolkit's traces holds until the next, and gaps have records of their
 * own. */
struct time_span lanes_sample_span(const struct sampled_thread *thread, size_t index);

/* Sets the sampled context, or DATABASE_NONE, for each column. */
int lanes_find_lines(uint32_t *lines, const struct profile *profile, size_t thread,
                     struct time_axis axis, struct error *err);

/* The same for one moment. */
static inline int lanes_line_at(uint32_t *line, const struct profile *profile, size_t thread,
                                uint64_t time_ns, struct error *err)
{
    return lanes_find_lines(line, profile, thread, (struct time_axis){time_ns, time_ns + 1, 1},
                            err);
}

/* Sets a shade, or DATABASE_NONE, for each column. */
int lanes_paint_samples(uint32_t *pixels, const struct shading *shading, size_t thread,
                        struct time_axis axis, struct error *err);

/* A shade is a place among these names. */
typedef INTERNED(uint32_t) interval_names;

int lanes_name_intervals(interval_names *names, const struct database *db, struct error *err);

/* As lanes_paint_samples. The outermost intervals are at depth 1. */
int lanes_paint_intervals(uint32_t *pixels, interval_names *names, const struct database *db,
                          size_t thread, struct time_axis axis, uint32_t depth, struct error *err);

/* The innermost interval that is open at that time, or DATABASE_NONE. */
uint32_t lanes_slice_at(db_slices slices, uint64_t time_ns);

#define LANES_MAX_NESTING 4

typedef VEC(uint32_t) slice_list;

/* The outer intervals and marks in sight, without those that would hide behind an earlier one. */
slice_list lanes_visible_slices(db_slices slices, struct time_axis axis);
