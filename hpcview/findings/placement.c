/* SPDX-License-Identifier: BSD-3-Clause */
/* Threads that are bound to too few cores while others are free, and threads that keep moving. */
#include <math.h>

#include "hpcview/findings/findings.h"
#include "hpcview/label.h"
#include "hpcview/model/columns.h"
#include "lib/base/intern.h"

/* A busy thread, or all those on one host with the same cores. */
struct group {
    int64_t host, cores, core_count;
    double demand; /* the cores that they could have kept busy */
    double seconds;
    uint32_t thread_count, first_process, last_process;
};

typedef VEC(struct group) group_list;

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return COMPARE(a->host, b->host)       ?:
           COMPARE(a->cores, b->cores)     ?:
                                             COMPARE(a->first_process, b->first_process);
}

static group_list group_threads(const struct database *db, struct table_rows rows)
{
    group_list groups = {0};
    for (size_t i = 0; i < rows.count; i++) {
        if (table_cell(rows, i, PLACEMENT_CORES).integer == CELL_NULL ||
            table_cell(rows, i, PLACEMENT_THREAD).integer == CELL_NULL)
            continue;
        uint32_t process = db->threads.at[table_cell(rows, i, PLACEMENT_THREAD).integer].process;
        double seconds = table_cell(rows, i, PLACEMENT_CPU_SECONDS).real;
        double demand = (seconds + table_cell(rows, i, PLACEMENT_QUEUED_SECONDS).real) * 1e9 /
                        fmax((double)db->processes.at[process].elapsed_ns, 1);
        /* Ranks of one job run together; a helper may have run before or after them. */
        if (demand >= 0.1 && db->processes.at[process].rank >= 0)
            vec_push(&groups, (struct group){db->processes.at[process].host,
                                             table_cell(rows, i, PLACEMENT_CORES).integer,
                                             table_cell(rows, i, PLACEMENT_CORE_COUNT).integer,
                                             fmin(demand, 1), seconds, 1, process, process});
    }
    vec_sort(&groups, compare_groups);
    size_t kept = 0;
    for (size_t i = 0; i < groups.count; i++) {
        struct group next = groups.at[i], *last = &groups.at[kept ? kept - 1 : 0];
        if (!kept || last->host != next.host || last->cores != next.cores) {
            groups.at[kept++] = next;
            continue;
        }
        last->demand += next.demand;
        last->seconds += next.seconds;
        last->thread_count++;
        last->last_process = next.last_process;
    }
    groups.count = kept;
    return groups;
}

/* For each group, the cores of its host that no group uses. The caller frees them. */
static double *find_free_cores(const struct database *db, const group_list *groups)
{
    INTERNED(int64_t) names = {0};
    double *by_host = alloc_zeroed(groups->count, sizeof *by_host);
    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = &groups->at[i];
        by_host[intern(&names, group->host)] -=
            fmin(group->thread_count, (double)group->core_count);
    }
    struct table_rows hosts = database_table(db, TABLE_HOST);
    bool *is_counted = alloc_zeroed(names.count, sizeof *is_counted);
    for (size_t i = 0; i < hosts.count; i++) {
        int64_t name = table_cell(hosts, i, HOST_NAME).integer;
        int64_t cores = table_cell(hosts, i, HOST_CORE_COUNT).integer;
        uint32_t host = intern_find(&names, &name);
        if (host != INTERN_ABSENT && cores && !is_counted[host]) {
            is_counted[host] = true;
            by_host[host] += (double)cores;
        }
    }
    double *by_group = alloc_zeroed(groups->count, sizeof *by_group);
    for (size_t i = 0; i < groups->count; i++)
        by_group[i] = by_host[intern(&names, groups->at[i].host)];
    free(is_counted);
    free(by_host);
    intern_free(&names);
    return by_group;
}

static void find_shared_cores(findings *list, const struct database *db, struct table_rows rows)
{
    group_list groups = group_threads(db, rows);
    double *free_cores = find_free_cores(db, &groups);
    const struct group *worst = NULL;
    double at_stake = 0, most = 0, spare = 0;
    size_t count = 0;
    for (size_t i = 0; i < groups.count; i++) {
        const struct group *group = &groups.at[i];
        double excess = group->demand / fmax((double)group->core_count, 1) - 1;
        double unused = excess > 0.25 ? free_cores[i] : 0;
        if (unused < 1)
            continue;
        count++;
        at_stake += excess * group->seconds;
        if (!worst || excess * group->seconds > most)
            worst = group, most = excess * group->seconds, spare = unused;
    }
    if (worst)
        findings_add(
            list, "shared-core", at_stake,
            "%u busy threads of %s are bound to %s %s of %s, while the job leaves %s there "
            "unused%s. "
            "Give each thread a core, as with mpirun --map-by slot:pe=THREADS or srun -c THREADS.",
            worst->thread_count,
            worst->first_process == worst->last_process
                ? label_format("rank %d", db->processes.at[worst->first_process].rank).text
                : "several ranks",
            worst->core_count == 1 ? "core" : "cores",
            label_fit(database_text(db, (uint32_t)worst->cores), 30).text,
            label_fit(database_text(db, (uint32_t)worst->host), 30).text,
            label_count(spare, "core", "cores").text,
            count > 1 ? label_format(" (and likewise in %zu more places)", count - 1).text : "");
    free(free_cores);
    vec_free(&groups);
}

/* A move every few samples means that a thread's caches are never warm for long. */
static void find_migrations(findings *list, struct table_rows rows)
{
    double threads = 0, moves = 0, seconds = 0;
    for (size_t i = 0; i < rows.count; i++) {
        double moved = (double)table_cell(rows, i, PLACEMENT_MOVES).integer;
        if (moved < 50 || moved < 0.25 * (double)table_cell(rows, i, PLACEMENT_SAMPLES).integer ||
            table_cell(rows, i, PLACEMENT_CORE_COUNT).integer == 1)
            continue;
        threads++;
        moves += moved;
        seconds += table_cell(rows, i, PLACEMENT_CPU_SECONDS).real;
    }
    if (threads > 0 && seconds > 0)
        findings_add(list, "migration", 0,
                     "%s moved between CPUs at least %.0f times a second, which empties caches. "
                     "Bind them, as with OMP_PROC_BIND=true or mpirun --bind-to core.",
                     label_count(threads, "thread", "threads").text, moves / seconds);
}

void find_placement(findings *list, const struct profile *profile)
{
    struct table_rows rows = database_table(profile->db, TABLE_PLACEMENT);
    find_shared_cores(list, profile->db, rows);
    find_migrations(list, rows);
}
