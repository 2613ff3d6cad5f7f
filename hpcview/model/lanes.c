/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/lanes.h"

#include "hpcview/model/health.h"
#include "hpcview/model/selection.h"
#include "hpcview/model/workers.h"

enum {
    /* More would paint a thread that has a CPU for half of the time as always running. */
    GAP_IN_SAMPLES = 2,
    LANES_ASKED_FOR_METRICS = 8
};

thread_list lanes_find(const struct database *db, bool with_helpers)
{
    thread_list lanes = {0};
    with_helpers |= health_imported_version(db) != NULL; /* where a GPU's stream has no CPU time */
    /* A thread is a helper or not by the whole run, whatever part of it is selected. */
    struct workers workers = workers_find(db->selection ? db->selection->whole : db);
    for (uint32_t t = 0; t < db->timelines.count; t++) {
        const struct db_extent *extents = db->timelines.at[t].extents;
        bool works = with_helpers || workers.of_thread[t].works;
        if (selection_has_thread(db, t) &&
            (extents[TIMELINE_SLICES].count || (works && extents[TIMELINE_SAMPLES].count)))
            vec_push(&lanes, t);
    }
    free(workers.of_thread);
    return lanes;
}

uint32_t *lanes_of_rows(const uint32_t *lanes, size_t lane_count, size_t rows, uint32_t pinned)
{
    uint32_t *threads = alloc_zeroed(rows, sizeof *threads);
    for (size_t row = 0; row < rows; row++) {
        size_t first = row * lane_count / rows, end = (row + 1) * lane_count / rows;
        size_t lane =
            row + 1 == rows ? end - 1 : first + (row ? hash_mix(1, row) % (end - first) : 0);
        for (size_t other = first; other < end; other++)
            lane = lanes[other] == pinned ? other : lane;
        threads[row] = lanes[lane];
    }
    return threads;
}

int lanes_choose_metric(uint32_t *metric, const struct database *db, const thread_list *lanes,
                        uint32_t wanted, struct error *err)
{
    bool is_sampled[UINT8_MAX + 1] = {0};
    size_t step = lanes->count / LANES_ASKED_FOR_METRICS + 1;
    for (size_t lane = 0; lane < lanes->count; lane += step) {
        db_samples samples;
        if (database_samples(&samples, db, lanes->at[lane], err) < 0)
            return -1;
        for (size_t i = 0; i < samples.count; i++)
            is_sampled[samples.at[i].metric] = true;
    }
    *metric = DATABASE_NONE;
    for (uint32_t i = 0; i < db->metrics.count && i < COUNT_OF(is_sampled); i++)
        if (is_sampled[i] && (*metric == DATABASE_NONE || i == wanted ||
                              (*metric != wanted && metric_is_named(db, i, "realtime"))))
            *metric = i;
    if (*metric == DATABASE_NONE)
        *metric = wanted;
    return 0;
}

/* Goes through one metric's samples of a thread, forwards in time. */
struct sample_walk {
    db_samples samples;
    uint32_t metric;
    double ns_per_unit; /* 0 if the metric is no time, so that gaps cannot be told */
    uint64_t process_start_ns;
    bool is_imported;
    size_t next;                    /* the first sample that the walk has not passed */
    const struct db_sample *sample; /* which is `next`, once one has been found */
    uint64_t start_ns;              /* of the time that it stands for */
};

static int walk_begin(struct sample_walk *out, const struct profile *profile, size_t thread,
                      struct error *err)
{
    const struct database *db = profile->db;
    *out = (struct sample_walk){
        .metric = profile->metric,
        .ns_per_unit = profile_seconds_per_unit(profile) * 1e9,
        .process_start_ns = db->processes.at[db->threads.at[thread].process].start_ns,
        .is_imported = health_imported_version(db),
    };
    return database_samples(&out->samples, db, thread, err);
}

/* The first from `low` on that is not before that time. It is usually near. */
static size_t gallop(db_samples samples, size_t low, uint64_t time_ns)
{
    for (;;) {
        size_t step = 1;
        if (low == samples.count || samples.at[low].time_ns >= time_ns)
            return low;
        while (low + 2 * step < samples.count && samples.at[low + 2 * step].time_ns < time_ns)
            step *= 2;
        low += step;
    }
}

uint64_t lanes_sample_start_ns(const struct db_sample *sample, uint64_t before_ns,
                               double ns_per_unit, double most_stretch)
{
    double worth_ns = sample->value * ns_per_unit;
    if (before_ns >= sample->time_ns)
        return sample->time_ns;
    bool follows_gap = worth_ns && (double)(sample->time_ns - before_ns) > most_stretch * worth_ns;
    return follows_gap ? sample->time_ns - (uint64_t)worth_ns : before_ns;
}

static uint64_t span_start_ns(const struct sample_walk *walk, size_t index)
{
    const struct db_sample *sample = &walk->samples.at[index];
    while (index && walk->samples.at[index - 1].metric != walk->metric)
        index--;
    uint64_t before_ns = index ? walk->samples.at[index - 1].time_ns : walk->process_start_ns;
    return lanes_sample_start_ns(sample, before_ns, walk->ns_per_unit, GAP_IN_SAMPLES);
}

