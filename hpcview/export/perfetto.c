/* SPDX-License-Identifier: BSD-3-Clause */
/* perfetto.c - what goes on the tracks of a Perfetto trace; docs/export.md lists them. */
#include "hpcview/export/export.h"
#include "hpcview/export/packets.h"
#include "hpcview/export/tracks.h"
#include "lib/base/progress.h"
#include "lib/base/text.h"

enum {
    LEAST_SAMPLES = 10000, /* into which a metric without a timeline is divided */
    COUNTER_STEPS = 256,
    BRIDGED_GAP = 2, /* in samples */
};

/* A track whose slices nest. */
struct lane {
    uint64_t track;
    VEC(uint64_t) open_ends;
};

struct writer {
    const struct database *db;
    struct paths paths;
    struct costs costs;
    struct packets packets;
    struct track_ids ids;
    uint64_t *process_tracks;
    bool draws_stacks;
    double samples_per_amount, carried;
    VEC(uint32_t) entered;
};

/* Perfetto's flame graphs count samples, and ours differ in weight, most of all on a thinned
 * timeline. So each is written as many times as it is worth. */
static void write_samples(struct writer *writer, uint32_t thread)
{
    uint32_t pid = writer->ids.pids[writer->db->threads.at[thread].process];
    for (size_t i = 0; i < writer->costs.list.count; i++) {
        const struct cost *cost = &writer->costs.list.at[i];
        double worth = (double)cost->amount * writer->samples_per_amount;
        for (uint64_t left = costs_round(&writer->carried, worth); left; left--)
            packets_sample(&writer->packets, pid, writer->ids.tids[thread], cost);
    }
}

static void write_running_total(struct writer *writer, uint64_t thread_track)
{
    const struct costs *costs = &writer->costs;
    const char *metric = metric_name(writer->db, costs->metric);
    uint64_t track = packets_counter(&writer->packets, thread_track,
                                     label_fit(metric, LABEL_MAX_WIDTH).text, costs->unit);
    uint64_t sum = 0, written = 0;
    for (size_t i = 0; i < costs->list.count; i++) {
        const struct cost *cost = &costs->list.at[i];
        bool is_last = i + 1 == costs->list.count;
        sum += cost->amount;
        if (is_last ||
            (cost[1].time_ns > cost->time_ns && sum - written > costs->total / COUNTER_STEPS)) {
            packets_value(&writer->packets, track, cost->time_ns, (double)sum);
            written = sum;
        }
    }
}

/* Ends and begins the frames in which two stacks differ. Either may be DATABASE_NONE. */
static void change_stack(struct writer *writer, uint64_t track, uint64_t time_ns, uint32_t from,
                         uint32_t to)
{
    const struct paths *paths = &writer->paths;
    while (from != to) {
        if (to == DATABASE_NONE || (from != DATABASE_NONE && from > to)) {
            packets_end_slice(&writer->packets, track, time_ns);
            from = paths->stacks.at[from].caller;
        } else {
            vec_push(&writer->entered, paths->stacks.at[to].frame);
            to = paths->stacks.at[to].caller;
        }
    }
    while (writer->entered.count) {
        uint32_t frame = writer->entered.at[--writer->entered.count];
        packets_begin_slice(&writer->packets, track, time_ns,
                            paths_frame_function(paths, frame)->name);
    }
}

/* A sample is drawn as long as it weighs, up to about when it was taken. The period is varied on
 * purpose, so a short gap is no sleep, and would only break the callers' slices up. */
static void write_stack_chart(struct writer *writer, uint32_t thread)
{
    uint64_t track = packets_track(
        &writer->packets, writer->process_tracks[writer->db->threads.at[thread].process],
        label_format("stacks of %s", track_thread_name(writer->db, thread).text).text);
    uint32_t open = DATABASE_NONE;
    uint64_t now_ns = 0;
    for (size_t i = 0; i < writer->costs.timed_count; i++) {
        const struct cost *cost = &writer->costs.list.at[i];
        if (cost->time_ns > now_ns + (1 + BRIDGED_GAP) * cost->amount) {
            change_stack(writer, track, now_ns, open, DATABASE_NONE);
            open = DATABASE_NONE;
            now_ns = cost->time_ns - cost->amount;
        }
        change_stack(writer, track, now_ns, open, cost->stack);
        open = cost->stack;
        now_ns += cost->amount;
    }
    change_stack(writer, track, now_ns, open, DATABASE_NONE);
}

static void close_until(struct writer *writer, struct lane *lane, uint64_t time_ns)
{
    while (lane->open_ends.count && lane->open_ends.at[lane->open_ends.count - 1] <= time_ns)
        packets_end_slice(&writer->packets, lane->track,
                          lane->open_ends.at[--lane->open_ends.count]);
}

static bool fits_lane(struct writer *writer, struct lane *lane, const struct db_slice *slice)
{
    close_until(writer, lane, slice->start_ns);
    return !lane->open_ends.count ||
           slice_end_ns(slice) <= lane->open_ends.at[lane->open_ends.count - 1];
}

/* Intervals that were recorded afterwards may overlap without nesting, and then take further
 * tracks. */
