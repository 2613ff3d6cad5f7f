/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/ranks.h"

#include <math.h>
#include <sys/mman.h>

#include "lib/database/staging.h"

/* No real time comes near this, and sums of a few cannot overflow. */
#define MAX_TIME (1LL << 59)
#define MAX_GRAIN_LOG 50
/* A thread with less than this share of the busiest one's time in MPI only drops in. */
#define LEAST_USE 0.1

typedef VEC(struct event) event_list;
typedef VEC(struct stretch_sample) sample_list;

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

static int compare_channels(const struct event *a, const struct event *b)
{
    return COMPARE(a->peer, b->peer)
               ?: COMPARE(a->group, b->group)
               ?: COMPARE(a->lane, b->lane)
               ?: COMPARE(a->flags & EVENT_RECEIVES, b->flags & EVENT_RECEIVES)
               ?: COMPARE(a->sequence, b->sequence);
}

static int compare_events(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    return compare_channels(a, b) ?: COMPARE(a->own.entry, b->own.entry) ?: a->flags - b->flags;
}

static event_list read_events(const struct merged_input *input)
{
    event_list events = {0};
    const struct measurement_table *table = measurement_find_table(input->file, MPI_EVENT_TABLE);
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = placed_row(table, i, EVENT_NODE);
        if (!row || row[EVENT_GRAIN] > MAX_GRAIN_LOG)
            continue;
        vec_push(&events, (struct event){
                              .group = row[EVENT_GROUP],
                              .sequence = row[EVENT_SEQUENCE],
                              .duration = as_time(row[EVENT_DURATION]),
                              .polling = as_time(row[EVENT_POLLING]),
                              .own = {as_time(row[EVENT_ENTRY]), as_time(row[EVENT_STRETCH]),
                                      as_time(row[EVENT_STRETCH_INSIDE]), table->threads.at[i],
                                      input->frames[row[EVENT_NODE]]},
                              .peer = (int32_t)row[EVENT_PEER],
                              .flags = (uint8_t)row[EVENT_FLAGS],
                              .lane = (uint8_t)row[EVENT_LANE],
                              .grain_log = (uint8_t)row[EVENT_GRAIN],
                          });
    }
    vec_sort(&events, compare_events);
    return events;
}

static int compare_samples(const void *left, const void *right)
{
    const struct stretch_sample *a = left, *b = right;
    return COMPARE(a->thread, b->thread) ?: COMPARE(a->time, b->time) ?: COMPARE(a->ns, b->ns);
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

static void read_sites(struct rank *rank, const struct merged_input *input)
{
    const struct measurement_table *table = measurement_find_table(input->file, MPI_SITE_TABLE);
    INTERNED(struct site_key) keys = {0};
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = placed_row(table, i, SITE_NODE);
        if (!row)
            continue;
        struct site_key key = {table->threads.at[i], input->frames[row[SITE_NODE]],
                               (uint32_t)row[SITE_NAME]};
        uint32_t id = intern(&keys, key);
        if (id == rank->sites.count) {
            struct call_site site = {.thread = key.thread, .frame = key.frame};
            snprintf(site.name, sizeof site.name, "%s", strtab_get(&table->texts, key.name));
            vec_push(&rank->sites, site);
        }
        rank->sites.at[id].count += row[SITE_COUNT];
        rank->sites.at[id].bytes += row[SITE_BYTES];
        rank->sites.at[id].ns += row[SITE_NS];
    }
    intern_free(&keys);
}

static void read_traffic(struct rank *rank, const struct measurement *file)
{
    const struct measurement_table *table = measurement_find_table(file, MPI_SENT_TABLE);
    INTERNED(struct traffic) keys = {0};
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        struct traffic key = {row[SENT_SOURCE], row[SENT_DESTINATION], row[SENT_BITS] % 64, 0, 0};
        uint32_t id = intern(&keys, key);
        if (id == rank->traffic.count)
            vec_push(&rank->traffic, key);
        rank->traffic.at[id].count += row[SENT_COUNT];
        rank->traffic.at[id].bytes += row[SENT_BYTES];
    }
    intern_free(&keys);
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

