/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/distribution.h"

#include <math.h>

#include "hpcview/model/noise.h"
#include "hpcview/model/openmp.h"
#include "hpcview/model/sleepers.h"
#include "hpcview/model/waiting.h"

#define FALSE_ALARMS 0.02 /* the chance of an outlier among holders that are all alike */
#define LEAST_OUTLYING_SHARE 0.1
#define DEVIATIONS_PER_MEDIAN_DEVIATION 1.4826 /* in a normal distribution */

static bool is_piece(const struct profile *profile, struct piece piece, uint32_t context)
{
    if (piece.kind == PIECE_EVERYWHERE)
        return profile_source(profile, context) == profile_source(profile, piece.context);
    return context == piece.context;
}

/* By context, whether a cost there is the piece's. The caller frees it. */
static bool *mark_piece(const struct profile *profile, struct piece piece)
{
    const struct database *db = profile->db;
    if (piece.kind == PIECE_WORK || piece.kind == PIECE_ALL) {
        bool *marks =
            piece.kind == PIECE_WORK ? waiting_contexts(profile) : openmp_waiting_contexts(profile);
        for (size_t context = 0; context < db->contexts.count; context++)
            marks[context] = !marks[context];
        return marks;
    }
    bool *marks = alloc_zeroed(db->contexts.count, sizeof *marks);
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        uint32_t parent = db->contexts.at[context].parent;
        bool inherits = parent != DATABASE_NONE && marks[parent] &&
                        !(piece.is_self && profile->frame[context] == context);
        marks[context] = inherits || is_piece(profile, piece, context);
    }
    return marks;
}

/* By thread. The caller frees it. */
static double *find_thread_costs(const struct profile *profile, struct piece piece)
{
    const struct database *db = profile->db;
    bool *marks = mark_piece(profile, piece);
    double *costs = alloc_zeroed(db->threads.count, sizeof *costs);
    for (size_t t = 0; t < db->threads.count; t++) {
        const struct db_thread *thread = &db->threads.at[t];
        double sum = 0;
        for (size_t i = 0; i < thread->value_count; i++) {
            const struct db_value *value = &db->values.at[thread->first_value + i];
            if (marks[value->context] && value->metric == profile->metric)
                sum += value->value;
        }
        costs[t] = sum;
    }
    free(marks);
    return costs;
}

static bool *find_busy_threads(const struct profile *profile)
{
    const struct database *db = profile->db;
    double *all_costs = find_thread_costs(profile, (struct piece){.kind = PIECE_ALL});
    double *busiest = alloc_zeroed(db->processes.count, sizeof *busiest);
    for (size_t t = 0; t < db->threads.count; t++)
        if (all_costs[t] > busiest[db->threads.at[t].process])
            busiest[db->threads.at[t].process] = all_costs[t];
    bool *is_busy = alloc_zeroed(db->threads.count, sizeof *is_busy);
    for (size_t t = 0; t < db->threads.count; t++) {
        uint32_t process = db->threads.at[t].process;
        is_busy[t] = db->processes.at[process].rank >= 0 &&
                     all_costs[t] > SPREAD_IDLE_SHARE * busiest[process];
    }
    free(busiest);
    free(all_costs);
    return is_busy;
}

static bool *find_counted_threads(const struct profile *profile, enum holder_kind kind)
{
    const struct database *db = profile->db;
    if (kind == HOLDERS_BUSY_THREADS)
        return find_busy_threads(profile);
    bool *counts = alloc_zeroed(db->threads.count, sizeof *counts);
    for (size_t t = 0; t < db->threads.count; t++)
        counts[t] =
            kind == HOLDERS_ALL_THREADS || db->processes.at[db->threads.at[t].process].rank >= 0;
    return counts;
}

static void leave_out_sleepers(bool *counts, const struct database *db, uint32_t metric)
{
    bool *awake = alloc_zeroed(db->threads.count, sizeof *awake);
    sleepers_find(awake, db, metric);
    for (size_t t = 0; t < db->threads.count; t++)
        counts[t] &= awake[t];
    free(awake);
}

