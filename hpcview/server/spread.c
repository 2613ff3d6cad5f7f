/* SPDX-License-Identifier: BSD-3-Clause */
/* spread.c - a piece of the program across ranks or threads, and the hot functions likewise. */
#include <math.h>

#include "hpcview/model/distribution.h"
#include "hpcview/model/health.h"
#include "hpcview/server/pieces.h"
#include "hpcview/server/sight.h"

enum {
    MAX_OUTLIERS = 50, /* that are named, at each end */
    MAX_FUNCTIONS = 16
};

static void release_holders(void *holders)
{
    holders_free(holders);
    free(holders);
}

static void release_distribution(void *distribution)
{
    distribution_free(distribution);
    free(distribution);
}

/* Threads are judged in the first metric, as one that never waited is not idle. */
static const struct holders *request_holders(struct request *request, struct error *err)
{
    static const char *const kinds[] = {"ranks", "threads", "all", NULL};
    const struct database *db = request->session->db;
    struct selection_request selection = request_selection(request);
    int kind = HOLDERS_RANKS;
    uint32_t metric;
    if (request_choice(request, "over", kinds, &kind, err) < 0 ||
        profile_find_metric(db, request_text(request, "metric") ?: request->session->metric,
                            &metric, err) < 0)
        return NULL;
    struct subject *subject = session_subject(
        request->session, database_text(db, db->metrics.at[0].name), &selection, err);
    if (!subject)
        return NULL;
    struct label key = label_format("holders %d %u", kind, metric);
    struct holders *holders = subject_recall(subject, key.text);
    if (!holders) {
        holders_find(holders = alloc_zeroed(1, sizeof *holders), &subject->profile, metric, kind);
        subject_remember(subject, key.text, holders, release_holders);
    }
    return holders;
}

static int request_piece(struct piece *out, const struct request *request, struct error *err)
{
    static const char *const kinds[] = {"work", "all", "context", "everywhere", NULL};
    size_t contexts = request->session->db->contexts.count;
    int kind = PIECE_WORK;
    *out = (struct piece){.context = DATABASE_NONE, .is_self = request_text(request, "self")};
    if (request_choice(request, "piece", kinds, &kind, err) < 0 ||
        request_index(request, "context", contexts, &out->context, err) < 0)
        return -1;
    out->kind = kind;
    if (kind == PIECE_WORK || kind == PIECE_ALL)
        *out = (struct piece){kind, DATABASE_NONE, false};
    else if (out->context == DATABASE_NONE)
        return error_set(err, "piece=%s needs a context", kinds[kind]);
    return 0;
}

static const struct distribution *distribution_of(struct subject *subject,
                                                  const struct holders *holders, struct piece piece)
{
    struct label key = label_format("distribution %d %d %u %d", holders->kind, piece.kind,
                                    piece.context, piece.is_self);
    struct distribution *all = subject_recall(subject, key.text);
    if (!all) {
        distribution_make(all = alloc_zeroed(1, sizeof *all), &subject->profile, holders, piece);
        subject_remember(subject, key.text, all, release_distribution);
    }
    return all;
}

static json_t *holding_json(const struct database *db, const struct holders *holders,
                            struct holding holding)
{
    json_t *json = holders->kind == HOLDERS_RANKS ? process_json(db, holding.holder)
                                                  : thread_json(db, holding.holder);
    json_object_set_new(json, "cost", jsonify_number(holding.cost));
    return json;
}

static json_t *spread_json(const struct database *db, const struct holders *holders,
                           struct spread spread)
{
    if (!spread.count)
        return json_null();
    return json_pack(
        "{so so so}", "mean", jsonify_number(spread.sum / (double)spread.count), "least",
        holding_json(db, holders, (struct holding){spread.least_at, spread.least}), "most",
        holding_json(db, holders, (struct holding){spread.most_at, spread.most}));
}

