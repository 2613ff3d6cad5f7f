/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/records.h"

#include <math.h>

#include "lib/base/text.h"

/* No real time comes near this, and sums of a few cannot overflow. */
#define MAX_TIME (1LL << 59)
#define MAX_GRAIN_LOG 50
/* A thread with less than this share of the busiest one's time in MPI only drops in. */
#define LEAST_USE 0.1

typedef VEC(struct event) event_list;
typedef VEC(struct stretch_sample) sample_list;
typedef VEC(struct call_site) site_list;

static int64_t as_time(uint64_t cell)
{
    return cell < MAX_TIME ? (int64_t)cell : MAX_TIME;
}

/* The row, unless a file that was cut lacks its thread or node. */
static const uint64_t *placed_row(const struct measurement_table *table, size_t row,
                                  int node_column)
{
    const uint64_t *cells = measurement_row(table, row);
    bool placed =
        table->threads.at[row] != MEASUREMENT_NONE && cells[node_column] != MEASUREMENT_NONE;
    return placed ? cells : NULL;
}

struct origin_key {
    uint64_t function_addr, caller_addr;
    uint32_t caller_module, thread;
};

struct origins {
    INTERNED(struct origin_key) keys;
};

static uint32_t find_origin(struct origins *origins, const struct merged_input *input,
                            uint32_t thread, uint64_t node)
{
    const struct measurement_node *nodes = input->file->nodes.at, *function = &nodes[node];
    const struct measurement_node *caller =
        function->parent == MEASUREMENT_NONE ? function : &nodes[function->parent];
    uint32_t module = renumber(input->modules, caller->module);
    return intern(&origins->keys,
                  (struct origin_key){function->file_addr, caller->file_addr, module, thread});
}

static event_list read_events(const struct merged_input *input, struct origins *origins)
{
    event_list events = {0};
    const struct measurement_table *table = measurement_find_table(input->file, MPI_EVENT_TABLE);
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = placed_row(table, i, EVENT_NODE);
        if (!row || row[EVENT_GRAIN] > MAX_GRAIN_LOG)
            continue;
        vec_push(&events,
                 (struct event){
                     .group = row[EVENT_GROUP],
                     .sequence = row[EVENT_SEQUENCE],
                     .duration = as_time(row[EVENT_DURATION]),
                     .polling = as_time(row[EVENT_POLLING]),
                     .own = {as_time(row[EVENT_ENTRY]), as_time(row[EVENT_STRETCH]),
                             as_time(row[EVENT_STRETCH_INSIDE]), table->threads.at[i],
                             input->frames[row[EVENT_NODE]]},
                     .peer = (int32_t)row[EVENT_PEER],
                     .origin = find_origin(origins, input, table->threads.at[i], row[EVENT_NODE]),
                     .flags = (uint8_t)row[EVENT_FLAGS],
                     .lane = (uint8_t)row[EVENT_LANE],
                     .grain_log = (uint8_t)row[EVENT_GRAIN],
                 });
    }
    vec_sort(&events, event_compare);
    return events;
}

static void add_whole_run(sample_list *samples, const struct merged_input *input, uint32_t thread)
{
    const struct measurement *file = input->file;
    if (!file->metrics.count || file->metrics.at[0].unit > UNIT_NANOSECONDS)
        return;
    double scale = file->metrics.at[0].unit == UNIT_SECONDS ? 1e9 : 1;
    for (size_t i = 0; i < file->threads.at[thread].costs.count; i++) {
        const struct measurement_cost *cost = &file->threads.at[thread].costs.at[i];
        if (cost->metric == 0 && cost->value > 0 && cost->samples)
            vec_push(samples,
                     (struct stretch_sample){WHOLE_RUN, thread, input->frames[cost->node],
                                             rint(cost->value * scale), (double)cost->samples});
    }
}

static void add_stretch_samples(sample_list *samples, const struct merged_input *input)
{
    const struct measurement_table *table = measurement_find_table(input->file, MPI_SAMPLE_TABLE);
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = placed_row(table, i, STRETCH_NODE);
        if (row)
            vec_push(samples,
                     (struct stretch_sample){as_time(row[STRETCH_TIME]), table->threads.at[i],
                                             input->frames[row[STRETCH_NODE]],
                                             (double)as_time(row[STRETCH_NS]), 1});
    }
}

struct site_key {
    uint32_t thread, frame, name;
};

