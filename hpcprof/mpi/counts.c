/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/counts.h"

#include <math.h>

static void add_call(struct emission *emission, const struct call_site *site, double wait_ns)
{
    const struct outcome *outcome = emission->outcome;
    const struct profile *profile = outcome->profile;
    uint32_t context =
        profile_enclosing(profile, outcome->line_of_frame[site->frame], CONTEXT_FUNCTION);
    const struct db_context *call = &profile->draft.contexts.at[context];
    uint32_t caller =
        call->parent == DATABASE_NONE
            ? 0
            : profile->draft.scopes.at[profile_scope_of(profile, call->parent)->function].name;
    batch_add_row(emission->batch, TABLE_MPI_CALL,
                  (union db_cell[]){
                      CELL(emission->first_thread + site->thread),
                      CELL(emission_text(emission, site->name)),
                      CELL(caller),
                      CELL(site->count),
                      CELL(site->bytes),
                      CELL(context),
                      CELL(call->call_file ? (int64_t)call->call_file : CELL_NULL),
                      CELL(call->call_line ? (int64_t)call->call_line : CELL_NULL),
                      CELL_REAL((double)site->ns / 1e9),
                      CELL_REAL(rint(wait_ns) / 1e9),
                  });
}

static void add_rank(struct emission *emission, const struct rank *rank, double wait_ns)
{
    double wait_share = fmin(1, wait_ns / fmax(1, rank->all_inside));
    batch_add_row(emission->batch, TABLE_MPI_RANK,
                  (union db_cell[]){
                      CELL(emission->process),
                      CELL(rank->number),
                      CELL_REAL(rank->span / 1e9),
                      CELL_REAL(rint(rank->inside) / 1e9),
                      CELL_REAL(rint(rank->inside * wait_share) / 1e9),
                      CELL_REAL(rint(rank->queued / fmax(1, rank->life) * rank->span) / 1e9),
                  });
}

void counts_emit_calls(struct emission *emission, const struct rank *rank, struct cursor notes,
                       const struct rank_waits *waits)
{
    VIEW(struct call_site) sites = {0};
    if (notes.left)
        parcel_take_view(&notes, &sites);
    for (size_t i = 0; i < sites.count; i++)
        add_call(emission, &sites.at[i], waits->ns_of_site.count ? waits->ns_of_site.at[i] : 0);
    if (rank->number >= 0)
        add_rank(emission, rank, waits->ns);
}

struct traffic {
    uint64_t source, destination, bits, count, bytes;
};

typedef VEC(struct traffic) traffic_list;

static traffic_list read_traffic(const struct measurement *file)
{
    const struct measurement_table *table = measurement_find_table(file, MPI_SENT_TABLE);
    INTERNED(struct traffic) keys = {0};
    traffic_list traffic = {0};
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        struct traffic key = {row[SENT_SOURCE], row[SENT_DESTINATION], row[SENT_BITS] % 64, 0, 0};
        uint32_t id = intern(&keys, key);
        if (id == traffic.count)
            vec_push(&traffic, key);
        traffic.at[id].count += row[SENT_COUNT];
        traffic.at[id].bytes += row[SENT_BYTES];
    }
    intern_free(&keys);
    return traffic;
}

static int compare_destinations(const void *left, const void *right)
{
    const struct traffic *a = left, *b = right;
    return COMPARE(a->source, b->source) ?: COMPARE(a->destination, b->destination);
}

static int compare_sizes(const void *left, const void *right)
{
    const struct traffic *a = left, *b = right;
    return COMPARE(a->source, b->source) ?: COMPARE(a->bits, b->bits);
}

static void add_traffic_row(struct notes *notes, enum table_id table, struct traffic sum)
{
    uint64_t most = (1ull << sum.bits) - 1, least = (most + 1) / 2;
    if (table == TABLE_MESSAGE)
        notes_add_row(notes, table,
                      (union db_cell[]){CELL(sum.source), CELL(sum.destination), CELL(sum.count),
                                        CELL(sum.bytes)});
    else
        notes_add_row(notes, table,
                      (union db_cell[]){CELL(sum.source), CELL(least), CELL(most), CELL(sum.count),
                                        CELL(sum.bytes)});
}

static void add_traffic(struct notes *notes, traffic_list *traffic, enum table_id table)
{
    int (*compare)(const void *, const void *) =
        table == TABLE_MESSAGE ? compare_destinations : compare_sizes;
    vec_sort(traffic, compare);
    for (size_t i = 0; i < traffic->count;) {
        struct traffic sum = traffic->at[i];
        while (++i < traffic->count && compare(&traffic->at[i], &sum) == 0) {
            sum.count += traffic->at[i].count;
            sum.bytes += traffic->at[i].bytes;
        }
        add_traffic_row(notes, table, sum);
    }
}

void counts_note_messages(const struct merged_input *input)
{
    traffic_list traffic = read_traffic(input->file);
    add_traffic(input->notes, &traffic, TABLE_MESSAGE);
    add_traffic(input->notes, &traffic, TABLE_MESSAGE_SIZE);
    vec_free(&traffic);
}
