/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/data/data.h"

struct variable_addr {
    uint64_t module, addr;
};

struct gatherer {
    struct gathered *out;
    const struct merged_input *input;
    const struct measurement *file;
    INTERNED(uint64_t) ids;                   /* as the first of the origins */
    INTERNED(struct variable_addr) variables; /* as the rest */
};

static void gather_origins(struct gatherer *gatherer)
{
    const struct measurement_table *table =
        measurement_find_table(gatherer->file, DATA_ORIGIN_TABLE, DATA_ORIGIN_COLUMNS);
    row_list rows = data_last_rows(table);
    for (size_t i = 0; i < rows.count; i++) {
        const uint64_t *row = measurement_row(table, rows.at[i]);
        struct gathered_origin origin = {
            .kind = (uint32_t)row[ORIGIN_KIND],
            .thread = table->threads.at[rows.at[i]],
            .frame = renumber(gatherer->input->frames, row[ORIGIN_NODE]),
            .module = renumber(gatherer->input->modules, row[ORIGIN_MODULE]),
            .addr = row[ORIGIN_ADDR],
            .largest = row[ORIGIN_LARGEST],
            .unseen = row[ORIGIN_UNSEEN],
        };
        data_amounts(origin.amounts, row, gatherer->file);
        intern(&gatherer->ids, row[ORIGIN_ID]);
        vec_push(&gatherer->out->origins, origin);
    }
    vec_free(&rows);
}

static uint32_t find_origin(struct gatherer *gatherer, uint64_t id)
{
    uint32_t at = intern_find(&gatherer->ids, &id);
    return at == INTERN_ABSENT ? DATABASE_NONE : at;
}

/* A small variable has no origin in the file, so it gets one here. */
static uint32_t find_variable(struct gatherer *gatherer, uint64_t module, uint64_t addr)
{
    size_t at =
        gatherer->ids.count + intern(&gatherer->variables, (struct variable_addr){module, addr});
    if (at == gatherer->out->origins.count)
        vec_push(&gatherer->out->origins,
                 (struct gathered_origin){.kind = DATA_STATIC,
                                          .module = gatherer->input->modules[module],
                                          .addr = addr});
    return (uint32_t)at;
}

static void gather_touches(struct gatherer *gatherer)
{
    const struct measurement_table *table =
        measurement_find_table(gatherer->file, DATA_TOUCH_TABLE, DATA_TOUCH_COLUMNS);
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        vec_push(&gatherer->out->touches,
                 (struct gathered_touch){
                     find_origin(gatherer, row[TOUCH_ORIGIN]), table->threads.at[i],
                     gatherer->input->frames[row[TOUCH_CALLER]], (uint32_t)row[TOUCH_PART],
                     (uint32_t)row[TOUCH_CPU], DATABASE_NONE, (int32_t)row[TOUCH_NUMA_NODE],
                     row[TOUCH_PAGES]});
    }
}

/* The reader has scaled each thread's samples to the kernel's totals, so these follow. The result
 * is by thread, then metric. */
static double *find_scales(const struct measurement *file, const struct measurement_table *table)
{
    size_t metrics = file->metrics.count;
    double *scales = alloc_zeroed(file->threads.count * metrics, sizeof *scales);
    double *raw = alloc_zeroed(file->threads.count * metrics, sizeof *raw);
    for (size_t i = 0; i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        if (row[ACCESS_METRIC] < metrics)
            raw[table->threads.at[i] * metrics + row[ACCESS_METRIC]] += (double)row[ACCESS_VALUE];
    }
    for (size_t thread = 0; thread < file->threads.count; thread++)
        for (size_t i = 0; i < file->threads.at[thread].costs.count; i++) {
            const struct measurement_cost *cost = &file->threads.at[thread].costs.at[i];
            size_t at = thread * metrics + cost->metric;
            if (cost->samples && raw[at] > 0)
                scales[at] += cost->value / raw[at];
        }
    free(raw);
    return scales;
}