static struct call_site new_site(const struct merged_input *input, struct site_key key,
                                 const char *name)
{
    return (struct call_site){
        .thread = key.thread,
        .frame = key.frame,
        .name = notes_text(input->notes, name),
        .starts_or_ends_mpi =
            strcmp(name, "MPI_Finalize") == 0 || text_starts_with(name, "MPI_Init"),
    };
}

static site_list read_sites(const struct merged_input *input, struct origins *origins)
{
    const struct measurement_table *table = measurement_find_table(input->file, MPI_SITE_TABLE);
    INTERNED(struct site_key) keys = {0};
    site_list sites = {0};
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = placed_row(table, i, SITE_NODE);
        if (!row)
            continue;
        struct site_key key = {table->threads.at[i], input->frames[row[SITE_NODE]],
                               (uint32_t)row[SITE_NAME]};
        uint32_t id = intern(&keys, key);
        if (id == sites.count) {
            vec_push(&sites, new_site(input, key, strtab_get(&table->texts, key.name)));
            sites.at[id].origin = find_origin(origins, input, key.thread, row[SITE_NODE]);
        }
        sites.at[id].count += row[SITE_COUNT];
        sites.at[id].bytes += row[SITE_BYTES];
        sites.at[id].ns += row[SITE_NS];
    }
    intern_free(&keys);
    return sites;
}

/* `last` has each thread's last row, or NULL. */
static void sum_threads(struct rank *rank, const uint64_t *const *last, size_t count)
{
    double most = 0, users = 0;
    for (size_t i = 0; i < count; i++)
        if (last[i]) {
            rank->span = fmax(rank->span, (double)last[i][TOTAL_SPAN]);
            rank->all_inside += (double)last[i][TOTAL_INSIDE];
            most = fmax(most, (double)last[i][TOTAL_INSIDE]);
        }
    for (size_t i = 0; i < count; i++)
        if (last[i] && (double)last[i][TOTAL_INSIDE] >= LEAST_USE * most) {
            users++; /* a running mean */
            rank->inside += ((double)last[i][TOTAL_INSIDE] - rank->inside) / users;
            rank->life += ((double)last[i][TOTAL_LIFE] - rank->life) / users;
            rank->running += ((double)last[i][TOTAL_RUNNING] - rank->running) / users;
            rank->queued += ((double)last[i][TOTAL_QUEUED] - rank->queued) / users;
        }
    rank->inside = fmin(rank->inside, rank->span);
}

static void read_threads(struct rank *rank, sample_list *samples, const struct merged_input *input,
                         const struct measurement_table *table, int32_t launched_as)
{
    size_t count = input->file->threads.count;
    const uint64_t **last = alloc_zeroed(count, sizeof *last);
    for (size_t i = 0; i < table->threads.count; i++)
        if (table->threads.at[i] != MEASUREMENT_NONE)
            last[table->threads.at[i]] = measurement_row(table, i);
    sum_threads(rank, last, count);
    for (uint32_t i = 0; i < count; i++)
        if (last[i] && launched_as >= 0 && last[i][TOTAL_RANK] == (uint64_t)launched_as) {
            rank->number = launched_as;
            add_whole_run(samples, input, i);
        }
    free(last);
}

int records_collect(struct ranks *ranks, const struct merged_input *input, struct error *err)
{
    const struct measurement_table *threads = measurement_find_table(input->file, MPI_THREAD_TABLE);
    if (!threads || !threads->threads.count)
        return 0;
    struct rank *rank = &ranks->at[input->input];
    struct origins origins = {0};
    sample_list samples = {0};
    read_threads(rank, &samples, input, threads,
                 ranks->inputs->files.at[input->input].process->rank);
    site_list sites = read_sites(input, &origins);
    add_stretch_samples(&samples, input);
    vec_sort(&samples, stretch_sample_compare);
    event_list events = read_events(input, &origins);
    rank->origin_count = (uint32_t)origins.keys.count;
    rank->event_count = (uint32_t)events.count;
    rank->sample_count = (uint32_t)samples.count;
    rank->site_count = (uint32_t)sites.count;
    parcel_put_array(&input->notes->bytes, &sites);

    parcel bytes = {0};
    parcel_put_bytes(&bytes, events.at, events.count * sizeof *events.at);
    parcel_put_bytes(&bytes, samples.at, samples.count * sizeof *samples.at);
    parcel_put_bytes(&bytes, sites.at, sites.count * sizeof *sites.at);
    int rc = shelf_put(&ranks->shelf, input->input, &bytes, err);
    vec_free(&bytes);
    vec_free(&events);
    vec_free(&samples);
    vec_free(&sites);
    intern_free(&origins.keys);
    return rc;
}
