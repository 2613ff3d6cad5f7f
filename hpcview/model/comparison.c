/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/comparison.h"

#include <math.h>

#include "hpcview/model/selection.h"

typedef void cost_reader(struct run_costs *, const struct database *, uint32_t metric);

struct costs {
    struct run_costs *all; /* the old, then the new */
    size_t count;
    struct run_set sides[SIDE_COUNT];
};

static const struct compared_run *run_at(const struct comparison_request *request, size_t index)
{
    size_t old_count = request->runs[SIDE_OLD].count;
    return index < old_count ? &request->runs[SIDE_OLD].at[index]
                             : &request->runs[SIDE_NEW].at[index - old_count];
}

static int find_metric(uint32_t *metric, const struct compared_run *run, const char *name,
                       struct error *err)
{
    if (profile_find_metric(run->db, name, metric, err) < 0 ||
        selection_check_metric(run->db, *metric, err) < 0)
        return error_prefix(err, "%s", run->name);
    return 0;
}

/* The costs are to be freed even after a failure. */
static int read_costs(struct costs *out, const struct comparison *comparison, cost_reader *read,
                      struct error *err)
{
    const struct comparison_request *request = &comparison->request;
    size_t old_count = request->runs[SIDE_OLD].count, new_count = request->runs[SIDE_NEW].count;
    struct run_costs *all = alloc_zeroed(old_count + new_count, sizeof *all);
    *out = (struct costs){all, 0, {{all, old_count}, {all + old_count, new_count}}};
    double gaps = 0;
    while (out->count < old_count + new_count) {
        const struct compared_run *run = run_at(request, out->count);
        uint32_t metric;
        if (find_metric(&metric, run, request->metric, err) < 0)
            return -1;
        struct run_costs *costs = &all[out->count++];
        read(costs, run->db, metric);
        gaps += costs->gap;
    }
    for (size_t i = 0; i < out->count; i++)
        if (run_costs_weigh(&all[i], (gaps - all[i].gap) / (double)(out->count - 1), err) < 0)
            return -1;
    return 0;
}

static void free_costs(struct costs *costs)
{
    for (size_t i = 0; i < costs->count; i++)
        run_costs_free(&costs->all[i]);
    free(costs->all);
}

static struct side_summary summarise(struct run_set runs)
{
    struct side_summary sum = {0};
    for (size_t i = 0; i < runs.count; i++) {
        const struct run_costs *run = &runs.at[i];
        sum.ranks += run->lacks_threads ? NAN : (double)run->ranks;
        sum.threads += run->lacks_threads ? NAN : (double)run->threads;
        sum.seconds += run->seconds;
        sum.queued += run->queued;
        sum.left_out += run->left_out;
        sum.incomplete += run->is_incomplete;
    }
    double count = (double)runs.count;
    return (struct side_summary){sum.ranks / count,  sum.threads / count,  sum.seconds / count,
                                 sum.queued / count, sum.left_out / count, sum.incomplete};
}

static double mean_total(struct run_set runs)
{
    double sum = 0;
    for (const struct run_costs *run = runs.at; run < runs.at + runs.count; run++) {
        for (size_t context = 0; context < run->db->contexts.count; context++)
            sum += run->own[context];
        for (size_t i = 0; i < run->unplaced.count; i++)
            sum += run->unplaced.at[i].cost;
    }
    return sum / (double)runs.count;
}

static int check_scaling(const struct comparison *comparison, const struct costs *costs,
                         struct error *err)
{
    const struct comparison_request *request = &comparison->request;
    for (size_t i = 0; i < costs->count; i++) {
        size_t first = i < costs->sides[SIDE_OLD].count ? 0 : costs->sides[SIDE_OLD].count;
        if (request->scaling == SCALING_WEAK && costs->all[i].lacks_threads)
            return error_set(err,
                             "%s does not tell how many threads worked, which weak scaling "
                             "needs; restore its *.metric-db files, or merge it with "
                             "hpcprof --metric-db yes",
                             run_at(request, i)->name);
        if (costs->all[i].ranks != costs->all[first].ranks)
            return error_set(err,
                             "%s and %s are on one side, but have %u and %u ranks; "
                             "--scaling compares two sizes at a time",
                             run_at(request, first)->name, run_at(request, i)->name,
                             costs->all[first].ranks, costs->all[i].ranks);
        if (request->scaling == SCALING_STRONG && costs->all[i].lacks_ranks)
            return error_set(err, "%s lacks some ranks, and strong scaling needs the work of all",
                             run_at(request, i)->name);
    }
    const struct side_summary *before = &comparison->sides[SIDE_OLD];
    const struct side_summary *after = &comparison->sides[SIDE_NEW];
    if (before->threads > after->threads && before->ranks >= after->ranks)
        return error_set(err,
                         "the old run has %.0f working threads and the new one %.0f; "
                         "for --scaling, name the smaller run first",
                         before->threads, after->threads);
    if (!(mean_total(costs->sides[SIDE_NEW]) > 0))
        return error_set(err, "the new run has no %s to compare", request->metric);
    return 0;
}