void holders_find(struct holders *out, const struct profile *profile, uint32_t metric,
                  enum holder_kind kind)
{
    const struct database *db = profile->db;
    *out = (struct holders){kind,
                            .place_of_thread = alloc_zeroed(db->threads.count, sizeof(uint32_t))};
    bool *counts = find_counted_threads(profile, kind);
    if (kind != HOLDERS_ALL_THREADS && !db->selection && metric_is_wall_time(db, metric))
        leave_out_sleepers(counts, db, metric);
    for (uint32_t t = 0; t < db->threads.count; t++) {
        bool is_selected = selection_has_thread(db, t);
        out->place_of_thread[t] = DATABASE_NONE;
        out->left_out +=
            is_selected && !counts[t] && db->processes.at[db->threads.at[t].process].rank >= 0;
        if (!is_selected || !counts[t])
            continue;
        uint32_t holder = kind == HOLDERS_RANKS ? db->threads.at[t].process : t;
        if (!out->list.count || out->list.at[out->list.count - 1] != holder)
            vec_push(&out->list, holder);
        out->place_of_thread[t] = out->list.count - 1;
    }
    free(counts);
}

void holders_free(struct holders *holders)
{
    vec_free(&holders->list);
    free(holders->place_of_thread);
}

static int compare_holdings(const void *left, const void *right)
{
    const struct holding *a = left, *b = right;
    return COMPARE(b->cost, a->cost) ?: COMPARE(a->holder, b->holder);
}

/* Deviations fall from both ends of `by_cost` to its middle, so they need no sort. With two in the
 * middle it gives the greater, so that half of the holders are never outliers. */
static double median_deviation(const struct distribution *all)
{
    const struct holding *high = all->by_cost, *low = high + all->count - 1;
    double deviation = 0;
    for (size_t taken = 0; taken < (all->count + 1) / 2; taken++) {
        double above = high->cost - all->median, below = all->median - low->cost;
        deviation = fmax(above, below);
        if (above >= below)
            high++;
        else
            low--;
    }
    return deviation;
}

struct scatter {
    double median, deviation, sample, quantile;
};

static bool is_outlier(const struct scatter *scatter, double cost)
{
    double sampling = sqrt(scatter->sample * fmax(cost, scatter->median));
    return fabs(cost - scatter->median) >
           fmax(LEAST_OUTLYING_SHARE * scatter->median,
                scatter->quantile * fmax(scatter->deviation, sampling));
}

static void find_outliers(struct distribution *all, const struct profile *profile)
{
    uint64_t samples = profile->db->metrics.at[profile->metric].samples;
    const struct holding *sorted = all->by_cost;
    all->median = (sorted[(all->count - 1) / 2].cost + sorted[all->count / 2].cost) / 2;
    struct scatter scatter = {
        .median = all->median,
        .deviation = DEVIATIONS_PER_MEDIAN_DEVIATION * median_deviation(all),
        .sample = samples ? profile->total / (double)samples : 0,
        .quantile = noise_quantile(FALSE_ALARMS / (double)all->count, 0),
    };
    while (all->high_count < all->count / 2 && is_outlier(&scatter, sorted[all->high_count].cost))
        all->high_count++;
    while (all->low_count < all->count / 2 &&
           is_outlier(&scatter, sorted[all->count - 1 - all->low_count].cost))
        all->low_count++;
}

/* In the holders' order. The caller frees them. */
static struct holding *find_holdings(struct spread *spread, const struct profile *profile,
                                     const struct holders *holders, struct piece piece)
{
    struct holding *holdings = alloc_zeroed(holders->list.count, sizeof *holdings);
    double *costs = find_thread_costs(profile, piece);
    for (size_t t = 0; t < profile->db->threads.count; t++)
        if (holders->place_of_thread[t] != DATABASE_NONE)
            holdings[holders->place_of_thread[t]].cost += costs[t];
    free(costs);
    for (size_t i = 0; i < holders->list.count; i++) {
        holdings[i].holder = holders->list.at[i];
        spread_add(spread, holdings[i].holder, holdings[i].cost);
    }
    return holdings;
}

struct spread distribution_spread(const struct profile *profile, const struct holders *holders,
                                  struct piece piece)
{
    struct spread spread = {0};
    free(find_holdings(&spread, profile, holders, piece));
    return spread;
}