static int store(struct ranks *ranks, struct rank *rank, const event_list *events,
                 const sample_list *samples, struct error *err)
{
    ranks->scratch = ranks->scratch ?: staging_scratch(err);
    if (!ranks->scratch)
        return -1;
    rank->offset = ranks->scratch_size;
    rank->event_count = events->count;
    rank->sample_count = samples->count;
    ranks->scratch_size +=
        events->count * sizeof *events->at + samples->count * sizeof *samples->at;
    fwrite(events->at, sizeof *events->at, events->count, ranks->scratch);
    if (samples->count)
        fwrite(samples->at, sizeof *samples->at, samples->count, ranks->scratch);
    return 0;
}

int ranks_collect(struct ranks *ranks, const struct merged_input *input, struct error *err)
{
    const struct measurement_table *threads = measurement_find_table(input->file, MPI_THREAD_TABLE);
    if (!threads || !threads->threads.count)
        return 0;
    struct rank *rank = &ranks->at[input->input];
    sample_list samples = {0};
    read_threads(rank, &samples, input, threads,
                 ranks->inputs->files.at[input->input].process->rank);
    read_sites(rank, input);
    read_traffic(rank, input->file);
    add_stretch_samples(&samples, input);
    vec_sort(&samples, compare_samples);
    event_list events = read_events(input);
    int rc = 0;
    if (events.count && rank->number >= 0) {
#pragma omp critical(mpi_scratch)
        rc = store(ranks, rank, &events, &samples, err);
    }
    vec_free(&events);
    vec_free(&samples);
    return rc;
}

int ranks_map(struct ranks *ranks, struct error *err)
{
    if (!ranks->scratch)
        return 0;
    void *mapping = fflush(ranks->scratch) != 0 || ferror(ranks->scratch)
                        ? MAP_FAILED
                        : mmap(NULL, ranks->scratch_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                               fileno(ranks->scratch), 0);
    if (mapping == MAP_FAILED)
        return error_set(err, "cannot write a scratch file beside the database: %m");
    ranks->mapping = mapping;
    for (struct rank *rank = ranks->at; rank < ranks->at + ranks->count; rank++) {
        rank->events = (struct event *)((char *)mapping + rank->offset);
        rank->samples = (const struct stretch_sample *)(rank->events + rank->event_count);
    }
    return 0;
}

void ranks_release_pages(const struct ranks *ranks)
{
    if (ranks->mapping)
        madvise(ranks->mapping, ranks->scratch_size, MADV_DONTNEED);
}

void ranks_free(struct ranks *ranks)
{
    for (size_t i = 0; i < ranks->count; i++) {
        vec_free(&ranks->at[i].sites);
        vec_free(&ranks->at[i].traffic);
    }
    free(ranks->at);
    if (ranks->mapping)
        munmap(ranks->mapping, ranks->scratch_size);
    if (ranks->scratch)
        fclose(ranks->scratch);
}

/* The position of the first of `count` items that is not below the key. */
static size_t lower_bound(const void *key, const void *items, size_t count, size_t size,
                          int (*compare)(const void *, const void *))
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare((const char *)items + middle * size, key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static int compare_number(const void *number, const void *rank)
{
    return COMPARE(*(const int32_t *)number, (*(struct rank *const *)rank)->number);
}

struct rank *world_rank(const struct world *world, int32_t number)
{
    struct rank **found =
        bsearch(&number, world->ranks.at, world->ranks.count, sizeof(void *), compare_number);
    return found ? *found : NULL;
}

const struct event *event_partner(const struct event *event, const struct rank *rank,
                                  const struct rank *partner, enum event_flag flag)
{
    struct event key = *event;
    key.peer = rank->number;
    key.flags = ~event->flags & EVENT_RECEIVES;
    key.own.entry = -1;
    for (size_t i =
             lower_bound(&key, partner->events, partner->event_count, sizeof key, compare_events);
         i < partner->event_count && compare_channels(&partner->events[i], &key) == 0; i++)
        if (partner->events[i].flags & flag)
            return &partner->events[i];
    return NULL;
}

const struct stretch_sample *rank_first_sample(const struct rank *rank, uint32_t thread,
                                               int64_t time)
{
    struct stretch_sample key = {.time = time, .thread = thread};
    return rank->samples +
           lower_bound(&key, rank->samples, rank->sample_count, sizeof key, compare_samples);
}