/* Under weak scaling, each of the new threads should cost what an old one did. */
static void expect_perfect_scaling(const struct comparison *comparison, struct costs *costs)
{
    if (comparison->request.scaling != SCALING_WEAK)
        return;
    for (size_t i = 0; i < costs->sides[SIDE_OLD].count; i++)
        run_costs_scale(&costs->all[i],
                        comparison->sides[SIDE_NEW].threads / fmax(costs->all[i].threads, 1));
}

static int find_causes(struct comparison *comparison, double threshold, struct error *err)
{
    struct costs blame;
    int rc = read_costs(&blame, comparison, run_costs_of_blame, err);
    if (rc == 0) {
        expect_perfect_scaling(comparison, &blame);
        changes_find(&comparison->causes, blame.sides, threshold, threshold);
    }
    free_costs(&blame);
    return rc;
}

static int compare_costs(struct comparison *comparison, struct costs *costs, struct error *err)
{
    const struct comparison_request *request = &comparison->request;
    bool is_scaling = request->scaling != SCALING_NONE;
    for (int side = 0; side < SIDE_COUNT; side++)
        comparison->sides[side] = summarise(costs->sides[side]);
    for (size_t i = 0; request->fail_above >= 0 && i < costs->count; i++)
        if (costs->all[i].is_incomplete)
            return error_set(err,
                             "%s has ranks that are missing or ended early, so --fail-above "
                             "cannot judge it; measure it again",
                             run_at(request, i)->name);
    if (is_scaling && check_scaling(comparison, costs, err) < 0)
        return -1;
    expect_perfect_scaling(comparison, costs);
    double percent = mean_total(costs->sides[SIDE_OLD]) / 100;
    if (!(percent > 0))
        return error_set(err, "the old run has no %s to compare with; measure a longer one",
                         request->metric);
    double threshold = percent * request->threshold;
    if (is_scaling && metric_is_named(comparison->unit.db, comparison->unit.metric, "cputime") &&
        find_causes(comparison, threshold, err) < 0)
        return -1;
    changes_find(&comparison->costs, costs->sides, threshold,
                 fmax(threshold, percent * request->fail_above));
    return 0;
}

int comparison_make(struct comparison *out, const struct comparison_request *request,
                    struct error *err)
{
    const struct compared_run *first = run_at(request, 0);
    *out = (struct comparison){.request = *request, .unit.db = first->db};
    if (find_metric(&out->unit.metric, first, request->metric, err) < 0)
        return -1;
    out->request.metric = metric_name(first->db, out->unit.metric);
    if (request->fail_above >= 0)
        out->request.threshold = fmin(request->threshold, request->fail_above);
    struct costs costs;
    int rc =
        read_costs(&costs, out,
                   request->scaling == SCALING_NONE ? run_costs_plain : run_costs_of_workers, err)
            ?: compare_costs(out, &costs, err);
    free_costs(&costs);
    return rc;
}

void comparison_free(struct comparison *comparison)
{
    changes_free(&comparison->costs);
    changes_free(&comparison->causes);
}

bool comparison_rejects(const struct comparison *comparison, const struct change *change)
{
    double percent = comparison->request.fail_above;
    return percent >= 0 && change->verdict == VERDICT_GREW &&
           change_growth(change) > percent / 100 * comparison->costs.total.cost[SIDE_OLD];
}

bool comparison_fails(const struct comparison *comparison)
{
    bool fails = comparison_rejects(comparison, &comparison->costs.total);
    for (size_t i = 0; i < comparison->costs.functions.count; i++)
        fails |= comparison_rejects(comparison, &comparison->costs.functions.at[i].change);
    return fails;
}
