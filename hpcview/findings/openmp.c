/* SPDX-License-Identifier: BSD-3-Clause */
/* Threads that idle during serial code, wait for stragglers, or queue for a lock. */
#include <math.h>
#include <string.h>

#include "hpcview/findings/findings.h"
#include "hpcview/label.h"
#include "hpcview/model/openmp.h"
#include "lib/measurement/measurement.h"
#include "lib/measurement/openmp_format.h"

/* Of the threads' time; and in all, so that the noise of a tiny run is no finding. */
#define LEAST_SHARE 0.05
#define LEAST_SECONDS 0.05
#define NOISE_SHARE 0.1 /* that the machine alone may make threads wait */
#define LEAST_UNEVEN_WORK 0.1
#define NAME_WIDTH 40
#define PLACE_WIDTH 40

struct inquiry {
    findings *list;
    const struct profile *profile;
    const struct database *db;
    struct team_times times;
    bool *waiting; /* by context */
};

/* The contexts of one place in the source. */
struct site {
    uint32_t source, line;
    uint32_t context; /* the heaviest */
    double seconds;
};

typedef VEC(struct site) site_list;

/* Whether threads that lost their CPU could explain a wait, with the machine's other noise. */
static bool may_be_noise(const struct inquiry *inquiry, double seconds)
{
    const struct team_times *times = &inquiry->times;
    return seconds < times->queued_seconds * (times->threads - 1) + NOISE_SHARE * times->seconds;
}

static bool matters(const struct inquiry *inquiry, double seconds)
{
    return seconds >= LEAST_SECONDS && seconds >= LEAST_SHARE * inquiry->times.seconds;
}

static const char *name_of(const struct database *db, uint32_t context)
{
    return database_text(db, context_scope(db, context)->name);
}

static void add_site(site_list *sites, struct site site, const double *costs)
{
    for (struct site *known = sites->at; known < sites->at + sites->count; known++)
        if (known->source == site.source && known->line == site.line) {
            known->seconds += site.seconds;
            if (costs[site.context] > costs[known->context])
                known->context = site.context;
            return;
        }
    vec_push(sites, site);
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    return COMPARE(b->seconds, a->seconds) ?: COMPARE(a->context, b->context);
}

/* Among the contexts from `first` to `end` and not inside one another. */
static uint32_t heaviest(const struct database *db, const double *costs, uint32_t first,
                         uint32_t end)
{
    uint32_t best = DATABASE_NONE;
    for (uint32_t at = first; at < end; at = db->contexts.at[at].end)
        if (costs[at] > 0 && (best == DATABASE_NONE || costs[at] > costs[best]))
            best = at;
    return best;
}

static bool is_own_code(const struct database *db, uint32_t context)
{
    const struct db_scope *scope = context_scope(db, context);
    return scope->module && !measurement_is_system_file(database_text(db, scope->module));
}

/* Follows the cost down from a context while most of it goes one way, and not into a library. */
static uint32_t find_cause(const struct database *db, const double *costs, uint32_t context)
{
    for (;;) {
        uint32_t next = heaviest(db, costs, context + 1, db->contexts.at[context].end);
        if (next == DATABASE_NONE || (is_own_code(db, context) && !is_own_code(db, next)))
            return context;
        if (context_is_frame(db, next) && costs[next] < costs[context] / 3)
            return context;
        context = next;
    }
}

/* One worth naming, which main is not: everything is in it. */
static bool has_caller(const struct profile *profile, uint32_t frame, uint32_t top)
{
    uint32_t caller = profile_caller(profile, frame);
    return caller != DATABASE_NONE && caller >= top && context_scope(profile->db, caller)->module &&
           strcmp(name_of(profile->db, caller), "main") != 0;
}

/* "solve > ... > sweep at heat.c:41": of the frames from `top` to a cause, the outermost, the
 * innermost, and the function that the innermost was inlined into. */
static struct label name_cause(const struct profile *profile, uint32_t top, uint32_t cause)
{
    const struct database *db = profile->db;
    uint32_t frame = profile->frame[cause];
    struct label text = label_name(name_of(db, frame), NAME_WIDTH);
    bool has_function = context_scope(db, frame)->kind == CONTEXT_FUNCTION, skipped = false;
    while (has_caller(profile, frame, top)) {
        frame = profile_caller(profile, frame);
        bool is_host = !has_function && context_scope(db, frame)->kind == CONTEXT_FUNCTION;
        bool is_named = is_host || !has_caller(profile, frame, top);
        if (is_named)
            text = label_format("%s > %s%s", label_name(name_of(db, frame), NAME_WIDTH).text,
                                skipped ? "... > " : "", text.text);
        has_function |= is_host;
        skipped = !is_named;
    }
    struct label place = label_place(db, cause, PLACE_WIDTH);
    return *place.text ? label_format("%s at %s", text.text, place.text) : text;
}

