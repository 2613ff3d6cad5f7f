/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/run_costs.h"

#include <math.h>

#include "hpcview/model/health.h"
#include "hpcview/model/selection.h"
#include "hpcview/model/workers.h"
#include "lib/measurement/openmp_format.h"

/* Waits and blocks above these sizes are all measured, however few there are. */
#define LARGEST_SAMPLED_WAIT 0.005
#define LARGEST_SAMPLED_BYTES 524288.0

#define LONGEST_TICK 0.01
#define UNTHINNED_ENTRIES 2048

static bool is_by_time(const struct database *db)
{
    return db->selection && db->selection->is_by_time;
}

static void find_precision(struct run_costs *run, uint32_t index)
{
    const struct database *db = run->db;
    const struct db_metric *metric = &db->metrics.at[index];
    run->sample = metric_total(db, index) / fmax((double)metric->samples, 1);
    bool is_bytes = metric_is_bytes(db, index);
    if (is_bytes)
        run->sample = fmin(run->sample, LARGEST_SAMPLED_BYTES);
    else if (metric_is_waiting(db, index))
        run->sample = fmin(run->sample, LARGEST_SAMPLED_WAIT);
    else if (metric->asked_hz && metric_seconds_per_unit(db, index) == 1)
        run->sample = fmax(run->sample, 1 / metric->asked_hz);
    run->total_is_known = !is_bytes && !is_by_time(db);
}

static void find_gaps(struct run_costs *run)
{
    struct health health = health_read(run->db);
    text_list missing = health_texts(&health, "missing_ranks");
    run->is_incomplete = run->lacks_ranks = missing.count;
    double cpu_seconds = health_cpu_seconds(&health);
    run->gap = cpu_seconds > 0 ? health_sum(&health, "cpu_gap_seconds") / cpu_seconds : 0;
    for (size_t p = 0; p < run->db->processes.count; p++) {
        const struct process_health *process = &health.processes[p];
        run->is_incomplete |= run->db->processes.at[p].rank >= 0 &&
                              (process->ending == ENDING_SIGNALLED ||
                               process->ending == ENDING_UNFINISHED || process->cut_short);
    }
    vec_free(&missing);
    health_free(&health);
}

/* The caller frees the workers. */
static struct workers begin(struct run_costs *out, const struct database *db, uint32_t metric)
{
    struct workers workers = workers_find(db);
    *out = (struct run_costs){.db = db,
                              .metric = metric,
                              .own = alloc_zeroed(db->contexts.count, sizeof *out->own),
                              .threads = workers.count,
                              .lacks_threads = health_lacks_threads(db, metric),
                              .queued = workers.queued_share};
    for (size_t p = 0; p < db->processes.count; p++)
        if (selection_has_process(db, p)) {
            out->ranks += db->processes.at[p].rank >= 0;
            out->seconds = fmax(out->seconds, (double)db->processes.at[p].elapsed_ns / 1e9);
        }
    find_precision(out, metric);
    find_gaps(out);
    return workers;
}

static void add_metric(struct run_costs *run, uint32_t metric, double factor)
{
    const struct database *db = run->db;
    for (uint32_t context = 0; context < db->contexts.count; context++)
        if (context_scope(db, context)->kind == CONTEXT_LINE)
            run->own[context] += factor * metric_costs(db, metric)[context];
}

void run_costs_plain(struct run_costs *out, const struct database *db, uint32_t metric)
{
    free(begin(out, db, metric).of_thread);
    add_metric(out, metric, 1);
}

/* By context, where its cost goes: to the MPI call around it, else to itself. Starting and ending
 * MPI go nowhere. */
static uint32_t *find_holders(const struct database *db)
{
    uint32_t *holders = alloc_zeroed(db->contexts.count, sizeof *holders);
    for (uint32_t context = 0; context < db->contexts.count;) {
        const struct db_scope *scope = context_scope(db, context);
        bool is_mpi = scope_is_mpi(db, scope);
        uint32_t end = is_mpi ? db->contexts.at[context].end : context + 1;
        uint32_t holder = is_mpi && scope_starts_or_ends_mpi(db, scope) ? DATABASE_NONE : context;
        while (context < end)
            holders[context++] = holder;
    }
    return holders;
}

/* What one thread has in one holder. */
struct stay {
    uint32_t holder;
    double cost, waiting;
};

