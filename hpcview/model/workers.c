/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/workers.h"

#include <math.h>
#include <string.h>

#include "hpcview/model/columns.h"
#include "hpcview/model/health.h"
#include "hpcview/model/selection.h"
#include "hpcview/model/spread.h"
#include "lib/base/files.h"

struct process_facts {
    double seconds, outside_mpi, queued_in_mpi_run;
    bool has_mpi;
    double team, team_start;
    double busiest;
    uint32_t workers;
};

struct thread_facts {
    double cpu, queued, active;
};

static struct process_facts *learn_processes(const struct database *db)
{
    struct process_facts *all = alloc_zeroed(db->processes.count, sizeof *all);
    for (size_t p = 0; p < db->processes.count; p++)
        all[p].seconds = (double)db->processes.at[p].elapsed_ns / 1e9;
    struct table_rows ranks = database_table(db, TABLE_MPI_RANK);
    for (size_t row = 0; row < ranks.count; row++) {
        int64_t process = table_cell(ranks, row, RANK_PROCESS).integer;
        if (process == CELL_NULL)
            continue;
        struct process_facts *facts = &all[process];
        facts->has_mpi = true;
        facts->outside_mpi = fmax(facts->seconds - table_cell(ranks, row, RANK_SECONDS).real, 0);
        facts->seconds -= facts->outside_mpi;
        facts->queued_in_mpi_run = table_cell(ranks, row, RANK_QUEUED_SECONDS).real;
    }
    struct health health = health_read(db);
    for (size_t p = 0; p < db->processes.count; p++) {
        all[p].team = health.processes[p].team;
        all[p].team_start = health.processes[p].team_start_seconds;
        all[p].seconds = fmax(all[p].seconds - health.processes[p].stopped_seconds, 0);
    }
    health_free(&health);
    return all;
}

/* Wall time does not tell sleep from work, but sleep lies in the C library, and little work does.
 */
static bool may_be_asleep(const struct database *db, uint32_t line)
{
    const struct db_scope *scope = context_scope(db, line);
    const char *module = path_base(database_text(db, scope->module));
    bool is_libc = !strncmp(module, "libc.", 5) || !strncmp(module, "libc-", 5) ||
                   !strncmp(module, "libpthread", 10);
    return is_libc && !strstr(database_text(db, db->scopes.at[scope->function].name), "mem");
}

/* An imported database may have no CPU time at all. Its first metric then shows who worked. */
static bool lacks_cpu_time(const struct database *db)
{
    return health_imported_version(db) && metric_named(db, "cputime") == DATABASE_NONE &&
           db->metrics.count && !metric_is_bytes(db, 0);
}

static struct thread_facts *learn_threads(const struct database *db)
{
    struct thread_facts *all = alloc_zeroed(db->threads.count, sizeof *all);
    struct table_rows rows = database_table(db, TABLE_PLACEMENT);
    for (size_t row = 0; row < rows.count; row++) {
        int64_t thread = table_cell(rows, row, PLACEMENT_THREAD).integer;
        if (thread != CELL_NULL)
            all[thread] = (struct thread_facts){
                .cpu = table_cell(rows, row, PLACEMENT_CPU_SECONDS).real,
                .queued = table_cell(rows, row, PLACEMENT_QUEUED_SECONDS).real};
    }
    bool by_first = lacks_cpu_time(db), by_wall = by_first && metric_is_wall_time(db, 0);
    bool *is_active = alloc_zeroed(db->metrics.count, sizeof *is_active);
    for (uint32_t metric = 0; metric < db->metrics.count; metric++)
        is_active[metric] =
            by_first ? !metric
                     : metric_is_named(db, metric, "cputime") || metric_is_waiting(db, metric);
    for (size_t t = 0; t < db->threads.count; t++) {
        const struct db_thread *thread = &db->threads.at[t];
        for (size_t i = 0; i < thread->value_count; i++) {
            const struct db_value *value = &db->values.at[thread->first_value + i];
            if (is_active[value->metric] && !(by_wall && may_be_asleep(db, value->context)))
                all[t].active += value->value;
        }
        all[t].active = fmax(all[t].active, all[t].cpu);
    }
    free(is_active);
    return all;
}

/* A process that is no rank is held against the whole run, so that a wrapper script is left out. */
static void choose_workers(struct workers *workers, const struct database *db,
                           struct process_facts *processes, const struct thread_facts *threads)
{
    double busiest = 0;
    for (size_t t = 0; t < db->threads.count; t++) {
        struct process_facts *process = &processes[db->threads.at[t].process];
        process->busiest = fmax(process->busiest, threads[t].active);
        busiest = fmax(busiest, threads[t].active);
    }
    for (size_t t = 0; t < db->threads.count; t++) {
        uint32_t p = db->threads.at[t].process;
        double least =
            SPREAD_IDLE_SHARE * (db->processes.at[p].rank >= 0 ? processes[p].busiest : busiest);
        bool works = threads[t].active >= least;
        processes[p].workers += works;
        workers->of_thread[t].works = works && selection_has_thread(db, t);
        workers->count += workers->of_thread[t].works;
    }
}

static void time_workers(struct workers *workers, const struct database *db,
                         const struct process_facts *processes, const struct thread_facts *threads)
{
    double longest = 0, cpu = 0, queued = 0, stretch = INFINITY;
    for (size_t p = 0; p < db->processes.count; p++)
        longest = fmax(longest, processes[p].has_mpi ? processes[p].seconds : 0);
    for (size_t t = 0; t < db->threads.count; t++) {
        const struct db_thread *thread = &db->threads.at[t];
        const struct process_facts *process = &processes[thread->process];
        struct worker *worker = &workers->of_thread[t];
        if (!worker->works)
            continue;
        worker->seconds = process->seconds;
        worker->queued = process->has_mpi ? process->queued_in_mpi_run : threads[t].queued;
        worker->spans_run = !thread->number && db->processes.at[thread->process].rank >= 0 &&
                            (process->workers == 1 || process->team > 1);
        if (process->has_mpi && !thread->number)
            worker->done_early = longest - process->seconds;
        if (!thread->number && process->team > 1)
            worker->unstarted =
                (process->team - 1) * fmax(process->team_start - process->outside_mpi, 0);
        cpu += threads[t].cpu;
        queued += threads[t].queued;
        if (threads[t].cpu > 0)
            stretch = fmin(stretch, 1 + fmax(threads[t].queued, 0) / threads[t].cpu);
    }
    workers->queued_share = queued > 0 ? queued / (cpu + queued) : 0;
    workers->stretch = isfinite(stretch) ? stretch : 1;
}

struct workers workers_find(const struct database *db)
{
    struct workers workers = {.of_thread = alloc_zeroed(db->threads.count, sizeof(struct worker))};
    struct process_facts *processes = learn_processes(db);
    struct thread_facts *threads = learn_threads(db);
    choose_workers(&workers, db, processes, threads);
    time_workers(&workers, db, processes, threads);
    free(threads);
    free(processes);
    return workers;
}
