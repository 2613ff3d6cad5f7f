/* SPDX-License-Identifier: BSD-3-Clause */
/* firefox.c - the Firefox Profiler's processed format. The profiler upgrades older versions as it
 * loads them; in this one the threads share their tables and a counter says how it is to be shown.
 */
#include <inttypes.h>

#include "hpcview/export/costs.h"
#include "hpcview/export/export.h"
#include "hpcview/export/firefox_tables.h"
#include "hpcview/export/tracks.h"
#include "lib/base/progress.h"

#define PROCESSED_VERSION 63
#define GECKO_VERSION 33

enum marker_phase {
    PHASE_INSTANT,
    PHASE_INTERVAL,
    PHASE_START
};

struct writer {
    FILE *out;
    const struct database *db;
    struct paths paths;
    struct costs costs, allocations;
    bool has_allocations;
    struct track_ids ids;
    struct firefox_tables tables;
    VEC(struct db_slice) markers;
    uint32_t *first_thread_plus_one; /* by process, among those written */
    size_t thread_count;
    uint64_t origin_ns, last_ns;
};

static void write_milliseconds(FILE *out, uint64_t ns)
{
    stream_integer(out, ns / 1000000);
    if (ns %= 1000000)
        putc_unlocked('.', out);
    for (uint64_t digit = 100000; ns; ns %= digit, digit /= 10)
        putc_unlocked((int)('0' + ns / digit), out);
}

static uint64_t since_origin(const struct writer *writer, uint64_t time_ns)
{
    return time_ns > writer->origin_ns ? time_ns - writer->origin_ns : 0;
}

static void write_time(const struct writer *writer, uint64_t time_ns)
{
    write_milliseconds(writer->out, since_origin(writer, time_ns));
}

/* Leaves the table open. */
static void write_costs(struct writer *writer, const struct costs *costs)
{
    static const char *const weights[] = {
        [COST_NANOSECONDS] = "tracing-ms", [COST_BYTES] = "bytes", [COST_COUNT] = "samples"};
    FILE *out = writer->out;
    const struct cost *at = costs->list.at;
    size_t count = costs->list.count;
    fprintf(out, ",\"weightType\":\"%s\"", weights[costs->unit]);
    COLUMN(out, "stack", count, stream_integer(out, at[i].stack));
    COLUMN(out, "time", count, write_time(writer, at[i].time_ns));
    COLUMN(
        out, "weight", count,
        (costs->unit == COST_NANOSECONDS ? write_milliseconds : stream_integer)(out, at[i].amount));
    if (count && at[count - 1].time_ns > writer->last_ns)
        writer->last_ns = at[count - 1].time_ns;
}

static void write_samples(struct writer *writer)
{
    FILE *out = writer->out;
    const struct costs *costs = &writer->costs;
    BEGIN_TABLE(out, "samples", costs->list.count);
    write_costs(writer, costs);
    if (metric_is_named(writer->db, costs->metric, "cputime")) /* for the graph of activity */
        COLUMN(out, "threadCPUDelta", costs->list.count,
               stream_integer(out, i < costs->timed_count ? costs->list.at[i].amount / 1000 : 0));
    fputc('}', out);
}

static enum marker_phase phase_of(const struct db_slice *slice)
{
    return slice->duration_ns == SLICE_OPEN ? PHASE_START
           : slice->duration_ns             ? PHASE_INTERVAL
                                            : PHASE_INSTANT;
}

static void write_end_time(const struct writer *writer, const struct db_slice *slice)
{
    if (phase_of(slice) == PHASE_INTERVAL)
        write_time(writer, slice_end_ns(slice));
    else
        fputs_unlocked("null", writer->out);
}