typedef VEC(struct stay) stay_list;

struct gathering {
    struct run_costs *run;
    uint32_t metric;
    const uint32_t *holders;
    const bool *adds_waiting; /* by metric */
    double stretch;
    stay_list stays;
};

static void gather_stays(struct gathering *gathering, const struct db_thread *thread)
{
    stay_list *stays = &gathering->stays;
    stays->count = 0;
    for (size_t i = 0; i < thread->value_count; i++) {
        const struct db_value *value = &gathering->run->db->values.at[thread->first_value + i];
        uint32_t holder = gathering->holders[value->context];
        double cost = value->metric == gathering->metric ? value->value : 0;
        if (holder == DATABASE_NONE) {
            gathering->run->left_out += cost;
            continue;
        }
        if (!stays->count || stays->at[stays->count - 1].holder != holder)
            vec_push(stays, (struct stay){.holder = holder});
        stays->at[stays->count - 1].cost += cost;
        if (gathering->adds_waiting[value->metric])
            stays->at[stays->count - 1].waiting += value->value;
    }
}

/* A wait that spun is in the CPU time already, so only the rest is added, and never more than the
 * thread had to spare. Returns the seconds that neither explains. */
static double charge_stays(struct gathering *gathering, const struct worker *worker)
{
    double spare = worker->seconds, slept = 0, slept_or_queued = 0;
    for (size_t i = 0; i < gathering->stays.count; i++) {
        struct stay *stay = &gathering->stays.at[i];
        spare -= stay->cost;
        slept_or_queued += fmax(stay->waiting - stay->cost, 0);
        stay->waiting = fmax(stay->waiting / gathering->stretch - stay->cost, 0);
        slept += stay->waiting;
    }
    double share = slept > 0 ? fmin(fmax(spare, 0) / slept, 1) : 0;
    for (size_t i = 0; i < gathering->stays.count; i++) {
        const struct stay *stay = &gathering->stays.at[i];
        gathering->run->own[stay->holder] += stay->cost + share * stay->waiting;
    }
    return fmax(spare - slept_or_queued - worker->queued, 0);
}

void run_costs_of_workers(struct run_costs *out, const struct database *db, uint32_t metric)
{
    struct workers workers = begin(out, db, metric);
    bool fills_gaps =
        metric_is_named(db, metric, "cputime") && !is_by_time(db) && !out->lacks_threads;
    bool *adds_waiting = alloc_zeroed(db->metrics.count, sizeof *adds_waiting);
    for (uint32_t m = 0; m < db->metrics.count; m++)
        adds_waiting[m] = fills_gaps && metric_is_waiting(db, m);
    uint32_t *holders = find_holders(db);
    struct gathering gathering = {out, metric, holders, adds_waiting, workers.stretch, {0}};
    double asleep = 0, unstarted = 0, done_early = 0;
    for (size_t t = 0; t < db->threads.count; t++) {
        const struct worker *worker = &workers.of_thread[t];
        if (!worker->works)
            continue;
        gather_stays(&gathering, &db->threads.at[t]);
        double unexplained = charge_stays(&gathering, worker);
        asleep += worker->spans_run ? unexplained : 0;
        unstarted += worker->unstarted / workers.stretch;
        done_early += worker->done_early / workers.stretch;
    }
    if (fills_gaps) {
        vec_push(&out->unplaced, (struct named_cost){"<asleep or in I/O>", asleep});
        vec_push(&out->unplaced, (struct named_cost){"<idle before the first region>", unstarted});
        vec_push(&out->unplaced, (struct named_cost){"<finished before other ranks>", done_early});
    }
    vec_free(&gathering.stays);
    free(holders);
    free(adds_waiting);
    free(workers.of_thread);
}

void run_costs_of_blame(struct run_costs *out, const struct database *db, uint32_t metric)
{
    struct workers workers = begin(out, db, metric);
    out->total_is_known = false;
    for (uint32_t m = 0; m < db->metrics.count; m++)
        if (metric_is_named(db, m, "mpi_blame") || metric_is_named(db, m, METRIC_OMP_BLAME) ||
            metric_is_named(db, m, METRIC_LOCK_BLAME))
            add_metric(out, m, 1 / workers.stretch);
    uint32_t *holders = find_holders(db);
    for (uint32_t context = 0; context < db->contexts.count; context++)
        if (holders[context] == DATABASE_NONE)
            out->own[context] = 0;
    free(holders);
    free(workers.of_thread);
}

