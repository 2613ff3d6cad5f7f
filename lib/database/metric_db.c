/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/metric_db.h"

#include <endian.h>

#include "lib/database/staging.h"
#include "lib/database/tally.h"

#define MAX_ROWS 1000000 /* a rank has six digits */
#define MAX_COLUMNS 500  /* higher thread numbers mean GPU streams, so the last takes the rest */

struct header {
    char magic[24];
    uint32_t node_count, cell_count; /* big-endian */
};

/* A row of the grid is a rank, and a column is a thread. */
struct metric_db {
    const struct database *db;
    char program[64];
    uint32_t *row_of_process;
    VEC(uint32_t) process_of_row; /* DATABASE_NONE for a missing rank */
    uint32_t *column_of_thread;
    uint32_t column_count;
    bool *is_written; /* by row, then column */
    struct tally tally;
    uint64_t *cells; /* big-endian; all zeros between files */
};

/* Hatchet finds the fields of a file's name by their dashes. */
static void name_program(struct metric_db *files)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    snprintf(files->program, sizeof files->program, "%s",
             database_text(files->db, files->db->title));
    for (char *c = files->program; *(c += strspn(c, plain)); c++)
        *c = '_';
}

/* Ranks keep their numbers. Helpers, children, and ranks of further runs follow them. */
static void assign_rows(struct metric_db *files)
{
    const struct database *db = files->db;
    for (uint32_t rank = 0; rank < db->world_size; rank++)
        vec_push(&files->process_of_row, DATABASE_NONE);
    files->row_of_process = alloc_zeroed(db->processes.count, sizeof *files->row_of_process);
    for (uint32_t i = 0; i < db->processes.count; i++) {
        uint32_t row = (uint32_t)db->processes.at[i].rank;
        if (row >= db->world_size || files->process_of_row.at[row] != DATABASE_NONE) {
            row = (uint32_t)files->process_of_row.count;
            vec_push(&files->process_of_row, DATABASE_NONE);
        }
        files->process_of_row.at[row] = i;
        files->row_of_process[i] = row;
    }
}

/* Gaps in the threads' numbers are closed, but column 0 is kept for the main thread. */
static void assign_columns(struct metric_db *files)
{
    const struct db_thread *threads = files->db->threads.at;
    files->column_of_thread = alloc_zeroed(files->db->threads.count, sizeof(uint32_t));
    files->column_count = 1;
    uint32_t column = 0;
    for (size_t i = 0; i < files->db->threads.count; i++) {
        if (i == 0 || threads[i].process != threads[i - 1].process)
            column = threads[i].number != 0;
        else if (column + 1 < MAX_COLUMNS)
            column++;
        files->column_of_thread[i] = column;
        if (column >= files->column_count)
            files->column_count = column + 1;
    }
}

static size_t cell_count(const struct metric_db *files)
{
    return 2 * files->tally.layout->nodes.count * files->db->metrics.count;
}

struct metric_db *metric_db_begin(const struct database *db, const struct layout *layout,
                                  struct error *err)
{
    if (db->world_size > MAX_ROWS || db->processes.count > MAX_ROWS) {
        error_set(err, "metric-db files cannot number more than %d processes; give --metric-db no",
                  MAX_ROWS);
        return NULL;
    }
    struct metric_db *files = alloc_zeroed(1, sizeof *files);
    files->db = db;
    name_program(files);
    assign_rows(files);
    assign_columns(files);
    files->is_written = alloc_zeroed(files->process_of_row.count, files->column_count);
    tally_init(&files->tally, db, layout);
    files->cells = alloc_zeroed(cell_count(files), sizeof *files->cells);
    return files;
}

void metric_db_free(struct metric_db *files)
{
    free(files->row_of_process);
    vec_free(&files->process_of_row);
    free(files->column_of_thread);
    free(files->is_written);
    tally_free(&files->tally);
    free(files->cells);
    free(files);
}

static char *file_name(const struct metric_db *files, uint32_t row, uint32_t column)
{
    uint32_t host = 0, pid = 0, process = files->process_of_row.at[row];
    if (process != DATABASE_NONE) {
        const struct db_process *owner = &files->db->processes.at[process];
        host = (uint32_t)hash_text(0, database_text(files->db, owner->host));
        pid = owner->pid;
    }
    return alloc_format("1.%s-%06u-%03u-%08x-%u-0.metric-db", files->program, row, column, host,
                        pid);
}

/* Pages of zeros are left as holes, as most of a thread's file is nothing else. */
static void write_cells(FILE *out, const uint64_t *cells, size_t count)
{
    static const uint64_t zeros[512];
    size_t skipped = 0;
    for (size_t done = 0, part; done < count; done += part) {
        part = count - done < COUNT_OF(zeros) ? count - done : COUNT_OF(zeros);
        if (done + part < count && memcmp(cells + done, zeros, part * sizeof *cells) == 0) {
            skipped += part;
            continue;
        }
        if (skipped)
            fseeko(out, (off_t)(skipped * sizeof *cells), SEEK_CUR);
        skipped = 0;
        fwrite(cells + done, sizeof *cells, part, out);
    }
}

static int write_file(struct metric_db *files, uint32_t row, uint32_t column, struct error *err)
{
    files->is_written[(size_t)row * files->column_count + column] = true;
    char *name = file_name(files, row, column);
    FILE *out = staging_create(name, err);
    int rc = -1;
    if (out) {
        struct header header = {"HPCPROF-metricdb__00.10b",
                                htobe32((uint32_t)files->tally.layout->nodes.count),
                                htobe32((uint32_t)(2 * files->db->metrics.count))};
        fwrite(&header, sizeof header, 1, out);
        write_cells(out, files->cells, cell_count(files));
        rc = staging_close(out, name, err);
    }
    free(name);
    return rc;
}

static void fill_cells(struct metric_db *files)
{
    const struct tally *tally = &files->tally;
    for (size_t i = 0; i < tally->touched.count; i++)
        for (size_t cell = 0; cell < 2 * tally->metric_count; cell++) {
            uint32_t node = tally->touched.at[i];
            double value = tally_value(tally, node, cell / 2, cell & 1);
            uint64_t bits;
            memcpy(&bits, &value, sizeof bits);
            files->cells[tally_cell(tally, node, 0) + cell] = htobe64(bits);
        }
}

static bool shares_file_with_next(const struct metric_db *files, size_t thread)
{
    const struct database *db = files->db;
    return thread + 1 < db->threads.count &&
           db->threads.at[thread + 1].process == db->threads.at[thread].process &&
           files->column_of_thread[thread + 1] == files->column_of_thread[thread];
}

int metric_db_add_thread(struct metric_db *files, size_t thread, const struct db_value *values,
                         size_t count, struct error *err)
{
    tally_add(&files->tally, values, count);
    if (shares_file_with_next(files, thread))
        return 0;
    tally_sum(&files->tally, EXCLUSIVE_AS_HATCHET);
    fill_cells(files);
    uint32_t row = files->row_of_process[files->db->threads.at[thread].process];
    int rc = write_file(files, row, files->column_of_thread[thread], err);
    tally_clear(&files->tally);
    memset(files->cells, 0, cell_count(files) * sizeof *files->cells);
    return rc;
}

int metric_db_finish(struct metric_db *files, struct error *err)
{
    const bool *is_written = files->is_written;
    for (uint32_t row = 0; row < files->process_of_row.count; row++)
        for (uint32_t column = 0; column < files->column_count; column++)
            if (!*is_written++ && write_file(files, row, column, err) < 0)
                return -1;
    return 0;
}
