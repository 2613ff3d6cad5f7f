/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds arrays that lie far from the threads that use them. Each process is judged by itself. */
#include <math.h>

#include "hpcview/data/names.h"
#include "hpcview/findings/findings.h"

static const double least_time_share = 0.02;   /* of the run, on the object */
static const double least_bytes = 1 << 20;     /* touched in one process; less stays in a cache */
static const double one_toucher_share = 0.9;   /* of the pages */
static const double least_others_share = 0.25; /* of the object's time, in the other threads */
static const double least_remote_share = 0.15, much_remote_share = 0.35;

struct verdict {
    size_t users, processes; /* the most in any process with the fault, and how many have it */
    double bytes;            /* touched in the largest */
    struct data_cost cost;   /* in those processes */
    uint32_t toucher;
};

/* Whether the pages lie on several nodes although one thread touched them, as when interleaved. */
static bool is_spread(const struct data *data, uint32_t object, const struct data_use *toucher)
{
    struct table_rows rows = database_table(data->db, TABLE_DATA_TOUCH);
    double by_node[64] = {0}, most = 0, all = 0;
    for (size_t i = 0; i < rows.count; i++) {
        int64_t node = table_cell(rows, i, DATA_TOUCH_NODE).integer;
        if (table_cell(rows, i, DATA_TOUCH_OBJECT).integer != object || node < 0 ||
            table_cell(rows, i, DATA_TOUCH_THREAD).integer != toucher->thread)
            continue;
        double pages = (double)table_cell(rows, i, DATA_TOUCH_PAGES).integer;
        most = fmax(most, by_node[node % 64] += pages);
        all += pages;
    }
    return most < 0.6 * all;
}

static bool is_in(const struct data *data, const struct data_use *use, uint32_t process)
{
    return data->db->threads.at[use->thread].process == process;
}

static void judge_process(struct verdict *verdict, const struct data *data,
                          const struct data_use *toucher, double pages, const data_uses *users)
{
    uint32_t process = data->db->threads.at[toucher->thread].process;
    struct data_cost cost = {0};
    double others = 0, most = 0;
    size_t count = 0;
    for (const struct data_use *user = users->at; user < users->at + users->count; user++) {
        if (!is_in(data, user, process))
            continue;
        most = fmax(most, user->cost.value); /* the first */
        count += user->cost.value >= 0.1 * most;
        others += user->thread == toucher->thread ? 0 : user->cost.value;
        cost = (struct data_cost){cost.value + user->cost.value, cost.local + user->cost.local,
                                  cost.remote + user->cost.remote};
    }
    bool is_near =
        data->numa_nodes > 1 && cost.remote < least_remote_share * (cost.local + cost.remote);
    if (pages * data->page_size < least_bytes || toucher->cost.value < one_toucher_share * pages ||
        count < 2 || others < least_others_share * cost.value || is_near ||
        is_spread(data, toucher->object, toucher))
        return;
    if (!verdict->processes++)
        verdict->toucher = toucher->thread;
    verdict->users = count > verdict->users ? count : verdict->users;
    verdict->bytes = fmax(verdict->bytes, pages * data->page_size);
    verdict->cost.local += cost.local;
    verdict->cost.remote += cost.remote;
}

static struct verdict judge(const struct data *data, uint32_t object, bool *is_interleaved)
{
    struct verdict verdict = {0};
    data_uses touchers = data_group(data, &data->touches, BY_THREAD, data_is_of_object, object);
    data_uses users = data_group(data, &data->uses, BY_THREAD, data_is_of_object, object);
    double *pages = alloc_zeroed(data->db->processes.count, sizeof *pages);
    for (size_t i = 0; i < touchers.count; i++)
        pages[data->db->threads.at[touchers.at[i].thread].process] += touchers.at[i].cost.value;
    *is_interleaved = touchers.count && is_spread(data, object, &touchers.at[0]);
    for (size_t i = 0; i < touchers.count; i++) {
        double *total = &pages[data->db->threads.at[touchers.at[i].thread].process];
        if (*total > 0) /* its greatest toucher comes first */
            judge_process(&verdict, data, &touchers.at[i], *total, &users);
        *total = 0;
    }
    free(pages);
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