void distribution_make(struct distribution *out, const struct profile *profile,
                       const struct holders *holders, struct piece piece)
{
    size_t count = holders->list.count;
    *out = (struct distribution){.count = count,
                                 .by_cost = alloc_zeroed(count, sizeof(struct holding))};
    out->by_number = find_holdings(&out->spread, profile, holders, piece);
    memcpy(out->by_cost, out->by_number, count * sizeof *out->by_cost);
    qsort(out->by_cost, count, sizeof *out->by_cost, compare_holdings);
    if (count)
        find_outliers(out, profile);
}

void distribution_free(struct distribution *distribution)
{
    free(distribution->by_number);
    free(distribution->by_cost);
}

void distribution_of_functions(struct spread *out, const struct profile *profile,
                               const struct holders *holders, const struct hot_spot *functions,
                               size_t count)
{
    const struct database *db = profile->db;
    /* Slot 0 takes the cost of all other functions. */
    uint32_t *slot_of_source = alloc_zeroed(db->scopes.count, sizeof *slot_of_source);
    uint32_t *slots = alloc_zeroed(db->contexts.count, sizeof *slots);
    double *costs = alloc_zeroed(holders->list.count, (count + 1) * sizeof *costs);
    for (size_t i = 0; i < count; i++)
        slot_of_source[functions[i].source] = i + 1;
    bool *is_waiting = openmp_waiting_contexts(profile);
    for (size_t context = 0; context < db->contexts.count; context++)
        if (!is_waiting[context])
            slots[context] = slot_of_source[profile_source(profile, profile->frame[context])];
    free(is_waiting);
    for (size_t t = 0; t < db->threads.count; t++) {
        const struct db_thread *thread = &db->threads.at[t];
        size_t place = holders->place_of_thread[t];
        for (size_t i = 0; place != DATABASE_NONE && i < thread->value_count; i++) {
            const struct db_value *value = &db->values.at[thread->first_value + i];
            if (value->metric == profile->metric)
                costs[place * (count + 1) + slots[value->context]] += value->value;
        }
    }
    for (size_t i = 0; i < count; i++)
        out[i] = (struct spread){0};
    for (size_t place = 0; place < holders->list.count; place++)
        for (size_t i = 0; i < count; i++)
            spread_add(&out[i], holders->list.at[place], costs[place * (count + 1) + i + 1]);
    free(costs);
    free(slots);
    free(slot_of_source);
}

void distribution_columns(struct spread *out, size_t count, const struct holding *holdings,
                          size_t holding_count)
{
    for (size_t column = 0; column < count; column++) {
        out[column] = (struct spread){0};
        for (size_t i = column * holding_count / count; i < (column + 1) * holding_count / count;
             i++)
            spread_add(&out[column], holdings[i].holder, holdings[i].cost);
    }
}

/* The least of 1, 2 and 5 times a power of ten that is no smaller. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least))), lead = least / power;
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

struct histogram distribution_histogram(const struct distribution *distribution)
{
    const struct spread *spread = &distribution->spread;
    /* Holders that hardly differ should look alike. */
    double range = fmax(spread->most - spread->least, LEAST_OUTLYING_SHARE * spread->most);
    double bins = fmin(8 + 2 * sqrt((double)distribution->count), HISTOGRAM_MAX_BINS - 2);
    struct histogram histogram = {.step = isnormal(range / bins) ? round_step(range / bins) : 1};
    double start = fmax((spread->least + spread->most - range) / 2, 0);
    histogram.start = floor(fmin(start, spread->least) / histogram.step) * histogram.step;
    histogram.count = (size_t)fmin(ceil(range / histogram.step), bins);
    for (size_t i = 0; i < distribution->count; i++) {
        double place = (distribution->by_number[i].cost - histogram.start) / histogram.step;
        size_t bin = (size_t)fmin(fmax(place, 0), HISTOGRAM_MAX_BINS - 1);
        histogram.holders[bin]++;
        histogram.count = bin < histogram.count ? histogram.count : bin + 1;
    }
    return histogram;
}
