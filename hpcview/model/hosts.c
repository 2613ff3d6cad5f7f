/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/hosts.h"

#include "hpcview/model/columns.h"
#include "hpcview/model/selection.h"
#include "lib/base/intern.h"
#include "lib/base/number_list.h"

/* NULL if the row is of no selected thread. */
static const struct db_process *read_thread(struct placed_thread *out, const struct database *db,
                                            struct table_rows rows, size_t row)
{
    int64_t thread = table_cell(rows, row, PLACEMENT_THREAD).integer;
    int64_t cpus = table_cell(rows, row, PLACEMENT_CPUS).integer;
    if (thread == CELL_NULL || cpus == CELL_NULL || !selection_has_thread(db, thread))
        return NULL;
    *out = (struct placed_thread){thread, database_text(db, cpus),
                                  table_cell(rows, row, PLACEMENT_CPU_SECONDS).real,
                                  table_cell(rows, row, PLACEMENT_QUEUED_SECONDS).real,
                                  (double)table_cell(rows, row, PLACEMENT_MOVES).integer};
    return &db->processes.at[db->threads.at[thread].process];
}

host_summaries hosts_find(const struct database *db)
{
    host_summaries hosts = {0};
    INTERNED(uint32_t) names = {0};
    struct table_rows rows = database_table(db, TABLE_PLACEMENT);
    vec_reserve(&hosts, 1);
    for (size_t row = 0; row < rows.count; row++) {
        struct placed_thread thread;
        const struct db_process *process = read_thread(&thread, db, rows, row);
        if (!process)
            continue;
        uint32_t place = intern(&names, process->host);
        if (place >= hosts.count)
            vec_push(&hosts, (struct host_summary){process->host, .first_rank = process->rank,
                                                   .last_rank = process->rank});
        struct host_summary *host = &hosts.at[place];
        host->threads++;
        host->cpu_seconds += thread.cpu_seconds;
        host->queued_seconds += thread.queued_seconds;
        if (process->rank > host->last_rank)
            host->last_rank = process->rank;
    }
    intern_free(&names);
    return hosts;
}

static void find_cpus(struct host_map *map, const struct database *db, uint32_t name)
{
    int64_t layout = CELL_NULL;
    struct table_rows rows = database_table(db, TABLE_HOST);
    for (size_t row = 0; row < rows.count; row++)
        if (table_cell(rows, row, HOST_NAME).integer == name)
            layout = table_cell(rows, row, HOST_LAYOUT).integer;
    rows = database_table(db, TABLE_CPU);
    for (size_t row = 0; row < rows.count; row++)
        if (table_cell(rows, row, CPU_LAYOUT).integer == layout)
            vec_push(&map->cpus, (struct host_cpu){table_cell(rows, row, CPU_NUMBER).integer,
                                                   table_cell(rows, row, CPU_CORE).integer,
                                                   table_cell(rows, row, CPU_PACKAGE).integer,
                                                   table_cell(rows, row, CPU_NODE).integer,
                                                   table_cell(rows, row, CPU_ALLOWED).integer});
}

/* `shares`, by CPU number, is all zeros before and after. */
static void seat_thread(struct host_map *map, size_t index, db_samples samples, double *shares)
{
    for (size_t i = 0; i < samples.count; i++)
        shares[samples.at[i].cpu] += 1 / (double)samples.count;
    for (size_t i = 0; i < map->cpus.count; i++) {
        int64_t number = map->cpus.at[i].number;
        map->seats[index * map->cpus.count + i] = (struct seat){
            number_list_holds(map->threads.at[index].cpus, number) > 0, shares[(uint16_t)number]};
    }
    for (size_t i = 0; i < samples.count; i++)
        shares[samples.at[i].cpu] = 0;
}

int host_map_make(struct host_map *out, const struct database *db, uint32_t name,
                  size_t most_threads, struct error *err)
{
    *out = (struct host_map){0};
    find_cpus(out, db, name);
    struct table_rows rows = database_table(db, TABLE_PLACEMENT);
    for (size_t row = 0; row < rows.count && out->threads.count < most_threads; row++) {
        struct placed_thread thread;
        const struct db_process *process = read_thread(&thread, db, rows, row);
        if (process && process->host == name)
            vec_push(&out->threads, thread);
    }
    out->seats = alloc_zeroed(out->threads.count * out->cpus.count, sizeof *out->seats);
    double *shares = alloc_zeroed(UINT16_MAX + 1, sizeof *shares);
    struct selected_samples selected = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < out->threads.count; i++) {
        rc = selection_samples(&selected, db, out->threads.at[i].thread, err);
        seat_thread(out, i, selected.samples, shares);
    }
    vec_free(&selected.room);
    free(shares);
    return rc;
}

void host_map_free(struct host_map *map)
{
    vec_free(&map->cpus);
    vec_free(&map->threads);
    free(map->seats);
}
