/* SPDX-License-Identifier: BSD-3-Clause */
/* One finding for each cause of much waiting in MPI, and one for much transfer. */

#include <string.h>

#include "hpcview/findings/efficiency.h"
#include "hpcview/findings/findings.h"
#include "hpcview/label.h"
#include "hpcview/model/openmp.h"
#include "lib/base/intern.h"
#include "lib/database/tables.h"
#include "lib/measurement/openmp_format.h"

/* Of the run; and for each rank, so that the noise of a tiny run is no finding. */
#define LEAST_WAIT_SHARE 0.05
#define LEAST_JITTER_SHARE 0.1 /* where most ranks are late at times, as on any real machine */
#define LEAST_UNEXPLAINED_SHARE 0.15
#define LEAST_TRANSFER_SHARE 0.25
#define LEAST_SECONDS 0.02
#define MOST 0.8 /* of a cause's waiting: the ranks that make up this much are named */
#define NEARLY_ALL 0.95
#define INNER_FRAMES 2
#define NAME_WIDTH 60
#define PLACE_WIDTH 40

enum {
    CAUSE_WAITING,
    CAUSE_RANK,
    CAUSE_REASON,
    CAUSE_CONTEXT,
    CAUSE_SECONDS,
};

enum {
    CALL_COUNT = 3,
    CALL_BYTES,
    CALL_CONTEXT,
    CALL_SECONDS = 8,
    CALL_WAIT,
};

/* A rank that merely lost its CPU is no fault of the program's, so that reason is not here. */
static const struct wording {
    const char *reason, *kind, *link;
    bool is_code; /* or else the cause is an MPI call */
    double least_share;
} wordings[] = {
    {"work", "load-imbalance", "spent longer in", true, LEAST_WAIT_SHARE},
    {"turn", "serialisation", "waited for the others first, and only then ran", true,
     LEAST_WAIT_SHARE},
    {"communication", "late-by-communication", "spent longer moving data in", false,
     LEAST_WAIT_SHARE},
    {"asleep", "late-by-sleep", "slept or did I/O before", false, LEAST_WAIT_SHARE},
    {"unknown", "late", "lost time, too briefly for samples to show where, before", false,
     LEAST_UNEXPLAINED_SHARE},
};

struct weighted {
    int64_t key;
    double seconds;
};

typedef VEC(struct weighted) weights;

/* The rows of mpi_cause with one reason and one function or call. */
struct story {
    const struct wording *wording;
    double seconds;
    weights calls, ranks, causes;
};

static int compare_keys(const void *left, const void *right)
{
    const struct weighted *a = left, *b = right;
    return COMPARE(a->key, b->key) ?: COMPARE(a->seconds, b->seconds);
}

static int compare_heaviest_first(const void *left, const void *right)
{
    const struct weighted *a = left, *b = right;
    return COMPARE(b->seconds, a->seconds) ?: COMPARE(a->key, b->key);
}

/* Leaves one for each key, the heaviest first. */
static void sum_by_key(weights *list)
{
    vec_sort(list, compare_keys);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (kept && list->at[kept - 1].key == list->at[i].key)
            list->at[kept - 1].seconds += list->at[i].seconds;
        else
            list->at[kept++] = list->at[i];
    list->count = kept;
    vec_sort(list, compare_heaviest_first);
}

static struct label name_frame(const struct database *db, uint32_t frame)
{
    return label_name(context_name(db, frame), NAME_WIDTH);
}

/* "MPI_Allreduce at cg.c:88", or without lines "MPI_Allreduce in solve". */
static struct label name_call(const struct profile *profile, uint32_t frame)
{
    struct label name = name_frame(profile->db, frame);
    struct label site = label_call_site(profile->db, frame, PLACE_WIDTH);
    uint32_t caller = profile_caller(profile, frame);
    if (*site.text)
        return label_format("%s at %s", name.text, site.text);
    return caller == DATABASE_NONE
               ? name
               : label_format("%s from %s", name.text, name_frame(profile->db, caller).text);
}

static bool holds(const struct database *db, uint32_t outer, uint32_t context)
{
    return outer <= context && context < db->contexts.at[outer].end;
}