/* "heat.c:57", or without lines the function. */
static struct label name_wait(const struct profile *profile, uint32_t wait)
{
    struct label site = label_call_site(profile->db, wait, PLACE_WIDTH);
    uint32_t caller = profile_caller(profile, wait);
    if (*site.text || caller == DATABASE_NONE)
        return label_format("at %s", site.text);
    return label_format("in %s", label_name(name_of(profile->db, caller), NAME_WIDTH).text);
}

static struct label name_loss(const struct inquiry *inquiry, double seconds)
{
    if (!inquiry->times.teams)
        return label_format("%s of threads' time", label_seconds(seconds).text);
    return label_format(
        "%s of the threads' time (%s)",
        label_percent(fmin(seconds, inquiry->times.seconds), inquiry->times.seconds).text,
        label_seconds(seconds).text);
}

static void give_evidence(struct finding *finding, const struct database *db, const char *metric,
                          uint32_t context, uint32_t cause)
{
    finding->metric = metric ? metric_named(db, metric) : 0;
    finding->context = context;
    finding->cause = cause;
}

/* The largest pieces of the program that hold no region, with their costs, the heaviest first. */
static site_list find_stretches(const struct inquiry *inquiry, const double *costs,
                                const double *idle)
{
    const struct database *db = inquiry->db;
    site_list sites = {0};
    for (uint32_t at = 0; at < db->contexts.count; at++) {
        if (costs[at] > 0 && (idle[at] > 0 || context_is_plain_root(db, at)))
            continue;
        if (costs[at] > 0)
            add_site(&sites, (struct site){profile_source(inquiry->profile, at), 0, at, costs[at]},
                     costs);
        at = db->contexts.at[at].end - 1;
    }
    vec_sort(&sites, compare_sites);
    return sites;
}

static void add_serial(const struct inquiry *inquiry, const double *costs, const double *idle,
                       double seconds, const char *when)
{
    const struct database *db = inquiry->db;
    site_list sites = find_stretches(inquiry, costs, idle);
    uint32_t top = sites.count ? sites.at[0].context : DATABASE_NONE;
    if (sites.count && context_scope(db, top)->module) {
        uint32_t cause = find_cause(db, costs, top);
        give_evidence(findings_add(inquiry->list, "serial-code", seconds,
                                   "%s is lost to serial code%s, %s of it in %s. Run that in "
                                   "parallel, or shorten it.",
                                   name_loss(inquiry, seconds).text, when,
                                   label_percent(fmin(sites.at[0].seconds, seconds), seconds).text,
                                   name_cause(inquiry->profile, top, cause).text),
                      db, *when ? NULL : METRIC_OMP_BLAME, top, cause);
    } else if (sites.count && !may_be_noise(inquiry, seconds)) {
        findings_add(inquiry->list, "serial-code", seconds,
                     "%s is lost while the one busy thread sleeps or does I/O. Measure with "
                     "-e REALTIME to see where.",
                     name_loss(inquiry, seconds).text);
    }
    vec_free(&sites);
}

/* Before the first region there are no workers to take blame from, so this goes by the time of
 * lines that never ran beside one. MPI's own start-up is no fault of the program's. */
static void find_serial_start(const struct inquiry *inquiry, const double *idle)
{
    const struct database *db = inquiry->db;
    const double *blame = openmp_costs(db, METRIC_OMP_BLAME);
    double scale = profile_seconds_per_unit(inquiry->profile) * (inquiry->times.threads - 1);
    double *costs = alloc_zeroed(db->contexts.count, sizeof *costs), sum = 0;
    for (uint32_t at = 0; blame && at < db->contexts.count; at++) {
        const struct db_scope *scope = context_scope(db, at);
        bool is_other_root = db->contexts.at[at].parent == DATABASE_NONE &&
                             strcmp(name_of(db, at), "<program root>") != 0;
        if (is_other_root || inquiry->waiting[at] || scope_is_mpi(db, scope) ||
            name_is_openmp_body(name_of(db, at)))
            at = db->contexts.at[at].end - 1;
        else if (scope->kind == CONTEXT_LINE && blame[at] == 0)
            sum += costs[at] = scale * inquiry->profile->inclusive[at];
    }
    for (size_t at = db->contexts.count; at--;)
        if (db->contexts.at[at].parent != DATABASE_NONE)
            costs[db->contexts.at[at].parent] += costs[at];
    double seconds = fmin(sum, inquiry->times.unstarted);
    if (matters(inquiry, seconds))
        add_serial(inquiry, costs, idle, seconds, " before the first parallel region");
    free(costs);
}

