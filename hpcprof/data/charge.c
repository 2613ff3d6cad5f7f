/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/data/data.h"

const struct measurement_metric data_metrics[DATA_METRICS] = {
    [METRIC_ALLOCATED] = {"allocated", UNIT_BYTES, .total = TOTAL_AS_CHARGED},
    [METRIC_CALLS] = {"allocations", UNIT_EVENTS, .total = TOTAL_AS_CHARGED},
    [METRIC_LEAKED] = {"leaked", UNIT_BYTES, .total = TOTAL_AS_CHARGED},
    [METRIC_PEAK_LIVE] = {"peak_live", UNIT_BYTES, .total = TOTAL_AS_CHARGED},
    [METRIC_FIRST_TOUCH] = {"first_touch", UNIT_PAGES, .total = TOTAL_AS_CHARGED},
};

static int compare_rows(const void *left, const void *right, void *table)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return COMPARE(measurement_row(table, a)[ORIGIN_ID], measurement_row(table, b)[ORIGIN_ID])
               ?: COMPARE(b, a);
}

row_list data_last_rows(const struct measurement_table *origins)
{
    row_list rows = {0};
    for (size_t i = 0; origins && i < origins->threads.count; i++)
        if (measurement_row(origins, i)[ORIGIN_KIND] < DATA_KINDS)
            vec_push(&rows, i);
    if (!rows.count)
        return rows;
    qsort_r(rows.at, rows.count, sizeof *rows.at, compare_rows, (void *)origins);
    size_t kept = 1;
    for (size_t i = 1; i < rows.count; i++)
        if (measurement_row(origins, rows.at[i])[ORIGIN_ID] !=
            measurement_row(origins, rows.at[kept - 1])[ORIGIN_ID])
            rows.at[kept++] = rows.at[i];
    rows.count = kept;
    return rows;
}

void data_amounts(uint64_t *amounts, const uint64_t *row, const struct measurement *file)
{
    bool counts = row[ORIGIN_KIND] <= DATA_MAPPING;
    amounts[METRIC_ALLOCATED] = counts ? row[ORIGIN_ALLOCATED] : 0;
    amounts[METRIC_CALLS] = counts ? row[ORIGIN_CALLS] : 0;
    /* A process that was killed had no chance to free anything. */
    amounts[METRIC_LEAKED] = counts && file->status.state == STATE_EXITED ? row[ORIGIN_LIVE] : 0;
    amounts[METRIC_PEAK_LIVE] = counts ? row[ORIGIN_AT_PEAK] : 0;
}

static uint32_t add_node(struct measurement *file, uint64_t parent, uint64_t module, uint64_t addr)
{
    vec_push(&file->nodes, (struct measurement_node){(uint32_t)parent, (uint32_t)module, addr});
    return (uint32_t)file->nodes.count - 1;
}

static uint64_t *row_to_change(const struct measurement_table *table, size_t row)
{
    return (uint64_t *)measurement_row(table, row);
}

static void charge_origins(struct measurement *file, uint32_t first_metric)
{
    const struct measurement_table *table =
        measurement_find_table(file, DATA_ORIGIN_TABLE, DATA_ORIGIN_COLUMNS);
    row_list rows = data_last_rows(table);
    for (size_t i = 0; i < rows.count; i++) {
        uint64_t *row = row_to_change(table, rows.at[i]), amounts[METRIC_FIRST_TOUCH];
        if (row[ORIGIN_KIND] <= DATA_OTHER_MAPPING && row[ORIGIN_NODE] == MEASUREMENT_NONE)
            row[ORIGIN_NODE] = measurement_add_root(file, PLACEHOLDER_PARTIAL);
        data_amounts(amounts, row, file);
        for (uint32_t metric = 0; metric < METRIC_FIRST_TOUCH; metric++)
            if (amounts[metric])
                vec_push(&file->threads.at[table->threads.at[rows.at[i]]].costs,
                         (struct measurement_cost){(uint32_t)row[ORIGIN_NODE],
                                                   first_metric + metric, row[ORIGIN_CALLS] ?: 1,
                                                   (double)amounts[metric]});
    }
    vec_free(&rows);
}

/* A row has the touching instruction apart from its caller. Its node takes the caller's place. */
static void charge_touches(struct measurement *file, uint32_t metric)
{
    const struct measurement_table *table =
        measurement_find_table(file, DATA_TOUCH_TABLE, DATA_TOUCH_COLUMNS);
    for (size_t i = 0; table && i < table->threads.count; i++) {
        uint64_t *row = row_to_change(table, i), *node = &row[TOUCH_CALLER];
        if (*node == MEASUREMENT_NONE)
            *node = measurement_add_root(file, PLACEHOLDER_PARTIAL);
        if (row[TOUCH_MODULE] != MEASUREMENT_NONE)
            *node = add_node(file, *node, row[TOUCH_MODULE], row[TOUCH_ADDR]);
        vec_push(&file->threads.at[table->threads.at[i]].costs,
                 (struct measurement_cost){(uint32_t)*node, metric, row[TOUCH_PAGES],
                                           (double)row[TOUCH_PAGES]});
    }
}

void data_charge(struct measurement *file)
{
    if (!measurement_find_table(file, DATA_PROCESS_TABLE, DATA_PROCESS_COLUMNS))
        return;
    uint32_t first_metric = (uint32_t)file->metrics.count;
    for (int i = 0; i < DATA_METRICS; i++) {
        struct measurement_metric metric = data_metrics[i];
        metric.name = alloc_text(metric.name);
        vec_push(&file->metrics, metric);
    }
    charge_origins(file, first_metric);
    charge_touches(file, first_metric + METRIC_FIRST_TOUCH);
}