/* "solve > exp (e_exp.c:41)". The innermost function may be a mere helper, so its callers are named
 * too, back to where the late rank's path leaves that of the waiting call. */
static struct label name_code(const struct profile *profile, uint32_t cause, uint32_t call)
{
    const struct database *db = profile->db;
    uint32_t frame = profile->frame[cause], left_out = 0;
    bool has_line = context_scope(db, cause)->line;
    struct label path = label_format("%s (%s)", name_frame(db, frame).text,
                                     label_place(db, has_line ? cause : frame, PLACE_WIDTH).text);
    for (int depth = 1;; depth++) {
        uint32_t outer = profile_caller(profile, frame);
        if (outer == DATABASE_NONE || holds(db, outer, call) || context_is_plain_root(db, outer))
            break;
        frame = outer;
        if (depth < INNER_FRAMES)
            path = label_format("%s > %s", name_frame(db, frame).text, path.text);
        else
            left_out++;
    }
    return left_out ? label_format("%s > %s%s", name_frame(db, frame).text,
                                   left_out > 1 ? "... > " : "", path.text)
                    : path;
}

static void keep_main_ranks(struct story *story)
{
    sum_by_key(&story->ranks);
    size_t count = 0;
    double sum = 0;
    while (count < story->ranks.count &&
           (sum < MOST * story->seconds ||
            story->ranks.at[count].seconds >= story->ranks.at[0].seconds / 2))
        sum += story->ranks.at[count++].seconds;
    story->ranks.count = count;
    vec_sort(&story->ranks, compare_keys);
}