static void find_serial_code(const struct inquiry *inquiry, const double *idle)
{
    if (matters(inquiry, inquiry->times.unstarted))
        find_serial_start(inquiry, idle);
    if (!matters(inquiry, inquiry->times.serial))
        return;
    double *blame = openmp_serial_blame(inquiry->db);
    add_serial(inquiry, blame, idle, inquiry->times.serial, "");
    free(blame);
}

/* The placeholders with a cost in this metric, by the line that waits, the heaviest first. */
static site_list find_waits(const struct inquiry *inquiry, const double *costs)
{
    const struct database *db = inquiry->db;
    site_list sites = {0};
    for (uint32_t at = 0; at < db->contexts.count; at++) {
        const struct db_context *context = &db->contexts.at[at];
        if (costs[at] <= 0) {
            at = context->end - 1;
        } else if (context->parent != DATABASE_NONE && context_is_frame(db, at) &&
                   !context_scope(db, at)->module) {
            uint32_t source =
                profile_source(inquiry->profile, profile_caller(inquiry->profile, at));
            add_site(&sites, (struct site){source, context->call_line, at, costs[at]}, costs);
        }
    }
    vec_sort(&sites, compare_sites);
    return sites;
}

/* The body of the region that ends at this wait, or else the function that holds the wait. */
static uint32_t find_awaited(const struct inquiry *inquiry, uint32_t wait, const double *blame)
{
    const struct db_context *contexts = inquiry->db->contexts.at;
    uint32_t parent = contexts[wait].parent, best = DATABASE_NONE;
    for (uint32_t at = parent + 1; at < contexts[parent].end; at = contexts[at].end)
        if (contexts[at].call_line == contexts[wait].call_line &&
            context_is_frame(inquiry->db, at) &&
            blame[at] > (best == DATABASE_NONE ? 0 : blame[best]))
            best = at;
    uint32_t frame = inquiry->profile->frame[parent];
    if (best != DATABASE_NONE && context_scope(inquiry->db, best)->module)
        return best;
    for (uint32_t at = frame; at != DATABASE_NONE; at = profile_caller(inquiry->profile, at))
        if (name_is_openmp_body(name_of(inquiry->db, at)))
            return at;
    return frame;
}

/* On a noisy machine even work is awaited too, so there the threads' own costs must differ. */
static bool has_uneven_work(const struct inquiry *inquiry, uint32_t context)
{
    const struct database *db = inquiry->db;
    double sum = 0, longest = 0, most = 0;
    for (size_t t = 0; t < db->threads.count; t++) {
        const struct db_thread *thread = &db->threads.at[t];
        double work = 0;
        for (size_t i = 0; i < thread->value_count; i++) {
            const struct db_value *value = &db->values.at[thread->first_value + i];
            if (value->metric == inquiry->profile->metric && value->context >= context &&
                value->context < db->contexts.at[context].end && !inquiry->waiting[value->context])
                work += value->value;
        }
        sum += work;
        most = fmax(most, work);
        if (t + 1 == db->threads.count || db->threads.at[t + 1].process != thread->process) {
            longest += most * inquiry->times.threads;
            most = 0;
        }
    }
    return longest - sum > LEAST_UNEVEN_WORK * longest &&
           longest - sum > LEAST_SHARE * inquiry->profile->total;
}

