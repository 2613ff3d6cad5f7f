/* SPDX-License-Identifier: BSD-3-Clause */
/* timeline.c - the timeline's pixels in sight, one lane's intervals and calls, and the stack at a
 * moment. The page sends no selection of time, as it draws that over the whole run. */
#include "hpcview/model/calls.h"
#include "hpcview/model/picture.h"
#include "hpcview/server/pieces.h"
#include "hpcview/server/sight.h"

enum {
    MEMORY_COLUMNS = 240
};

/* What lasts while the user zooms and pans. */
struct board {
    thread_list lanes;
    interval_names names;  /* found when first needed, as that reads every thread */
    uint32_t metric;       /* the one that is drawn, as the chosen one may have no samples */
    uint32_t first_marked; /* the first thread with intervals, or DATABASE_NONE */
    bool is_thinned;
};

static void release_board(void *value)
{
    struct board *board = value;
    vec_free(&board->lanes);
    intern_free(&board->names);
    free(board);
}

static void release_shading(void *shading)
{
    shading_free(shading);
    free(shading);
}

static int board_fill(struct board *board, const struct profile *profile, bool with_helpers,
                      struct error *err)
{
    const struct database *db = profile->db;
    board->lanes = lanes_find(db, with_helpers);
    board->first_marked = DATABASE_NONE;
    for (size_t lane = board->lanes.count; lane--;) {
        const struct db_timeline *timeline = &db->timelines.at[board->lanes.at[lane]];
        board->is_thinned |= timeline->is_thinned;
        if (timeline->extents[TIMELINE_SLICES].count)
            board->first_marked = board->lanes.at[lane];
    }
    return lanes_choose_metric(&board->metric, db, &board->lanes, profile->metric, err);
}

/* Also gives the subject in the metric that is drawn. */
static struct board *request_board(struct subject **drawn, struct request *request,
                                   struct error *err)
{
    struct subject *subject = request_subject(request, err);
    if (!subject)
        return NULL;
    bool with_helpers = request_text(request, "helpers");
    const char *key = with_helpers ? "board with helpers" : "board";
    struct board *board = subject_recall(subject, key);
    if (!board) {
        board = alloc_zeroed(1, sizeof *board);
        if (board_fill(board, &subject->profile, with_helpers, err) < 0) {
            release_board(board);
            return NULL;
        }
        subject_remember(subject, key, board, release_board);
    }
    const struct database *db = request->session->db;
    struct selection_request selection = request_selection(request);
    *drawn = session_subject(
        request->session, database_text(db, db->metrics.at[board->metric].name), &selection, err);
    return *drawn ? board : NULL;
}

static const struct shading *shading_of(struct subject *subject, uint32_t depth, bool marks_waiting)
{
    struct label key = label_format("shading %u %d", depth, marks_waiting);
    struct shading *shading = subject_recall(subject, key.text);
    if (!shading) {
        shading = alloc_zeroed(1, sizeof *shading);
        shading_init(shading, &subject->profile, depth, marks_waiting);
        subject_remember(subject, key.text, shading, release_shading);
    }
    return shading;
}

static json_t *legend_json(const struct picture *picture, const struct picture_request *asked)
{
    json_t *list = json_array();
    for (size_t i = 0; i < picture->legend.count; i++) {
        const struct legend_entry *entry = &picture->legend.at[i];
        const struct shade *shade =
            asked->shading ? &asked->shading->shades.at[entry->shade] : NULL;
        json_t *json =
            shade
                ? code_json(asked->shading->profile, shade->context)
                : json_pack("{so}", "name",
                            jsonify_text(database_text(asked->db, asked->names->at[entry->shade])));
        json_object_update_new(json, json_pack("{sI sI sb}", "shade", (json_int_t)entry->shade,
                                               "pixels", (json_int_t)entry->pixels, "isWaiting",
                                               shade && shade->is_waiting));
        if (shade)
            json_object_set_new(json, "wholeName",
                                jsonify_text(context_name(asked->db, shade->context)));
        json_array_append_new(list, json);
    }
    return list;
}

static json_t *counts_json(const uint32_t *counts, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(counts[i]));
    return list;
}

static int add_picture(json_t *json, const struct picture_request *asked, struct error *err)
{
    struct picture picture;
    int rc = picture_paint(&picture, asked, err);
    json_t *rows = json_array();
    for (size_t row = 0; row < asked->rows; row++)
        json_array_append_new(rows, thread_json(asked->db, asked->threads[row]));
    json_object_update_new(
        json, json_pack("{so so so so so}", "rows", rows, "pixels",
                        json_string_nocheck(picture.pixels), "legend", legend_json(&picture, asked),
                        "painted", counts_json(picture.painted, asked->axis.columns), "waiting",
                        counts_json(picture.waiting, asked->axis.columns)));
    picture_free(&picture);
    return rc;
}

static json_t *slice_json(const struct database *db, const struct db_slice *slice,
                          uint64_t origin_ns)
{
    return json_pack("{so so so sI}", "name", jsonify_text(database_text(db, slice->name)), "start",
                     seconds_json(slice->start_ns, origin_ns), "end",
                     slice->duration_ns < 0 ? json_null()
                                            : seconds_json(slice_end_ns(slice), origin_ns),
                     "depth", (json_int_t)slice->depth);
}

static int add_intervals(json_t *json, const struct database *db, uint32_t thread,
                         struct time_axis axis, struct error *err)
{
    db_slices slices;
    if (thread == DATABASE_NONE)
        return 0;
    if (database_slices(&slices, db, thread, err) < 0)
        return -1;
    slice_list visible = lanes_visible_slices(slices, axis);
    uint64_t origin_ns = database_start_ns(db);
    json_t *list = json_array();
    for (size_t i = 0; i < visible.count; i++)
        json_array_append_new(list, slice_json(db, &slices.at[visible.at[i]], origin_ns));
    vec_free(&visible);
    json_object_set_new(json, "intervals",
                        json_pack("{so so}", "lane", thread_json(db, thread), "slices", list));
    return 0;
}