static struct label name_late_ranks(const struct story *story)
{
    size_t count = story->ranks.count;
    int32_t *numbers = alloc_zeroed(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (int32_t)story->ranks.at[i].key;
    struct label label = label_ranks(numbers, count, PLACE_WIDTH);
    free(numbers);
    return label;
}

/* The thread that calls MPI also sleeps at its own team's barriers. */
static const char *link_of(const struct database *db, const struct wording *wording)
{
    bool may_await_team =
        strcmp(wording->reason, "asleep") == 0 && openmp_costs(db, METRIC_OMP_IDLE);
    return may_await_team ? "waited for OpenMP threads, slept or did I/O before" : wording->link;
}

static void tell(findings *list, const struct profile *profile, struct story *story, double whole)
{
    sum_by_key(&story->calls);
    sum_by_key(&story->causes);
    uint32_t call = (uint32_t)story->calls.at[0].key, cause = (uint32_t)story->causes.at[0].key;
    double in_call = story->calls.at[0].seconds / story->seconds;
    struct finding *finding =
        findings_add(list, story->wording->kind, story->seconds,
                     "%s of the run is waiting%s in %s, for %s, which %s %s.",
                     label_percent(story->seconds, whole).text,
                     in_call >= NEARLY_ALL ? "" : ", the most", name_call(profile, call).text,
                     name_late_ranks(story).text, link_of(profile->db, story->wording),
                     (story->wording->is_code ? name_code(profile, cause, call)
                                              : name_call(profile, profile->frame[cause]))
                         .text);
    finding->metric = metric_named(profile->db, "mpi_wait");
    finding->context = call;
    finding->cause = cause;
}

static const struct wording *find_wording(const struct database *db, union db_cell reason)
{
    for (size_t i = 0; reason.integer != CELL_NULL && i < COUNT_OF(wordings); i++)
        if (strcmp(database_text(db, (uint32_t)reason.integer), wordings[i].reason) == 0)
            return &wordings[i];
    return NULL;
}

static bool is_much(const struct efficiency *run, double seconds, double least_share)
{
    double per_rank = seconds / (double)run->ranks;
    return per_rank >= least_share * run->seconds && per_rank >= LEAST_SECONDS;
}

static void find_waiting(findings *list, const struct profile *profile,
                         const struct efficiency *run)
{
    struct table_rows rows = database_table(profile->db, TABLE_MPI_CAUSE);
    INTERNED(uint64_t) keys = {0};
    struct story *stories = alloc_zeroed(rows.count, sizeof *stories);
    for (size_t i = 0; i < rows.count; i++) {
        const struct wording *wording =
            find_wording(profile->db, table_cell(rows, i, CAUSE_REASON));
        int64_t waiting = table_cell(rows, i, CAUSE_WAITING).integer;
        int64_t cause = table_cell(rows, i, CAUSE_CONTEXT).integer;
        double seconds = table_cell(rows, i, CAUSE_SECONDS).real;
        if (!wording || waiting == CELL_NULL || cause == CELL_NULL)
            continue;
        uint32_t frame = profile->frame[cause];
        uint64_t place = wording->is_code ? profile_source(profile, frame) : frame;
        struct story *story = &stories[intern(&keys, place << 8 | (uint64_t)(wording - wordings))];
        story->wording = wording;
        story->seconds += seconds;
        vec_push(&story->calls, (struct weighted){profile->frame[waiting], seconds});
        vec_push(&story->ranks,
                 (struct weighted){table_cell(rows, i, CAUSE_RANK).integer, seconds});
        vec_push(&story->causes, (struct weighted){cause, seconds});
    }
    for (struct story *story = stories; story < stories + keys.count; story++) {
        keep_main_ranks(story);
        bool is_spread = story->ranks.count > run->ranks / 2;
        if (is_much(run, story->seconds, story->wording->least_share) &&
            (!is_spread || is_much(run, story->seconds, LEAST_JITTER_SHARE)))
            tell(list, profile, story, run->seconds * (double)run->ranks);
        vec_free(&story->calls);
        vec_free(&story->ranks);
        vec_free(&story->causes);
    }
    free(stories);
    intern_free(&keys);
}

static void tell_transfer(findings *list, const struct profile *profile,
                          const struct efficiency *run, struct weighted most)
{
    struct table_rows rows = database_table(profile->db, TABLE_MPI_CALL);
    double count = 0, bytes = 0, whole = run->seconds * (double)run->ranks;
    for (size_t i = 0; i < rows.count; i++)
        if (table_cell(rows, i, CALL_CONTEXT).integer == most.key) {
            count += (double)table_cell(rows, i, CALL_COUNT).integer;
            bytes += (double)table_cell(rows, i, CALL_BYTES).integer;
        }
    double seconds = run->transfer * whole;
    struct label size = label_format(" of %s on average",
                                     label_count(count ? bytes / count : 0, "byte", "bytes").text);
    findings_add(
        list, "communication", seconds,
        "%s of the run is communication, with no rank late. The most is in %s: %s, in %s%s.",
        label_percent(seconds, whole).text, name_call(profile, (uint32_t)most.key).text,
        label_percent(most.seconds, whole).text, label_count(count, "call", "calls").text,
        bytes ? size.text : "")
        ->context = (uint32_t)most.key;
}

static void find_transfer(findings *list, const struct profile *profile,
                          const struct efficiency *run)
{
    double seconds = run->transfer * run->seconds * (double)run->ranks;
    if (!run->is_complete || efficiency_lacks_cpus(run) ||
        !is_much(run, seconds, LEAST_TRANSFER_SHARE))
        return;
    struct table_rows rows = database_table(profile->db, TABLE_MPI_CALL);
    weights calls = {0};
    for (size_t i = 0; i < rows.count; i++) {
        int64_t call = table_cell(rows, i, CALL_CONTEXT).integer;
        if (call != CELL_NULL &&
            !scope_starts_or_ends_mpi(profile->db, context_scope(profile->db, (uint32_t)call)))
            vec_push(&calls, (struct weighted){call, table_cell(rows, i, CALL_SECONDS).real -
                                                         table_cell(rows, i, CALL_WAIT).real});
    }
    sum_by_key(&calls);
    if (calls.count)
        tell_transfer(list, profile, run, calls.at[0]);
    vec_free(&calls);
}

void find_mpi_faults(findings *list, const struct profile *profile)
{
    struct efficiency run;
    if (!efficiency_find(&run, profile->db) || run.ranks < 2)
        return;
    find_waiting(list, profile, &run);
    find_transfer(list, profile, &run);
}
