/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/traffic.h"

#include "lib/base/alloc.h"
#include "lib/database/tables.h"

enum {
    SOURCE,
    MESSAGE_DESTINATION,
    MESSAGE_COUNT,
    SIZE_LEAST = 1,
    SIZE_COUNT = 3,
};

/* In both tables, the bytes follow the count. */
static struct traffic traffic_at(struct table_rows rows, size_t row, size_t count_column)
{
    return (struct traffic){(double)table_cell(rows, row, count_column).integer,
                            (double)table_cell(rows, row, count_column + 1).integer};
}

static void add_traffic(struct traffic *sum, struct traffic more)
{
    sum->messages += more.messages;
    sum->bytes += more.bytes;
}

/* Huge for a rank that is below the first, or null. */
static uint64_t place_at(struct table_rows rows, size_t row, size_t column, uint32_t first)
{
    return (uint64_t)table_cell(rows, row, column).integer - first;
}

static void offer_pair(struct traffic_matrix *matrix, struct traffic_pair pair)
{
    size_t place = matrix->pair_count < TRAFFIC_MAX_PAIRS ? matrix->pair_count : TRAFFIC_MAX_PAIRS;
    matrix->pair_count++;
    for (; place && matrix->heaviest[place - 1].traffic.bytes < pair.traffic.bytes; place--)
        if (place < TRAFFIC_MAX_PAIRS)
            matrix->heaviest[place] = matrix->heaviest[place - 1];
    if (place < TRAFFIC_MAX_PAIRS)
        matrix->heaviest[place] = pair;
}

void traffic_make(struct traffic_matrix *out, const struct database *db,
                  struct traffic_window window, uint32_t most_cells)
{
    uint32_t group = (window.span - 1) / most_cells + 1, side = (window.span - 1) / group + 1;
    *out = (struct traffic_matrix){side, group,
                                   .cells = alloc_zeroed((size_t)side * side, sizeof *out->cells)};
    struct table_rows rows = database_table(db, TABLE_MESSAGE);
    for (size_t row = 0; row < rows.count; row++) {
        uint64_t down = place_at(rows, row, SOURCE, window.first_source);
        uint64_t across = place_at(rows, row, MESSAGE_DESTINATION, window.first_destination);
        if (down >= window.span || across >= window.span)
            continue;
        struct traffic traffic = traffic_at(rows, row, MESSAGE_COUNT);
        add_traffic(&out->cells[down / group * side + across / group], traffic);
        add_traffic(&out->total, traffic);
        offer_pair(out, (struct traffic_pair){window.first_source + down,
                                              window.first_destination + across, traffic});
    }
    rows = database_table(db, TABLE_MESSAGE_SIZE);
    for (size_t row = 0; row < rows.count; row++) {
        uint64_t least = (uint64_t)table_cell(rows, row, SIZE_LEAST).integer;
        if (place_at(rows, row, SOURCE, window.first_source) < window.span)
            add_traffic(&out->sizes[least ? 64 - __builtin_clzll(least) : 0],
                        traffic_at(rows, row, SIZE_COUNT));
    }
}
