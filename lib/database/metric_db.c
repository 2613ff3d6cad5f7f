/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/metric_db.h"

#include <endian.h>

#include "lib/database/grid.h"
#include "lib/database/staging.h"
#include "lib/database/tally.h"

struct header {
    char magic[24];
    uint32_t node_count, cell_count; /* big-endian */
};

struct metric_db {
    const struct database *db;
    struct grid grid;
    struct tally tally;
    uint64_t *cells; /* big-endian; all zeros between files */
};

static size_t cell_count(const struct metric_db *files)
{
    return 2 * files->tally.layout->nodes.count * files->db->metrics.count;
}

struct metric_db *metric_db_begin(const struct database *db, const struct layout *layout,
                                  struct error *err)
{
    if (db->world_size > GRID_MAX_ROWS || db->processes.count > GRID_MAX_ROWS) {
        error_set(err, "metric-db files cannot number more than %d processes; give --metric-db no",
                  GRID_MAX_ROWS);
        return NULL;
    }
    struct metric_db *files = alloc_zeroed(1, sizeof *files);
    files->db = db;
    grid_init(&files->grid, db);
    tally_init(&files->tally, db, layout);
    files->cells = alloc_zeroed(cell_count(files), sizeof *files->cells);
    return files;
}

void metric_db_free(struct metric_db *files)
{
    grid_free(&files->grid);
    tally_free(&files->tally);
    free(files->cells);
    free(files);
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
    char *stem = grid_file_stem(&files->grid, row, column);
    char *name = alloc_format("1.%s.metric-db", stem);
    free(stem);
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

int metric_db_add_thread(struct metric_db *files, size_t thread, const struct db_value *values,
                         size_t count, struct error *err)
{
    tally_add(&files->tally, values, count);
    if (grid_shares_with_next(&files->grid, thread))
        return 0;
    tally_sum(&files->tally, EXCLUSIVE_AS_HATCHET);
    fill_cells(files);
    uint32_t row = files->grid.row_of_process[files->db->threads.at[thread].process];
    int rc = write_file(files, row, files->grid.column_of_thread[thread], err);
    tally_clear(&files->tally);
    memset(files->cells, 0, cell_count(files) * sizeof *files->cells);
    return rc;
}

int metric_db_finish(struct metric_db *files, struct error *err)
{
    const struct grid *grid = &files->grid;
    size_t count = grid->process_of_row.count * grid->column_count;
    bool *has_thread = alloc_zeroed(count, sizeof *has_thread);
    for (size_t i = 0; i < files->db->threads.count; i++) {
        size_t row = grid->row_of_process[files->db->threads.at[i].process];
        has_thread[row * grid->column_count + grid->column_of_thread[i]] = true;
    }
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        if (!has_thread[i])
            rc = write_file(files, i / grid->column_count, i % grid->column_count, err);
    free(has_thread);
    return rc;
}