/* What the timeline has on one line. */
struct weighing {
    double cost, variance;
    double in_kernel; /* part of the cost */
};

/* System time is sampled at the kernel's tick, whatever the rate. One tick's time may be shared
 * among several kernel stacks, and a long call has many ticks. */
static double find_tick(db_samples samples, uint32_t metric)
{
    double at_once = 0, sum = 0, count = 0;
    for (size_t i = 0; i < samples.count; i++) {
        const struct db_sample *at = &samples.at[i];
        at_once += at->metric == metric && at->in_kernel ? at->value : 0;
        if (at_once > 0 && (i + 1 == samples.count || at[1].time_ns != at->time_ns)) {
            sum += fmin(at_once, LONGEST_TICK);
            count++;
            at_once = 0;
        }
    }
    return count ? sum / count : 0;
}

/* An entry that weighs more than any clock's period stands for several samples, and so may any
 * after the start of a thinned timeline. A placeholder has ticks that are not marked as such. */
static void weigh_samples(struct weighing *lines, const struct run_costs *run, db_samples samples,
                          uint32_t metric, bool is_thinned)
{
    double tick = find_tick(samples, metric);
    for (size_t i = 0; i < samples.count; i++) {
        const struct db_sample *at = &samples.at[i];
        if (at->metric != metric)
            continue;
        bool is_whole =
            !is_thinned || i < UNTHINNED_ENTRIES || !context_scope(run->db, at->context)->module;
        double most = is_whole ? fmax(2 * run->sample, LONGEST_TICK) : run->sample;
        lines[at->context].cost += at->value;
        lines[at->context].in_kernel += at->in_kernel ? at->value : 0;
        lines[at->context].variance += at->value * (at->in_kernel ? tick : fmin(at->value, most));
    }
}

/* Ticks can keep in step with a loop that is paced by the clock, and then err by far more than
 * chance would. The run's gap then stands apart from those of the others. */
static void allow_for_gap(struct weighing *lines, size_t count, double apart)
{
    double in_kernel = 0;
    for (size_t i = 0; i < count; i++)
        in_kernel += lines[i].in_kernel;
    double error = fmin(fabs(apart), in_kernel) / M_SQRT2; /* the others bear half */
    for (size_t i = 0; error > 0 && i < count; i++)
        lines[i].variance = fmax(lines[i].variance, error * error * lines[i].in_kernel / in_kernel);
}

int run_costs_weigh(struct run_costs *run, double gap_of_others, struct error *err)
{
    const struct database *db = run->db;
    uint32_t metric = run->metric;
    struct weighing *lines = alloc_zeroed(db->contexts.count, sizeof *lines);
    bool is_clock = metric_seconds_per_unit(db, metric) == 1;
    int rc = 0;
    for (size_t thread = 0; is_clock && rc == 0 && thread < db->timelines.count; thread++) {
        db_samples samples = {0};
        if (selection_has_thread(db, thread))
            rc = database_samples(&samples, db, thread, err);
        if (rc == 0)
            weigh_samples(lines, run, samples, metric, db->timelines.at[thread].is_thinned);
    }
    if (metric_is_named(db, metric, "cputime"))
        allow_for_gap(lines, db->contexts.count,
                      (run->gap - gap_of_others) * metric_total(db, metric));
    run->coarseness = alloc_zeroed(db->contexts.count, sizeof *run->coarseness);
    for (size_t i = 0; i < db->contexts.count; i++)
        run->coarseness[i] = lines[i].variance > lines[i].cost * run->sample
                                 ? (float)(lines[i].variance / lines[i].cost / run->sample)
                                 : 1;
    free(lines);
    return rc;
}

void run_costs_scale(struct run_costs *run, double factor)
{
    for (size_t context = 0; context < run->db->contexts.count; context++)
        run->own[context] *= factor;
    for (size_t i = 0; i < run->unplaced.count; i++)
        run->unplaced.at[i].cost *= factor;
    run->sample *= factor;
}

void run_costs_free(struct run_costs *run)
{
    free(run->own);
    free(run->coarseness);
    vec_free(&run->unplaced);
}
