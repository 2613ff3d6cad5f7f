/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/footprint.h"

#include <math.h>
#include <string.h>

#include "lib/base/alloc.h"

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

uint32_t footprint_track_process(const struct database *db, struct table_rows tracks,
                                 uint64_t track, const char *name)
{
    if (track >= tracks.count)
        return DATABASE_NONE;
    int64_t text = table_cell(tracks, track, TRACK_NAME).integer;
    int64_t process = table_cell(tracks, track, TRACK_PROCESS).integer;
    if (text == CELL_NULL || process == CELL_NULL || strcmp(database_text(db, text), name) != 0)
        return DATABASE_NONE;
    return (uint32_t)process;
}

static void read_track(struct footprint *footprints, const struct database *db,
                       struct table_rows tracks, struct table_rows rows)
{
    uint64_t track = (uint64_t)table_cell(rows, 0, COUNTER_TRACK).integer;
    uint32_t process = footprint_track_process(db, tracks, track, TRACK_RESIDENT);
    if (process != DATABASE_NONE)
        find_growth(&footprints[process], &db->processes.at[process], rows);
    process = footprint_track_process(db, tracks, track, "mem.rss.watermark");
    for (size_t row = 0; process != DATABASE_NONE && row < rows.count; row++)
        footprints[process].peak =
            fmax(footprints[process].peak, table_cell(rows, row, COUNTER_VALUE).real);
}

struct footprint *footprints_of_processes(const struct database *db)
{
    struct footprint *footprints = alloc_zeroed(db->processes.count, sizeof *footprints);
    struct table_rows tracks = database_table(db, TABLE_PROCESS_COUNTER_TRACK);
    for (struct table_rows rest = database_table(db, TABLE_COUNTER); rest.count;)
        read_track(footprints, db, tracks, table_take_group(&rest, COUNTER_TRACK));
    return footprints;
}