static void write_markers(struct writer *writer, db_slices slices)
{
    FILE *out = writer->out;
    writer->markers.count = 0;
    for (size_t i = 0; i < slices.count; i++)
        if (selection_overlaps(writer->db, slices.at[i].start_ns, slice_end_ns(&slices.at[i])))
            vec_push(&writer->markers, slices.at[i]);
    const struct db_slice *at = writer->markers.at;
    size_t count = writer->markers.count;
    BEGIN_TABLE(out, "markers", count);
    COLUMN(out, "name", count, firefox_write_string(&writer->tables, at[i].name));
    COLUMN(out, "startTime", count, write_time(writer, at[i].start_ns));
    COLUMN(out, "endTime", count, write_end_time(writer, &at[i]));
    COLUMN(out, "phase", count, stream_integer(out, phase_of(&at[i])));
    COLUMN(out, "category", count, stream_integer(out, CATEGORY_INTERVAL));
    COLUMN(out, "data", count, fputs_unlocked("{\"type\":\"Interval\"}", out));
    fputc('}', out);
}

static json_t *pid_json(const struct writer *writer, uint32_t process)
{
    return json_sprintf("%" PRIu32, writer->ids.pids[process]);
}

static json_t *thread_json(const struct writer *writer, uint32_t thread)
{
    const struct database *db = writer->db;
    uint32_t process = db->threads.at[thread].process;
    double start = (double)since_origin(writer, db->processes.at[process].start_ns) / 1e6;
    return json_pack(
        "{ss ss ss sb so sI sf sn sf sn s[]}", "name", track_thread_name(db, thread).text,
        "processName", track_process_name(db, process).text, "processType", "default",
        "isMainThread", db->threads.at[thread].number == 0, "pid", pid_json(writer, process), "tid",
        (json_int_t)writer->ids.tids[thread], "processStartupTime", start, "processShutdownTime",
        "registerTime", start, "unregisterTime", "pausedRanges");
}

static int write_thread(struct writer *writer, uint32_t thread, struct error *err)
{
    FILE *out = writer->out;
    db_slices slices;
    if (database_slices(&slices, writer->db, thread, err) < 0 ||
        costs_read_timeline(&writer->costs, thread, err) < 0 ||
        (writer->has_allocations && costs_read_timeline(&writer->allocations, thread, err) < 0))
        return -1;
    fputs(writer->thread_count++ ? ",\n{" : "\n{", out);
    uint32_t *first = &writer->first_thread_plus_one[writer->db->threads.at[thread].process];
    *first = *first ?: writer->thread_count;
    stream_fields(out, thread_json(writer, thread));
    fputc(',', out);
    write_samples(writer);
    fputc(',', out);
    write_markers(writer, slices);
    if (writer->allocations.list.count) {
        fputc(',', out);
        BEGIN_TABLE(out, "nativeAllocations", writer->allocations.list.count);
        write_costs(writer, &writer->allocations);
        fputc('}', out);
    }
    fputc('}', out);
    return 0;
}

static json_t *counter_json(const struct writer *writer, const struct counter_track *track)
{
    bool is_heap = !strcmp(track->name, TRACK_HEAP);
    const char *label = is_heap ? "Live heap" : "Resident memory";
    json_t *display =
        json_pack("{ss ss ss sn si ss s[{ss ss s{ss} ss}]}", "graphType", "line-accumulated",
                  "unit", "bytes", "color", is_heap ? "orange" : "teal", "markerSchemaLocation",
                  "sortWeight", 20, "label", label, "tooltipRows", "type", "value", "source",
                  "accumulated", "format", "unit", "bytes", "label", label);
    return json_pack(
        "{ss ss ss so sI so}", "name", track->name, "category", "Memory", "description", label,
        "pid", pid_json(writer, track->process), "mainThreadIndex",
        (json_int_t)writer->first_thread_plus_one[track->process] - 1, "display", display);
}

/* The format has changes, which the profiler adds up and shows above their lowest sum. So the first
 * is nothing, at the time of the second. */
static void write_counter(struct writer *writer, const struct counter_track *track)
{
    FILE *out = writer->out;
    const struct counter_point *at = track->points.at;
    size_t count = track->points.count + 1;
    fputs("\n{", out);
    stream_fields(out, counter_json(writer, track));
    fputc(',', out);
    BEGIN_TABLE(out, "samples", count);
    COLUMN(out, "time", count, write_time(writer, at[i ? i - 1 : 0].time_ns));
    COLUMN(out, "count", count,
           fprintf(out, "%.0f", (i ? at[i - 1].value : 0) - (i > 1 ? at[i - 2].value : 0)));
    fputs("}}", out);
}