static json_t *bar_json(const struct database *db, const struct call_bar *bar)
{
    const char *name = database_text(db, context_scope(db, bar->frame)->name);
    return json_pack("[I I I o o]", (json_int_t)bar->level, (json_int_t)bar->start,
                     (json_int_t)bar->end, reply_index(bar->shade),
                     jsonify_text(label_name(name, LABEL_MAX_WIDTH).text));
}

/* Of the pinned lane, else the first in sight. */
static int add_calls(json_t *json, const struct picture_request *asked, uint32_t pinned,
                     struct error *err)
{
    if (!asked->shading || !asked->rows)
        return 0;
    uint32_t thread = pinned == DATABASE_NONE ? asked->threads[0] : pinned;
    struct calls calls;
    int rc = calls_find(&calls, asked->shading, thread, asked->axis, err);
    json_t *bars = json_array();
    for (size_t i = 0; i < calls.bars.count; i++)
        json_array_append_new(bars, bar_json(asked->db, &calls.bars.at[i]));
    json_object_set_new(json, "calls",
                        json_pack("{so sI so so}", "lane", thread_json(asked->db, thread), "levels",
                                  (json_int_t)calls.levels, "heights",
                                  counts_json(calls.heights, asked->axis.columns), "bars", bars));
    calls_free(&calls);
    return rc;
}

static json_t *frame_json(const struct board *board, const struct profile *profile,
                          struct window window, const struct picture_request *asked)
{
    const struct shading *shading = asked->shading;
    uint64_t origin_ns = database_start_ns(profile->db);
    return json_pack("{sI sI sI so so sI sI so sb}", "lanes", (json_int_t)board->lanes.count,
                     "first", (json_int_t)window.first, "count", (json_int_t)window.count, "start",
                     seconds_json(asked->axis.start_ns, origin_ns), "end",
                     seconds_json(asked->axis.end_ns, origin_ns), "depth",
                     (json_int_t)(shading ? shading->depth : asked->depth), "deepest",
                     (json_int_t)(shading ? shading->deepest : LANES_MAX_NESTING), "metric",
                     jsonify_text(label_metric(profile).text), "isThinned", board->is_thinned);
}

int endpoint_timeline(struct request *request, struct error *err)
{
    struct subject *subject;
    struct board *board = request_board(&subject, request, err);
    if (!board)
        return -1;
    const struct database *db = subject->profile.db;
    struct picture_request asked = {.db = db, .names = &board->names};
    struct window window;
    uint32_t pinned = DATABASE_NONE;
    if (request_axis(&asked.axis, request, err) < 0 ||
        request_window(&window, request, board->lanes.count, "rows", err) < 0 ||
        request_index(request, "depth", UINT32_MAX, &asked.depth, err) < 0 ||
        request_index(request, "lane", db->threads.count, &pinned, err) < 0)
        return -1;
    bool paints_intervals = request_text(request, "intervals");
    if (paints_intervals && !board->names.count && lanes_name_intervals(&board->names, db, err) < 0)
        return -1;
    if (paints_intervals)
        asked.depth = asked.depth ?: LANES_MAX_NESTING;
    else
        asked.shading = shading_of(subject, asked.depth, !request_text(request, "plain"));
    bool pinned_is_marked =
        pinned < db->timelines.count && db->timelines.at[pinned].extents[TIMELINE_SLICES].count;

    uint32_t *threads =
        lanes_of_rows(board->lanes.at + window.first, window.count, window.parts, pinned);
    asked.threads = threads;
    asked.rows = window.parts;
    json_t *json = frame_json(board, &subject->profile, window, &asked);
    struct time_axis coarse = {asked.axis.start_ns, asked.axis.end_ns, MEMORY_COLUMNS};
    json_object_set_new(json, "resident", levels_json(db, LEVEL_RESIDENT, coarse));
    uint32_t marked = pinned_is_marked ? pinned : board->first_marked;
    int rc = add_picture(json, &asked, err) ?: add_calls(json, &asked, pinned, err);
    if (rc == 0)
        rc = add_intervals(json, db, marked, asked.axis, err)
                 ?: reply_json(request, json_incref(json));
    json_decref(json);
    free(threads);
    return rc;
}

int endpoint_moment(struct request *request, struct error *err)
{
    struct subject *subject;
    if (!request_board(&subject, request, err))
        return -1;
    const struct database *db = subject->profile.db;
    uint64_t origin_ns = database_start_ns(db), time_ns = origin_ns;
    uint32_t thread = DATABASE_NONE;
    if (request_index(request, "lane", db->threads.count, &thread, err) < 0 ||
        request_time(&time_ns, request, "time", err) < 0)
        return -1;
    if (thread == DATABASE_NONE)
        return error_set(err, "give a thread's id as lane");
    uint32_t line;
    db_slices slices;
    if (lanes_line_at(&line, &subject->profile, thread, time_ns, err) < 0 ||
        database_slices(&slices, db, thread, err) < 0)
        return -1;
    json_t *intervals = json_array();
    for (uint32_t at = lanes_slice_at(slices, time_ns); at != DATABASE_NONE;
         at = slices.at[at].parent)
        json_array_insert_new(intervals, 0, slice_json(db, &slices.at[at], origin_ns));
    return reply_json(request, json_pack("{so so so so so}", "lane", thread_json(db, thread),
                                         "time", seconds_json(time_ns, origin_ns), "stack",
                                         stack_json(&subject->profile, line), "context",
                                         reply_index(line), "intervals", intervals));
}
