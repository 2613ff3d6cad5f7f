/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds arrays that lie far from the threads that use them. Each process is judged by itself. */
#include <math.h>

#include "hpcview/data/names.h"
#include "hpcview/findings/findings.h"
#include "lib/base/intern.h"

static const double least_time_share = 0.02;   /* of the run, on the object */
static const double least_bytes = 1 << 20;     /* touched in one process; less stays in a cache */
static const double one_toucher_share = 0.9;   /* of the pages */
static const double least_others_share = 0.25; /* of the object's time, in the other threads */
static const double least_remote_share = 0.15, much_remote_share = 0.35;

struct verdict {
    size_t users, processes; /* the most in any process with the fault, and how many have it */
    double bytes;            /* touched in the largest */
    struct data_cost cost;   /* in those processes */
};

/* By thread, whether the pages that it touched lie on several nodes, as when they are interleaved.
 * The caller frees it. */
static bool *find_spread_touchers(const struct data *data, uint32_t object)
{
    struct table_rows rows = database_table(data->db, TABLE_DATA_TOUCH);
    size_t count = data->db->threads.count;
    struct {
        double all, most;
    } *threads = alloc_zeroed(count, sizeof *threads);
    INTERNED(uint64_t) places = {0}; /* of a thread and a node */
    VEC(double) sums = {0};
    for (size_t i = 0; i < rows.count; i++) {
        int64_t node = table_cell(rows, i, DATA_TOUCH_NODE).integer;
        uint64_t thread = (uint64_t)table_cell(rows, i, DATA_TOUCH_THREAD).integer;
        if (table_cell(rows, i, DATA_TOUCH_OBJECT).integer != object || node < 0 || thread >= count)
            continue;
        double pages = (double)table_cell(rows, i, DATA_TOUCH_PAGES).integer;
        uint32_t place = intern(&places, thread << 32 | (uint32_t)node);
        if (place >= sums.count)
            vec_push(&sums, 0);
        threads[thread].most = fmax(threads[thread].most, sums.at[place] += pages);
        threads[thread].all += pages;
    }
    bool *is_spread = alloc_zeroed(count, sizeof *is_spread);
    for (size_t t = 0; t < count; t++)
        is_spread[t] = threads[t].most < 0.6 * threads[t].all;
    intern_free(&places);
    vec_free(&sums);
    free(threads);
    return is_spread;
}

/* How one process's threads touched and used the object. */
struct usage {
    const struct data_use *toucher; /* of the most pages; NULL if none */
    double pages, most_cost, others_cost;
    size_t users;
    struct data_cost cost;
};

/* By process. Both lists have the largest first. The caller frees the result. */
static struct usage *find_usage(const struct database *db, const data_uses *touchers,
                                const data_uses *users)
{
    struct usage *all = alloc_zeroed(db->processes.count, sizeof *all);
    for (size_t i = 0; i < touchers->count; i++) {
        struct usage *usage = &all[db->threads.at[touchers->at[i].thread].process];
        usage->toucher = usage->toucher ?: &touchers->at[i];
        usage->pages += touchers->at[i].cost.value;
    }
    for (size_t i = 0; i < users->count; i++) {
        const struct data_use *user = &users->at[i];
        struct usage *usage = &all[db->threads.at[user->thread].process];
        usage->most_cost = fmax(usage->most_cost, user->cost.value);
        usage->users += user->cost.value >= 0.1 * usage->most_cost;
        if (usage->toucher && user->thread != usage->toucher->thread)
            usage->others_cost += user->cost.value;
        data_cost_add(&usage->cost, user->cost);
    }
    return all;
}

