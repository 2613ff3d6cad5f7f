/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/grid.h"

#include <stdio.h>

#include "lib/base/hash.h"

#define MAX_COLUMNS 500 /* higher thread numbers mean GPU streams */

/* Hatchet finds the fields of a file's name by their dashes. */
static void name_program(struct grid *grid)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    snprintf(grid->program, sizeof grid->program, "%s", database_text(grid->db, grid->db->title));
    for (char *c = grid->program; *(c += strspn(c, plain)); c++)
        *c = '_';
}

/* Ranks keep their numbers. Helpers, children, and ranks of further runs follow them. */
static void assign_rows(struct grid *grid)
{
    const struct database *db = grid->db;
    for (uint32_t rank = 0; rank < db->world_size; rank++)
        vec_push(&grid->process_of_row, DATABASE_NONE);
    grid->row_of_process = alloc_zeroed(db->processes.count, sizeof *grid->row_of_process);
    for (uint32_t i = 0; i < db->processes.count; i++) {
        uint32_t row = (uint32_t)db->processes.at[i].rank;
        if (row >= db->world_size || grid->process_of_row.at[row] != DATABASE_NONE) {
            row = (uint32_t)grid->process_of_row.count;
            vec_push(&grid->process_of_row, DATABASE_NONE);
        }
        grid->process_of_row.at[row] = i;
        grid->row_of_process[i] = row;
    }
}

/* Gaps in the threads' numbers are closed, but column 0 is kept for the main thread. */
static void assign_columns(struct grid *grid)
{
    const struct db_thread *threads = grid->db->threads.at;
    grid->column_of_thread = alloc_zeroed(grid->db->threads.count, sizeof(uint32_t));
    grid->column_count = 1;
    uint32_t column = 0;
    for (size_t i = 0; i < grid->db->threads.count; i++) {
        if (i == 0 || threads[i].process != threads[i - 1].process)
            column = threads[i].number != 0;
        else if (column + 1 < MAX_COLUMNS)
            column++;
        grid->column_of_thread[i] = column;
        if (column >= grid->column_count)
            grid->column_count = column + 1;
    }
}

void grid_init(struct grid *out, const struct database *db)
{
    *out = (struct grid){.db = db};
    name_program(out);
    assign_rows(out);
    assign_columns(out);
}

void grid_free(struct grid *grid)
{
    free(grid->row_of_process);
    vec_free(&grid->process_of_row);
    free(grid->column_of_thread);
}

char *grid_file_stem(const struct grid *grid, uint32_t row, uint32_t column)
{
    uint32_t host = 0, pid = 0, process = grid->process_of_row.at[row];
    if (process != DATABASE_NONE) {
        const struct db_process *owner = &grid->db->processes.at[process];
        host = (uint32_t)hash_text(0, database_text(grid->db, owner->host));
        pid = owner->pid;
    }
    return alloc_format("%s-%06u-%03u-%08x-%u-0", grid->program, row, column, host, pid);
}

bool grid_shares_with_next(const struct grid *grid, size_t thread)
{
    const struct database *db = grid->db;
    return thread + 1 < db->threads.count &&
           db->threads.at[thread + 1].process == db->threads.at[thread].process &&
           grid->column_of_thread[thread + 1] == grid->column_of_thread[thread];
}