static void gather_accesses(struct gatherer *gatherer)
{
    const struct measurement *file = gatherer->file;
    const struct measurement_table *table =
        measurement_find_table(file, DATA_ACCESS_TABLE, DATA_ACCESS_COLUMNS);
    if (!table)
        return;
    double *scales = find_scales(file, table);
    for (size_t i = 0; i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        uint32_t thread = table->threads.at[i];
        if (row[ACCESS_NODE] == MEASUREMENT_NONE || row[ACCESS_METRIC] >= file->metrics.count ||
            row[ACCESS_DISTANCE] > DISTANCE_REMOTE || row[ACCESS_SOURCE] >= SERVED_KINDS)
            continue;
        struct gathered_access access = {
            .origin = row[ACCESS_MODULE] == MEASUREMENT_NONE
                          ? find_origin(gatherer, row[ACCESS_ORIGIN])
                          : find_variable(gatherer, row[ACCESS_MODULE], row[ACCESS_ADDR]),
            .thread = thread,
            .frame = gatherer->input->frames[row[ACCESS_NODE]],
            .metric = gatherer->input->metrics[row[ACCESS_METRIC]],
            .is_precise = row[ACCESS_PRECISE] != 0,
            .distance = (uint8_t)row[ACCESS_DISTANCE],
            .source = (uint8_t)row[ACCESS_SOURCE],
            .samples = row[ACCESS_SAMPLES],
            .latency = row[ACCESS_LATENCY],
            .value = (double)row[ACCESS_VALUE] *
                     scales[thread * file->metrics.count + row[ACCESS_METRIC]],
        };
        vec_push(&gatherer->out->accesses, access);
    }
    free(scales);
}

static int compare_points(const void *left, const void *right)
{
    const struct live_point *a = left, *b = right;
    return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(b->highest, a->highest) ?: COMPARE(a->bytes, b->bytes);
}

static void gather_curve(struct gathered *out, const struct measurement *file)
{
    const struct measurement_table *table =
        measurement_find_table(file, DATA_LIVE_TABLE, DATA_LIVE_COLUMNS);
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        vec_push(&out->curve,
                 (struct live_point){row[LIVE_TIME], row[LIVE_BYTES], row[LIVE_HIGHEST]});
    }
    vec_sort(&out->curve, compare_points);
}

void data_gather(struct gathered *out, const struct merged_input *input)
{
    const struct measurement_table *facts =
        measurement_find_table(input->file, DATA_PROCESS_TABLE, DATA_PROCESS_COLUMNS);
    if (!facts || !facts->threads.count)
        return;
    out->is_measured = true;
    memcpy(out->facts, measurement_row(facts, facts->threads.count - 1), sizeof out->facts);
    memcpy(out->metrics, input->metrics + input->file->metrics.count - DATA_METRICS,
           sizeof out->metrics);
    struct gatherer gatherer = {.out = out, .input = input, .file = input->file};
    gather_origins(&gatherer);
    gather_touches(&gatherer);
    gather_accesses(&gatherer);
    gather_curve(out, input->file);
    intern_free(&gatherer.ids);
    intern_free(&gatherer.variables);
}

void gathered_pack(parcel *out, const struct gathered *gathered)
{
    parcel_put(out, &gathered->facts);
    parcel_put(out, &gathered->metrics);
    parcel_put_array(out, &gathered->origins);
    parcel_put_array(out, &gathered->touches);
    parcel_put_array(out, &gathered->accesses);
    parcel_put_array(out, &gathered->curve);
}

void gathered_unpack(struct gathered *out, struct cursor in)
{
    *out = (struct gathered){.is_measured = true};
    parcel_take(&in, &out->facts);
    parcel_take(&in, &out->metrics);
    parcel_take_vec(&in, &out->origins);
    parcel_take_vec(&in, &out->touches);
    parcel_take_vec(&in, &out->accesses);
    parcel_take_vec(&in, &out->curve);
}

void gathered_free(struct gathered *gathered)
{
    vec_free(&gathered->origins);
    vec_free(&gathered->touches);
    vec_free(&gathered->accesses);
    vec_free(&gathered->curve);
}