/* A record of HPCToolkit's traces holds until the next, and gaps have records of their own. */
static const struct db_sample *walk_records_to(struct sample_walk *walk, uint64_t time_ns)
{
    walk->next = gallop(walk->samples, walk->next, time_ns + 1);
    return walk->next && walk->next < walk->samples.count ? &walk->samples.at[walk->next - 1]
                                                          : NULL;
}

static const struct db_sample *walk_to(struct sample_walk *walk, uint64_t time_ns)
{
    if (walk->is_imported)
        return walk_records_to(walk, time_ns);
    if (!walk->sample || walk->sample->time_ns < time_ns) {
        size_t at = gallop(walk->samples, walk->next, time_ns);
        while (at < walk->samples.count && walk->samples.at[at].metric != walk->metric)
            at++;
        walk->next = at;
        if (at == walk->samples.count)
            return NULL;
        walk->sample = &walk->samples.at[at];
        walk->start_ns = span_start_ns(walk, at);
    }
    return time_ns >= walk->start_ns ? walk->sample : NULL;
}

int lanes_find_lines(uint32_t *lines, const struct profile *profile, size_t thread,
                     struct time_axis axis, struct error *err)
{
    struct sample_walk walk;
    if (walk_begin(&walk, profile, thread, err) < 0)
        return -1;
    for (size_t column = 0; column < axis.columns; column++) {
        const struct db_sample *sample = walk_to(&walk, axis_time_ns(axis, (double)column + 0.5));
        lines[column] = sample ? sample->context : DATABASE_NONE;
    }
    return 0;
}

int lanes_paint_samples(uint32_t *pixels, const struct shading *shading, size_t thread,
                        struct time_axis axis, struct error *err)
{
    if (lanes_find_lines(pixels, shading->profile, thread, axis, err) < 0)
        return -1;
    for (size_t column = 0; column < axis.columns; column++)
        if (pixels[column] != DATABASE_NONE)
            pixels[column] = shading->of_context[pixels[column]];
    return 0;
}

int lanes_name_intervals(interval_names *names, const struct database *db, struct error *err)
{
    for (size_t thread = 0; thread < db->timelines.count; thread++) {
        db_slices slices;
        if (database_slices(&slices, db, thread, err) < 0)
            return -1;
        for (size_t i = 0; i < slices.count; i++)
            if (slices.at[i].duration_ns &&
                (!i || slices.at[i].name != slices.at[i - 1].name || !slices.at[i - 1].duration_ns))
                intern(names, slices.at[i].name);
    }
    return 0;
}

uint32_t lanes_slice_at(db_slices slices, uint64_t time_ns)
{
    size_t started = 0;
    for (size_t high = slices.count; started < high;) {
        size_t middle = started + (high - started) / 2;
        if (slices.at[middle].start_ns <= time_ns)
            started = middle + 1;
        else
            high = middle;
    }
    uint32_t at = started ? started - 1 : DATABASE_NONE;
    while (at != DATABASE_NONE && slice_end_ns(&slices.at[at]) <= time_ns)
        at = slices.at[at].parent;
    return at;
}

int lanes_paint_intervals(uint32_t *pixels, interval_names *names, const struct database *db,
                          size_t thread, struct time_axis axis, uint32_t depth, struct error *err)
{
    db_slices slices;
    if (database_slices(&slices, db, thread, err) < 0)
        return -1;
    const struct db_process *process = &db->processes.at[db->threads.at[thread].process];
    for (size_t column = 0; column < axis.columns; column++) {
        uint64_t time_ns = axis_time_ns(axis, (double)column + 0.5);
        uint32_t at = time_ns <= process->start_ns + process->elapsed_ns
                          ? lanes_slice_at(slices, time_ns)
                          : DATABASE_NONE;
        while (at != DATABASE_NONE && slices.at[at].depth >= depth)
            at = slices.at[at].parent;
        pixels[column] = at == DATABASE_NONE ? at : intern(names, slices.at[at].name);
    }
    return 0;
}

slice_list lanes_visible_slices(db_slices slices, struct time_axis axis)
{
    slice_list visible = {0};
    uint64_t column_ns = (uint64_t)axis_column_ns(axis);
    uint64_t drawn_until_ns[LANES_MAX_NESTING + 1] = {0}; /* the last is for marks */
    for (uint32_t i = 0; i < slices.count && slices.at[i].start_ns < axis.end_ns; i++) {
        const struct db_slice *slice = &slices.at[i];
        uint64_t end_ns = slice_end_ns(slice);
        if ((slice->duration_ns && slice->depth >= LANES_MAX_NESTING) || end_ns < axis.start_ns)
            continue;
        uint64_t *drawn_ns = &drawn_until_ns[slice->duration_ns ? slice->depth : LANES_MAX_NESTING];
        if (end_ns < *drawn_ns || *drawn_ns > axis.end_ns + column_ns)
            continue;
        *drawn_ns = (end_ns < axis.end_ns ? end_ns : axis.end_ns + 1) + column_ns;
        vec_push(&visible, i);
    }
    return visible;
}