/* `bound` is the cost of the least extreme. */
static json_t *outliers_json(const struct database *db, const struct holders *holders,
                             const struct distribution *all, bool are_high)
{
    size_t count = are_high ? all->high_count : all->low_count;
    json_t *named = json_array();
    double bound = NAN;
    for (size_t i = 0; i < count; i++) {
        struct holding holding = all->by_cost[are_high ? i : all->count - 1 - i];
        bound = holding.cost;
        if (i < MAX_OUTLIERS)
            json_array_append_new(named, holding_json(db, holders, holding));
    }
    return json_pack("{sI so so}", "count", (json_int_t)count, "named", named, "bound",
                     jsonify_number(bound));
}

static json_t *histogram_json(const struct distribution *all)
{
    struct histogram histogram = distribution_histogram(all);
    json_t *counts = json_array();
    for (size_t i = 0; i < histogram.count; i++)
        json_array_append_new(counts, json_integer((json_int_t)histogram.holders[i]));
    return json_pack("{so so so}", "start", jsonify_number(histogram.start), "step",
                     jsonify_number(histogram.step), "counts", counts);
}

static json_t *columns_json(const struct database *db, const struct holders *holders,
                            const struct holding *holdings, struct window window)
{
    struct spread *columns = alloc_zeroed(window.parts, sizeof *columns);
    distribution_columns(columns, window.parts, holdings + window.first, window.count);
    json_t *list = json_array();
    for (size_t i = 0; i < window.parts; i++)
        json_array_append_new(list, spread_json(db, holders, columns[i]));
    free(columns);
    return list;
}

/* Each holder's name and cost, for a file. */
static json_t *table_json(const struct database *db, const struct holders *holders,
                          const struct holding *holdings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < holders->list.count; i++)
        json_array_append_new(list, holding_json(db, holders, holdings[i]));
    return list;
}

int endpoint_spread(struct request *request, struct error *err)
{
    const struct holders *holders = request_holders(request, err);
    struct subject *subject = holders ? request_subject(request, err) : NULL;
    struct piece piece;
    struct window window;
    if (!subject || request_piece(&piece, request, err) < 0 ||
        request_window(&window, request, holders->list.count, "columns", err) < 0)
        return -1;
    const struct database *db = subject->profile.db;
    const struct distribution *all = distribution_of(subject, holders, piece);
    const struct holding *holdings =
        request_text(request, "sorted") ? all->by_cost : all->by_number;
    if (request_text(request, "table"))
        return reply_json(request, table_json(db, holders, holdings));
    json_t *json =
        json_pack("{so sI sI so so so so so}", "code", code_json(&subject->profile, piece.context),
                  "holders", (json_int_t)all->count, "leftOut", (json_int_t)holders->left_out,
                  "all", spread_json(db, holders, all->spread), "median",
                  jsonify_number(all->median), "high", outliers_json(db, holders, all, true), "low",
                  outliers_json(db, holders, all, false), "histogram", histogram_json(all));
    json_object_update_new(json, json_pack("{sI sI so sb}", "first", (json_int_t)window.first,
                                           "count", (json_int_t)window.count, "columns",
                                           columns_json(db, holders, holdings, window), "hasValues",
                                           !health_has_sums_only(db, subject->profile.metric)));
    return reply_json(request, json);
}

static json_t *functions_json(const struct profile *profile, const struct holders *holders)
{
    hot_spots functions = profile_functions(profile);
    size_t count = 0;
    while (count < MAX_FUNCTIONS && count < functions.count && functions.at[count].cost.self)
        count++;
    struct spread spreads[MAX_FUNCTIONS];
    distribution_of_functions(spreads, profile, holders, functions.at, count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        if (spreads[i].sum)
            json_array_append_new(
                list, json_pack("{so so}", "code", code_json(profile, functions.at[i].context),
                                "spread", spread_json(profile->db, holders, spreads[i])));
    vec_free(&functions);
    return list;
}

int endpoint_spread_functions(struct request *request, struct error *err)
{
    const struct holders *holders = request_holders(request, err);
    struct subject *subject = holders ? request_subject(request, err) : NULL;
    if (!subject)
        return -1;
    struct label key = label_format("spread of functions %d", holders->kind);
    json_t *list = subject_recall(subject, key.text);
    if (!list)
        subject_remember(subject, key.text, list = functions_json(&subject->profile, holders),
                         release_json);
    return reply_json(request, json_incref(list));
}
