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

/* As good as random, but the favourite of a group is that of its part too. So zooming in keeps the
 * lanes that were in sight, and reads fewer new ones. */
static size_t favourite(const uint32_t *lanes, size_t first, size_t end)
{
    size_t best = first;
    for (size_t lane = first + 1; lane < end; lane++)
        if (hash_mix(1, lanes[lane]) < hash_mix(1, lanes[best]))
            best = lane;
    return best;
}

uint32_t *lanes_of_rows(const uint32_t *lanes, size_t lane_count, size_t rows, uint32_t pinned)
{
    uint32_t *threads = alloc_zeroed(rows, sizeof *threads);
    for (size_t row = 0; row < rows; row++) {
        size_t first = row * lane_count / rows, end = (row + 1) * lane_count / rows;
        size_t lane = row + 1 == rows ? end - 1 : row ? favourite(lanes, first, end) : first;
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

struct sampled_thread lanes_sampled_thread(const struct database *db, uint32_t metric,
                                           size_t thread, db_samples samples)
{
    return (struct sampled_thread){
        .samples = samples,
        .metric = metric,
        .ns_per_unit = metric_seconds_per_unit(db, metric) * 1e9,
        .process_start_ns = db->processes.at[db->threads.at[thread].process].start_ns,
        .is_imported = health_imported_version(db),
    };
}

struct time_span lanes_sample_span(const struct sampled_thread *thread, size_t index)
{
    const struct db_sample *samples = thread->samples.at;
    uint64_t time_ns = samples[index].time_ns;
    if (thread->is_imported)
        return (struct time_span){time_ns,
                                  samples[index + (index + 1 < thread->samples.count)].time_ns};
    double worth_ns = samples[index].value * thread->ns_per_unit;
    while (index && samples[index - 1].metric != thread->metric)
        index--;
    uint64_t before_ns = index ? samples[index - 1].time_ns : thread->process_start_ns;
    if (before_ns >= time_ns)
        return (struct time_span){time_ns, time_ns};
    bool follows_gap = worth_ns && (double)(time_ns - before_ns) > GAP_IN_SAMPLES * worth_ns;
    return (struct time_span){follows_gap ? time_ns - (uint64_t)worth_ns : before_ns, time_ns};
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

/* From `low` on, the first whose span does not end before that time; or their count. */
static size_t sample_reaching(const struct sampled_thread *thread, size_t low, uint64_t time_ns)
{
    db_samples samples = thread->samples;
    if (thread->is_imported) {
        size_t next = gallop(samples, low, time_ns + 1);
        return next && next < samples.count ? next - 1 : next;
    }
    size_t at = gallop(samples, low, time_ns);
    while (at < samples.count && samples.at[at].metric != thread->metric)
        at++;
    return at;
}

int lanes_find_lines(uint32_t *lines, const struct profile *profile, size_t thread,
                     struct time_axis axis, struct error *err)
{
    db_samples samples;
    if (database_samples(&samples, profile->db, thread, err) < 0)
        return -1;
    struct sampled_thread sampled =
        lanes_sampled_thread(profile->db, profile->metric, thread, samples);
    struct time_span span = {0};
    for (size_t column = 0, at = 0; column < axis.columns; column++) {
        uint64_t time_ns = axis_time_ns(axis, (double)column + 0.5);
        if (time_ns >= span.end_ns) {
            at = sample_reaching(&sampled, at, time_ns);
            span = at < samples.count ? lanes_sample_span(&sampled, at)
                                      : (struct time_span){UINT64_MAX, UINT64_MAX};
        }
        lines[column] = time_ns >= span.start_ns ? samples.at[at].context : DATABASE_NONE;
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
