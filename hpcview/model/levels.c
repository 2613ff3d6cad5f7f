/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/levels.h"

#include <math.h>

#include "hpcview/model/footprint.h"
#include "hpcview/model/selection.h"
#include "lib/database/data_tables.h"

struct point {
    uint64_t time_ns;
    double bytes;   /* from then on */
    double highest; /* since the point before */
};

static struct point point_at(struct table_rows rows, size_t row, enum level_kind kind)
{
    if (kind == LEVEL_RESIDENT)
        return (struct point){.time_ns = (uint64_t)table_cell(rows, row, COUNTER_TIME).integer,
                              .bytes = table_cell(rows, row, COUNTER_VALUE).real};
    return (struct point){(uint64_t)table_cell(rows, row, DATA_LIVE_TIME).integer,
                          (double)table_cell(rows, row, DATA_LIVE_BYTES).integer,
                          (double)table_cell(rows, row, DATA_LIVE_HIGHEST).integer};
}

static void add_process(struct spread *levels, const struct database *db, uint64_t index,
                        struct table_rows rows, enum level_kind kind, struct time_axis axis,
                        const uint64_t *ends_ns)
{
    if (index >= db->processes.count || db->processes.at[index].rank < 0 ||
        !selection_has_process(db, index))
        return;
    const struct db_process *process = &db->processes.at[index];
    size_t row = 0;
    double bytes = 0;
    for (; row < rows.count && point_at(rows, row, kind).time_ns < axis.start_ns; row++)
        bytes = point_at(rows, row, kind).bytes;
    uint64_t start_ns = axis.start_ns;
    for (size_t column = 0;
         column < axis.columns && start_ns <= process->start_ns + process->elapsed_ns; column++) {
        uint64_t end_ns = ends_ns[column];
        double most = bytes;
        for (; row < rows.count && point_at(rows, row, kind).time_ns <= end_ns; row++) {
            struct point point = point_at(rows, row, kind);
            bytes = point.bytes;
            most = fmax(most, fmax(bytes, point.highest));
        }
        if (row)
            spread_add(&levels[column], index, most);
        start_ns = end_ns;
    }
}

struct spread *levels_over_time(const struct database *db, enum level_kind kind,
                                struct time_axis axis)
{
    struct spread *levels = alloc_zeroed(axis.columns, sizeof *levels);
    uint64_t *ends_ns = alloc_zeroed(axis.columns, sizeof *ends_ns);
    for (size_t column = 0; column < axis.columns; column++)
        ends_ns[column] = axis_time_ns(axis, (double)column + 1);
    bool is_resident = kind == LEVEL_RESIDENT;
    struct table_rows rest = database_table(db, is_resident ? TABLE_COUNTER : TABLE_DATA_LIVE);
    size_t key_column = is_resident ? COUNTER_TRACK : DATA_LIVE_PROCESS;
    struct table_rows tracks = database_table(db, TABLE_PROCESS_COUNTER_TRACK);
    while (rest.count) {
        struct table_rows rows = table_take_group(&rest, key_column);
        uint64_t key = (uint64_t)table_cell(rows, 0, key_column).integer;
        add_process(levels, db,
                    is_resident ? footprint_track_process(db, tracks, key, TRACK_RESIDENT) : key,
                    rows, kind, axis, ends_ns);
    }
    free(ends_ns);
    return levels;
}