static void write_intervals(struct writer *writer, uint64_t thread_track, db_slices slices)
{
    VEC(struct lane) lanes = {0};
    vec_push(&lanes, (struct lane){.track = thread_track});
    for (size_t i = 0; i < slices.count; i++) {
        const struct db_slice *slice = &slices.at[i];
        if (!selection_overlaps(writer->db, slice->start_ns, slice_end_ns(slice)))
            continue;
        size_t number = 0;
        while (number < lanes.count && !fits_lane(writer, &lanes.at[number], slice))
            number++;
        if (number == lanes.count)
            vec_push(&lanes, (struct lane){.track = packets_track(&writer->packets, thread_track,
                                                                  "overlapping intervals")});
        struct lane *lane = &lanes.at[number];
        if (slice->duration_ns) {
            packets_begin_slice(&writer->packets, lane->track, slice->start_ns, slice->name);
            vec_push(&lane->open_ends, slice_end_ns(slice));
        } else {
            packets_mark(&writer->packets, lane->track, slice->start_ns, slice->name);
        }
    }
    for (size_t i = 0; i < lanes.count; i++) {
        close_until(writer, &lanes.at[i], UINT64_MAX - 1); /* one that never ended stays open */
        vec_free(&lanes.at[i].open_ends);
    }
    vec_free(&lanes);
}

static int write_thread(struct writer *writer, uint32_t thread, struct error *err)
{
    const struct database *db = writer->db;
    db_slices slices;
    if (database_slices(&slices, db, thread, err) < 0 ||
        costs_read_timeline(&writer->costs, thread, err) < 0)
        return -1;
    uint64_t track =
        packets_thread(&writer->packets, writer->ids.pids[db->threads.at[thread].process],
                       writer->ids.tids[thread], track_thread_name(db, thread).text);
    write_intervals(writer, track, slices);
    write_samples(writer, thread);
    if (writer->costs.total)
        write_running_total(writer, track);
    if (writer->draws_stacks && writer->costs.timed_count)
        write_stack_chart(writer, thread);
    return 0;
}

static void write_processes(struct writer *writer)
{
    const struct database *db = writer->db;
    for (size_t i = 0; i < db->processes.count; i++) {
        if (!selection_has_process(db, i))
            continue;
        char *command = text_printable(database_text(db, db->processes.at[i].command));
        writer->process_tracks[i] = packets_process(&writer->packets, writer->ids.pids[i],
                                                    track_process_name(db, i).text, command);
        free(command);
    }
}

static void write_counter(struct writer *writer, const struct counter_track *counter)
{
    uint64_t track = packets_counter(&writer->packets, writer->process_tracks[counter->process],
                                     label_fit(counter->name, LABEL_MAX_WIDTH).text,
                                     counter->is_bytes ? COST_BYTES : COST_COUNT);
    for (size_t i = 0; i < counter->points.count; i++)
        packets_value(&writer->packets, track, counter->points.at[i].time_ns,
                      counter->points.at[i].value);
}

static int choose_detail(struct writer *writer, struct error *err)
{
    const struct profile *profile = writer->paths.profile;
    uint64_t samples;
    if (costs_count_samples(&samples, &writer->costs, err) < 0)
        return -1;
    if (profile->total > 0)
        writer->samples_per_amount =
            (double)(samples ?: LEAST_SAMPLES) / (profile->total * writer->costs.scale);
    writer->draws_stacks = metric_is_named(writer->db, profile->metric, "cputime") ||
                           metric_is_wall_time(writer->db, profile->metric);
    if (writer->draws_stacks && samples > COSTS_MOST_IN_FULL) {
        say("the stacks are samples but not slices, which would be more than Perfetto can open; "
            "--ranks, --from and --to select fewer");
        writer->draws_stacks = false;
    }
    costs_warn_of_estimates(writer->db);
    return 0;
}

static int write_trace(struct writer *writer, FILE *out, struct error *err)
{
    const struct database *db = writer->db;
    packets_begin(&writer->packets, out, &writer->paths);
    write_processes(writer);
    int rc = 0;
    progress_expect(db->threads.count);
    for (uint32_t thread = 0; rc == 0 && thread < db->threads.count && !ferror(out); thread++) {
        if (selection_has_thread(db, thread))
            rc = write_thread(writer, thread, err);
        progress_advance(1);
    }
    progress_step("exporting the statistics", 0);
    progress_yield(out);
    struct counter_walk walk = counter_walk_begin(db, NULL);
    for (const struct counter_track *counter; (counter = counter_walk_next(&walk));)
        write_counter(writer, counter);
    packets_end(&writer->packets);
    return rc;
}

int export_perfetto(FILE *out, const struct profile *profile, struct error *err)
{
    struct writer writer = {
        .db = profile->db,
        .ids = track_ids_make(profile->db),
        .process_tracks = alloc_zeroed(profile->db->processes.count, sizeof(uint64_t)),
    };
    paths_init(&writer.paths, profile, false);
    costs_init(&writer.costs, &writer.paths, profile->metric);
    int rc = choose_detail(&writer, err) ?: write_trace(&writer, out, err);
    vec_free(&writer.entered);
    free(writer.process_tracks);
    track_ids_free(&writer.ids);
    costs_free(&writer.costs);
    paths_free(&writer.paths);
    return rc;
}