static void write_counters(struct writer *writer)
{
    struct counter_walk walk = counter_walk_begin(writer->db, TRACK_RESIDENT);
    size_t count = 0;
    fputs(",\"counters\":[", writer->out);
    for (const struct counter_track *track; (track = counter_walk_next(&walk));)
        if (writer->first_thread_plus_one[track->process]) {
            fputs(count++ ? "," : "", writer->out);
            write_counter(writer, track);
        }
    fputc(']', writer->out);
}

static json_t *meta_json(const struct writer *writer)
{
    const struct database *db = writer->db;
    double hz = db->metrics.at[writer->costs.metric].asked_hz, interval = hz > 0 ? 1000 / hz : 1;
    uint64_t start_ns = selection_start_ns(db), end_ns = selection_end_ns(db);
    json_t *meta = json_pack(
        "{si si ss ss si si sb sb sb sb sb s{ss ss ss} so s[{ss s[sss] s[] ss}]}", "version",
        GECKO_VERSION, "preprocessedProfileVersion", PROCESSED_VERSION, "product",
        export_title(writer->paths.profile).text, "importedFrom", PACKAGE_STRING, "processType", 0,
        "stackwalk", 1, "symbolicated", true, "symbolicationNotSupported", true,
        "usesOnlyOneStackType", true, "sourceCodeIsNotOnSearchfox", true, "keepProfileThreadOrder",
        true, "sampleUnits", "time", "ms", "eventDelay", "ms", "threadCPUDelta", "\xc2\xb5s",
        "categories", firefox_categories(), "markerSchema", "name", "Interval", "display",
        "marker-chart", "marker-table", "timeline-overview", "fields", "chartLabel",
        "{marker.name}");
    jsonify_set(meta, "interval", interval);
    jsonify_set(meta, "startTime", (double)writer->origin_ns / 1e6);
    jsonify_set(meta, "profilingStartTime", (double)since_origin(writer, start_ns) / 1e6);
    /* The profiler leaves out samples at the very end. */
    end_ns = writer->last_ns > end_ns ? writer->last_ns : end_ns;
    jsonify_set(meta, "profilingEndTime", (double)since_origin(writer, end_ns) / 1e6 + interval);
    return meta;
}

static int write_profile(struct writer *writer, struct error *err)
{
    const struct database *db = writer->db;
    fputs("{\"threads\":[", writer->out);
    progress_expect(db->threads.count);
    for (uint32_t thread = 0; thread < db->threads.count && !ferror(writer->out); thread++) {
        if (selection_has_thread(db, thread) && write_thread(writer, thread, err) < 0)
            return -1;
        progress_advance(1);
    }
    fputc(']', writer->out);
    write_counters(writer);
    firefox_write_tables(&writer->tables);
    fputs(",\n\"meta\":", writer->out);
    stream_value(writer->out, meta_json(writer));
    fputs("}\n", writer->out);
    return 0;
}

int export_firefox(FILE *out, const struct profile *profile, struct error *err)
{
    const struct database *db = profile->db;
    uint32_t allocated = metric_named(db, "allocated");
    struct writer writer = {
        .out = out,
        .db = db,
        .ids = track_ids_make(db),
        .first_thread_plus_one = alloc_zeroed(db->processes.count, sizeof(uint32_t)),
        .origin_ns = database_start_ns(db),
    };
    writer.tables = (struct firefox_tables){.out = out, .db = db, .paths = &writer.paths};
    paths_init(&writer.paths, profile, true);
    writer.has_allocations = allocated != DATABASE_NONE;
    if (writer.has_allocations) {
        paths_add_metric(&writer.paths, allocated);
        costs_init(&writer.allocations, &writer.paths, allocated);
    }
    costs_init(&writer.costs, &writer.paths, profile->metric);
    costs_warn_of_estimates(db);
    int rc = write_profile(&writer, err);
    free(writer.first_thread_plus_one);
    vec_free(&writer.markers);
    firefox_tables_free(&writer.tables);
    track_ids_free(&writer.ids);
    costs_free(&writer.allocations);
    costs_free(&writer.costs);
    paths_free(&writer.paths);
    return rc;
}