static void add_stragglers(const struct inquiry *inquiry, struct site site, const double *idle,
                           const double *blame)
{
    const struct database *db = inquiry->db;
    uint32_t awaited = find_awaited(inquiry, site.context, blame);
    /* Waiting that no work explains is the cost of the barrier itself. */
    if (blame[awaited] < idle[site.context] / 2 ||
        (may_be_noise(inquiry, site.seconds) && !has_uneven_work(inquiry, awaited)))
        return;
    uint32_t cause = find_cause(db, blame, awaited);
    /* GCC may give the call that opens a region the line before the directive. */
    struct label where = name_wait(inquiry->profile, site.context);
    if (db->contexts.at[awaited].parent == db->contexts.at[site.context].parent &&
        strstr(name_of(db, awaited), OPENMP_BODY_MARK))
        where = label_format("at %s", label_place(db, awaited, PLACE_WIDTH).text);
    bool for_tasks = strcmp(name_of(db, site.context), "<omp task wait>") == 0;
    give_evidence(findings_add(inquiry->list, "uneven-threads", site.seconds,
                               "%s is waiting %s %s, for threads that are still in %s. %s",
                               name_loss(inquiry, site.seconds).text,
                               for_tasks ? "for tasks" : "in the barrier", where.text,
                               name_cause(inquiry->profile, awaited, cause).text,
                               for_tasks
                                   ? "Make more tasks, or smaller ones."
                                   : "Share the work more evenly, as with schedule(dynamic)."),
                  db, METRIC_OMP_IDLE, site.context, cause);
}

static void find_stragglers(const struct inquiry *inquiry, const double *idle)
{
    const struct database *db = inquiry->db;
    const double *all = openmp_costs(db, METRIC_OMP_BLAME);
    const double *serial = openmp_costs(db, METRIC_OMP_SERIAL);
    double *blame = alloc_zeroed(db->contexts.count, sizeof *blame);
    for (size_t at = 0; all && at < db->contexts.count; at++)
        blame[at] = all[at] - (serial ? serial[at] : 0);
    site_list sites = find_waits(inquiry, idle);
    for (size_t i = 0; i < sites.count && matters(inquiry, sites.at[i].seconds); i++)
        add_stragglers(inquiry, sites.at[i], idle, blame);
    vec_free(&sites);
    free(blame);
}

/* The function that waits is, as a rule, the one that holds. Failing that, the whole tree. */
static uint32_t find_holder(const struct inquiry *inquiry, uint32_t wait, const double *blame)
{
    const struct database *db = inquiry->db;
    uint32_t root = heaviest(db, blame, 0, (uint32_t)db->contexts.count);
    uint32_t frame = profile_caller(inquiry->profile, wait);
    while (root != DATABASE_NONE && frame != DATABASE_NONE && blame[frame] < blame[root] / 2)
        frame = profile_caller(inquiry->profile, frame);
    return root == DATABASE_NONE || frame == DATABASE_NONE ? root : frame;
}

static void find_contention(const struct inquiry *inquiry, const double *wait, const double *blame)
{
    const struct database *db = inquiry->db;
    double seconds = inquiry->times.lock_wait;
    double running = inquiry->profile->total * profile_seconds_per_unit(inquiry->profile);
    if (!matters(inquiry, seconds) || seconds < LEAST_SHARE * running)
        return;
    site_list sites = find_waits(inquiry, wait);
    uint32_t top = sites.count ? find_holder(inquiry, sites.at[0].context, blame) : DATABASE_NONE;
    if (top != DATABASE_NONE) {
        uint32_t cause = find_cause(db, blame, top);
        struct label holder = label_format(", while the holder is mostly in %s",
                                           name_cause(inquiry->profile, top, cause).text);
        give_evidence(findings_add(inquiry->list, "contended-lock", seconds,
                                   "%s is waiting for locks, %s of it %s%s. Hold the lock for less "
                                   "time, or split it.",
                                   name_loss(inquiry, seconds).text,
                                   label_percent(sites.at[0].seconds, seconds).text,
                                   name_wait(inquiry->profile, sites.at[0].context).text,
                                   context_scope(db, cause)->module ? holder.text : ""),
                      db, METRIC_LOCK_WAIT, sites.at[0].context, cause);
    }
    vec_free(&sites);
}

void find_openmp(findings *list, const struct profile *profile)
{
    const struct database *db = profile->db;
    const double *idle = openmp_costs(db, METRIC_OMP_IDLE);
    const double *wait = openmp_costs(db, METRIC_LOCK_WAIT);
    const double *blame = openmp_costs(db, METRIC_LOCK_BLAME);
    if (!idle && !wait)
        return;
    struct inquiry inquiry = {list, profile, db, openmp_times(db),
                              openmp_waiting_contexts(profile)};
    if (idle && inquiry.times.teams) {
        find_serial_code(&inquiry, idle);
        find_stragglers(&inquiry, idle);
    }
    if (wait && blame)
        find_contention(&inquiry, wait, blame);
    free(inquiry.waiting);
}
