/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/counts.h"

#include <math.h>

static const struct db_scope *scope_of(const struct profile *profile, uint32_t context)
{
    return &profile->scopes.at[profile->contexts.at[context].scope];
}

static uint32_t function_around(const struct profile *profile, uint32_t context)
{
    while (scope_of(profile, context)->kind != CONTEXT_FUNCTION)
        context = profile->contexts.at[context].parent;
    return context;
}

static void add_call(struct outcome *outcome, const struct rank *rank, const struct call_site *site)
{
    struct profile *profile = outcome->profile;
    uint32_t context = function_around(profile, outcome->line_of_frame[site->frame]);
    const struct db_context *call = &profile->contexts.at[context];
    uint32_t caller = call->parent == DATABASE_NONE
                          ? 0
                          : profile->scopes.at[scope_of(profile, call->parent)->function].name;
    profile_add_row(profile, TABLE_MPI_CALL,
                    (union db_cell[]){
                        CELL(rank->first_thread + site->thread),
                        CELL(profile_text(profile, site->name)),
                        CELL(caller),
                        CELL(site->count),
                        CELL(site->bytes),
                        CELL(context),
                        CELL(call->call_file ? (int64_t)call->call_file : CELL_NULL),
                        CELL(call->call_line ? (int64_t)call->call_line : CELL_NULL),
                        CELL_REAL((double)site->ns / 1e9),
                        CELL_REAL(rint(site->wait_ns) / 1e9),
                    });
}

static void add_rank(struct outcome *outcome, const struct rank *rank)
{
    double wait_share = fmin(1, rank->wait_ns / fmax(1, rank->all_inside));
    profile_add_row(outcome->profile, TABLE_MPI_RANK,
                    (union db_cell[]){
                        CELL(outcome->process_of_input[rank->input]),
                        CELL(rank->number),
                        CELL_REAL(rank->span / 1e9),
                        CELL_REAL(rint(rank->inside) / 1e9),
                        CELL_REAL(rint(rank->inside * wait_share) / 1e9),
                        CELL_REAL(rint(rank->queued / fmax(1, rank->life) * rank->span) / 1e9),
                    });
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

static void add_traffic_row(struct profile *profile, enum table_id table, struct traffic sum)
{
    uint64_t most = (1ull << sum.bits) - 1, least = (most + 1) / 2;
    if (table == TABLE_MESSAGE)
        profile_add_row(profile, table,
                        (union db_cell[]){CELL(sum.source), CELL(sum.destination), CELL(sum.count),
                                          CELL(sum.bytes)});
    else
        profile_add_row(profile, table,
                        (union db_cell[]){CELL(sum.source), CELL(least), CELL(most),
                                          CELL(sum.count), CELL(sum.bytes)});
}

static void add_traffic(struct profile *profile, struct rank *rank, enum table_id table)
{
    int (*compare)(const void *, const void *) =
        table == TABLE_MESSAGE ? compare_destinations : compare_sizes;
    vec_sort(&rank->traffic, compare);
    for (size_t i = 0; i < rank->traffic.count;) {
        struct traffic sum = rank->traffic.at[i];
        while (++i < rank->traffic.count && compare(&rank->traffic.at[i], &sum) == 0) {
            sum.count += rank->traffic.at[i].count;
            sum.bytes += rank->traffic.at[i].bytes;
        }
        add_traffic_row(profile, table, sum);
    }
}

void counts_add_tables(struct ranks *ranks, struct outcome *outcome)
{
    struct rank *end = ranks->at + ranks->count;
    for (const struct rank *rank = ranks->at; rank < end; rank++)
        for (size_t i = 0; i < rank->sites.count; i++)
            add_call(outcome, rank, &rank->sites.at[i]);
    for (const struct rank *rank = ranks->at; rank < end; rank++)
        if (rank->number >= 0)
            add_rank(outcome, rank);
    for (struct rank *rank = ranks->at; rank < end; rank++)
        add_traffic(outcome->profile, rank, TABLE_MESSAGE);
    for (struct rank *rank = ranks->at; rank < end; rank++)
        add_traffic(outcome->profile, rank, TABLE_MESSAGE_SIZE);
}
