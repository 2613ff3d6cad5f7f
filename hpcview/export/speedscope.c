/* SPDX-License-Identifier: BSD-3-Clause */
/* speedscope.c - speedscope's own format: a "sampled" profile for each thread. */
#include "hpcview/export/costs.h"
#include "hpcview/export/export.h"
#include "hpcview/export/stream.h"
#include "hpcview/export/tracks.h"

#define NOT_IN_ORDER " (sums, not in order of time)"

struct writer {
    FILE *out;
    struct paths paths;
    struct costs costs;
    frame_list frames;
    size_t profile_count;
};

/* The format has no times, so neighbours with one stack lose nothing as one. */
static void join_repeats(struct costs *costs)
{
    size_t kept = 0;
    for (size_t i = 0; i < costs->list.count; i++)
        if (kept && costs->list.at[kept - 1].stack == costs->list.at[i].stack)
            costs->list.at[kept - 1].amount += costs->list.at[i].amount;
        else
            costs->list.at[kept++] = costs->list.at[i];
    costs->list.count = kept;
}

static void write_stack(struct writer *writer, uint32_t stack)
{
    paths_list_frames(&writer->frames, &writer->paths, stack, 0);
    for (size_t i = 0; i < writer->frames.count; i++) {
        putc_unlocked(i ? ',' : '[', writer->out);
        stream_integer(writer->out, writer->frames.at[i]);
    }
    putc_unlocked(']', writer->out);
}

static void write_profile(struct writer *writer, const char *name)
{
    static const char *const units[] = {
        [COST_NANOSECONDS] = "nanoseconds", [COST_BYTES] = "bytes", [COST_COUNT] = "none"};
    FILE *out = writer->out;
    struct costs *costs = &writer->costs;
    fputs(writer->profile_count++ ? ",\n{" : "\n{", out);
    stream_fields(out, json_pack("{ss so ss si so}", "type", "sampled", "name",
                                 json_sprintf("%s%s", name, costs->timed_count ? "" : NOT_IN_ORDER),
                                 "unit", units[costs->unit], "startValue", 0, "endValue",
                                 jsonify_number((double)costs->total)));
    join_repeats(costs);
    fputc(',', out);
    STREAM_ARRAY(out, "samples", costs->list.count, write_stack(writer, costs->list.at[i].stack));
    fputc(',', out);
    STREAM_ARRAY(out, "weights", costs->list.count, stream_integer(out, costs->list.at[i].amount));
    fputc('}', out);
}

static int write_threads(struct writer *writer, struct error *err)
{
    const struct database *db = writer->paths.profile->db;
    uint64_t samples;
    if (costs_count_samples(&samples, &writer->costs, err) < 0)
        return -1;
    for (uint32_t thread = 0; thread < db->threads.count && !ferror(writer->out); thread++) {
        if (samples > COSTS_MOST_IN_FULL || costs_are_estimates(db, thread))
            costs_read_sums(&writer->costs, thread);
        else if (costs_read_timeline(&writer->costs, thread, err) < 0)
            return -1;
        if (writer->costs.total)
            write_profile(writer,
                          label_format("%s, %s",
                                       track_process_name(db, db->threads.at[thread].process).text,
                                       track_thread_name(db, thread).text)
                              .text);
    }
    return 0;
}

static int write_profiles(struct writer *writer, struct error *err)
{
    if (costs_count_sums(&writer->costs) > COSTS_MOST_IN_FULL)
        say("the threads are summed, as apart they are more than speedscope can open; --ranks "
            "selects fewer");
    else if (write_threads(writer, err) < 0)
        return -1;
    if (!writer->profile_count) {
        costs_read_sums(&writer->costs, DATABASE_NONE);
        write_profile(writer, "all threads");
    }
    return 0;
}

static json_t *frame_json(const struct paths *paths, size_t frame)
{
    const struct database *db = paths->profile->db;
    const struct db_scope *function = paths_frame_function(paths, frame);
    uint32_t file = function->file ?: function->module;
    return json_pack("{so so* so*}", "name", jsonify_text(database_text(db, function->name)),
                     "file", file ? jsonify_string(db, file) : NULL, "line",
                     function->file && function->line ? json_integer(function->line) : NULL);
}

int export_speedscope(FILE *out, const struct profile *profile, struct error *err)
{
    struct writer writer = {.out = out};
    paths_init(&writer.paths, profile, false);
    costs_init(&writer.costs, &writer.paths, profile->metric);
    fputc('{', out);
    stream_fields(out, json_pack("{ss ss ss}", "$schema",
                                 "https://www.speedscope.app/file-format-schema.json", "exporter",
                                 PACKAGE_TARNAME "@" PACKAGE_VERSION, "name",
                                 export_title(profile).text));
    fputs(",\"shared\":{", out);
    STREAM_ARRAY(out, "frames", writer.paths.frames.count,
                 stream_value(out, frame_json(&writer.paths, i)));
    fputs("},\"profiles\":[", out);
    int rc = write_profiles(&writer, err);
    if (rc == 0)
        fputs("]}\n", out);
    vec_free(&writer.frames);
    costs_free(&writer.costs);
    paths_free(&writer.paths);
    return rc;
}