static void judge_process(struct verdict *verdict, const struct data *data,
                          const struct usage *usage)
{
    struct data_cost cost = usage->cost;
    double bytes = usage->pages * data->page_size;
    bool is_near =
        data->numa_nodes > 1 && cost.remote < least_remote_share * (cost.local + cost.remote);
    if (bytes < least_bytes || usage->toucher->cost.value < one_toucher_share * usage->pages ||
        usage->users < 2 || usage->others_cost < least_others_share * cost.value || is_near)
        return;
    verdict->processes++;
    verdict->users = usage->users > verdict->users ? usage->users : verdict->users;
    verdict->bytes = fmax(verdict->bytes, bytes);
    data_cost_add(&verdict->cost, cost);
}

static struct verdict judge(const struct data *data, uint32_t object, bool *is_interleaved)
{
    struct verdict verdict = {0};
    data_uses touchers = data_group(data, &data->touches, BY_THREAD, data_is_of_object, object);
    data_uses users = data_group(data, &data->uses, BY_THREAD, data_is_of_object, object);
    bool *is_spread = find_spread_touchers(data, object);
    struct usage *usage = find_usage(data->db, &touchers, &users);
    *is_interleaved = touchers.count && is_spread[touchers.at[0].thread];
    for (size_t p = 0; p < data->db->processes.count; p++)
        if (usage[p].toucher && !is_spread[usage[p].toucher->thread])
            judge_process(&verdict, data, &usage[p]);
    free(usage);
    free(is_spread);
    vec_free(&touchers);
    vec_free(&users);
    return verdict;
}

/* Such as "`grid` (setup, solver.c:41, 2.00 GB)". */
static struct label describe(const struct data *data, const struct data_object *object,
                             double bytes)
{
    struct label variable = data_variable(data, object), name = label_name(object->name, 40);
    return label_format("`%s` (%s%s%s, %s)", *variable.text ? variable.text : name.text,
                        *variable.text ? name.text : "", *variable.text ? ", " : "",
                        *label_place(data->db, object->context, 30).text
                            ? label_place(data->db, object->context, 30).text
                            : "stack",
                        label_bytes(bytes).text);
}

static uint32_t main_toucher(const struct data *data, uint32_t object)
{
    data_uses places = data_group(data, &data->touches, BY_FUNCTION, data_is_of_object, object);
    uint32_t frame = data_program_frame(data, places.at[0].context);
    vec_free(&places);
    return frame;
}

static void examine(findings *list, const struct data *data, const struct data_object *object)
{
    bool is_interleaved;
    struct verdict verdict = judge(data, object->id, &is_interleaved);
    double seconds = profile_seconds_per_unit(data->profile);
    struct data_cost cost = verdict.processes ? verdict.cost : object->cost;
    struct label remote = label_percent(cost.remote, cost.local + cost.remote);
    struct finding *finding = NULL;
    if (verdict.processes) {
        uint32_t frame = main_toucher(data, object->id);
        finding = findings_add(
            list, "serial-first-touch", cost.remote * seconds,
            "%s is first touched by one thread in `%s` and then used by %zu; initialise it in "
            "parallel. %s",
            describe(data, object, verdict.bytes).text, data_code_label(data, frame, 40).text,
            verdict.users,
            data->numa_nodes > 1
                ? label_format("%s of its use is from another NUMA node.", remote.text).text
                : "That costs nothing with this machine's one NUMA node, but would with more.");
        finding->cause = frame;
    } else if (!is_interleaved && cost.remote > much_remote_share * cost.value &&
               object->bytes >= least_bytes) {
        finding = findings_add(
            list, "remote-memory", cost.remote * seconds,
            "%s has %s of its use from another NUMA node. Bind the threads, and have "
            "each initialise the part that it will use; or, if all use all of it, interleave it.",
            describe(data, object, object->bytes).text, remote.text);
    }
    if (finding) {
        finding->metric = data->profile->metric;
        finding->context = object->context;
    }
}

void find_numa_faults(findings *list, const struct profile *profile)
{
    struct data data;
    data_load(&data, profile);
    for (size_t i = 0; i < data.objects.count; i++)
        if (data.objects.at[i].cost.value > least_time_share * profile->total)
            examine(list, &data, &data.objects.at[i]);
    data_free(&data);
}
