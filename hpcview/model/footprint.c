/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/footprint.h"

#include <math.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/database/tables.h"

enum {
    TRACK_NAME = 1,
    TRACK_PROCESS,
};

enum {
    COUNTER_TIME = 1,
    COUNTER_TRACK,
    COUNTER_VALUE,
};

enum {
    WINDOWS = 5
};

/* Less is what buffers, caches and the measurement itself add to any run. */
static const double least_growth = 16 << 20, least_share = 0.1;

/* Each window's peak must pass the one before by a third of the mean rise. A program that allocates
 * and then works has one step, and one that frees what it takes has level peaks. */
static void find_growth(struct footprint *out, const struct db_process *process,
                        struct table_rows rows)
{
    double peaks[WINDOWS] = {0}, window_ns = (double)process->elapsed_ns / WINDOWS, value = 0;
    size_t row = 0;
    for (size_t window = 0; window < WINDOWS; window++) {
        double end_ns = (double)process->start_ns + (double)(window + 1) * window_ns;
        for (peaks[window] = value;
             row < rows.count && (window == WINDOWS - 1 ||
                                  (double)table_cell(rows, row, COUNTER_TIME).integer < end_ns);
             row++) {
            value = table_cell(rows, row, COUNTER_VALUE).real;
            peaks[window] = fmax(peaks[window], value);
        }
    }
    double growth = peaks[WINDOWS - 1] - peaks[0];
    bool is_steady = window_ns && peaks[0] && growth >= fmax(least_growth, least_share * peaks[0]);
    for (size_t window = 1; window < WINDOWS; window++)
        is_steady &= peaks[window] - peaks[window - 1] >= growth / (WINDOWS - 1) / 3;
    if (!is_steady)
        return;
    out->grew_from = peaks[0];
    out->grew_to = peaks[WINDOWS - 1];
    out->bytes_per_second = growth / ((WINDOWS - 1) * window_ns / 1e9);
}

static void read_track(struct footprint *footprints, const struct database *db, uint64_t track,
                       struct table_rows rows)
{
    struct table_rows tracks = database_table(db, TABLE_PROCESS_COUNTER_TRACK);
    if (track >= tracks.count)
        return;
    int64_t name = table_cell(tracks, track, TRACK_NAME).integer;
    int64_t process = table_cell(tracks, track, TRACK_PROCESS).integer;
    if (name == CELL_NULL || process == CELL_NULL)
        return;
    const char *text = database_text(db, (uint32_t)name);
    if (strcmp(text, "mem.rss") == 0)
        find_growth(&footprints[process], &db->processes.at[process], rows);
    if (strcmp(text, "mem.rss.watermark") == 0)
        for (size_t row = 0; row < rows.count; row++)
            footprints[process].peak =
                fmax(footprints[process].peak, table_cell(rows, row, COUNTER_VALUE).real);
}

struct footprint *footprints_of_processes(const struct database *db)
{
    struct footprint *footprints = alloc_zeroed(db->processes.count, sizeof *footprints);
    struct table_rows all = database_table(db, TABLE_COUNTER);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        int64_t track = table_cell(all, first, COUNTER_TRACK).integer;
        while (end < all.count && table_cell(all, end, COUNTER_TRACK).integer == track)
            end++;
        read_track(footprints, db, (uint64_t)track,
                   (struct table_rows){all.cells + first * all.width, end - first, all.width});
    }
    return footprints;
}
