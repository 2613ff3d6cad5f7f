/* SPDX-License-Identifier: BSD-3-Clause */
#include "bench/measurements/copy.h"

#include <stdio.h>

#include "lib/base/hash.h"
#include "lib/measurement/mpi_format.h"

#define MOVED_SHARE 0.1 /* of the leaves */
#define COST_SPREAD 0.4
#define EARLIEST_SHARE 0.1 /* of a call's duration */
#define MAX_CLOCK_ERROR_NS 20e6

static _Thread_local FILE *output;

struct copier {
    const struct job *job;
    const struct original *original;
    uint32_t rank;
    struct measurement_writer writer;
};

static void sink(const void *bytes, size_t size)
{
    fwrite(bytes, 1, size, output);
}

/* In [0, 1), and always the same for these two. */
static double chance(uint64_t who, uint64_t what)
{
    return (double)(hash_mix(hash_mix(hash_mix(1, who), what), 0) >> 11) * 0x1p-53;
}

char *copy_host_name(uint32_t rank)
{
    return alloc_format("node%06u", rank / RANKS_PER_HOST);
}

static void write_identity(struct copier *copier)
{
    struct measurement_identity identity = copier->original->process->identity;
    uint32_t host = copier->rank / RANKS_PER_HOST;
    identity.rank = (int32_t)copier->rank;
    identity.world_size = copier->job->world_size;
    identity.launch_key = hash_mix(identity.launch_key, copier->rank);
    identity.host = copy_host_name(copier->rank);
    identity.start_ns += host ? (uint64_t)(chance(host, 0) * MAX_CLOCK_ERROR_NS) : 0;
    measurement_write_identity(&copier->writer, &identity);
    free(identity.host);
}

/* Some leaves take the address of any frame in their module. */
static uint64_t choose_addr(const struct copier *copier, size_t index)
{
    const struct original_node *nodes = copier->original->nodes.at;
    size_t count = copier->original->nodes.count;
    double draw = chance(copier->rank, index) / MOVED_SHARE;
    size_t other = nodes[index].can_move && draw < 1 ? (size_t)(draw * (double)count) : index;
    while (nodes[other].module != nodes[index].module)
        other = (other + 1) % count;
    return nodes[other].addr;
}

static void write_nodes(struct copier *copier, const struct original_record *record)
{
    for (size_t i = record->first_node; i < record->end_node; i++) {
        const struct original_node *node = &copier->original->nodes.at[i];
        measurement_write_node(&copier->writer, node->thread, node->number, node->parent,
                               node->module, choose_addr(copier, i));
    }
}

static void write_costs(struct copier *copier, struct cursor in)
{
    uint32_t thread = (uint32_t)cursor_uleb(&in);
    while (in.left) {
        uint32_t node = (uint32_t)cursor_uleb(&in), metric = (uint32_t)cursor_uleb(&in);
        uint64_t samples = cursor_uleb(&in), value = cursor_uleb(&in);
        double factor =
            1 + COST_SPREAD * (chance(copier->rank, (uint64_t)thread << 32 | node) - 0.5);
        measurement_write_cost(&copier->writer, thread, node, metric, samples,
                               (uint64_t)((double)value * factor));
    }
}

static uint64_t find_partner(const struct copier *copier, uint64_t original)
{
    uint64_t size = copier->job->originals.count, own = copier->rank % size;
    uint64_t partner = copier->rank - own + original + copier->job->world_size;
    if (own == size - 1 && original == 0)
        partner += size;
    else if (own == 0 && original == size - 1)
        partner -= size;
    return partner % copier->job->world_size;
}

/* A rank that comes earlier and leaves as before keeps every cause before its effect. */
static void change_event(const struct copier *copier, uint64_t *row)
{
    if ((int64_t)row[EVENT_PEER] >= 0)
        row[EVENT_PEER] = find_partner(copier, row[EVENT_PEER]);
    uint64_t early = (uint64_t)(chance(copier->rank, row[EVENT_ENTRY]) * EARLIEST_SHARE *
                                (double)row[EVENT_DURATION]);
    if (early + row[EVENT_STRETCH_INSIDE] > row[EVENT_STRETCH])
        return;
    row[EVENT_ENTRY] -= early;
    row[EVENT_STRETCH] -= early;
    row[EVENT_DURATION] += early;
}

static void change_messages(const struct copier *copier, uint64_t *row)
{
    row[SENT_SOURCE] = copier->rank;
    row[SENT_DESTINATION] = find_partner(copier, row[SENT_DESTINATION]);
}

static void change_totals(const struct copier *copier, uint64_t *row)
{
    row[TOTAL_RANK] = copier->rank;
}

/* Returns false for a table that stays as it is. */
static bool write_rows(struct copier *copier, struct cursor in)
{
    static const struct {
        const char *name, *columns;
        void (*change)(const struct copier *, uint64_t *row);
    } tables[] = {{MPI_EVENT_TABLE, change_event},
                  {MPI_SENT_TABLE, change_messages},
                  {MPI_THREAD_TABLE, change_totals}};
    uint64_t list = cursor_uleb(&in);
    struct measurement_table table = copier->original->tables.at[list >> 32];
    size_t which = 0;
    while (which < COUNT_OF(tables) && strcmp(tables[which].name, table.name) != 0)
        which++;
    if (which == COUNT_OF(tables))
        return false;
    struct table_spec spec = {.number = list >> 32, .column_count = table.column_count};
    memcpy(spec.kinds, table.kinds, sizeof spec.kinds);
    table_parse_rows(&table, (uint32_t)list, &in);
    for (size_t i = 0; i < table.threads.count; i++) {
        uint64_t *row = table.cells.at + i * table.column_count;
        tables[which].change(copier, row);
        measurement_write_row(&copier->writer, &spec, (uint32_t)list, row);
    }
    vec_free(&table.threads);
    vec_free(&table.cells);
    return true;
}

static void write_record(struct copier *copier, const struct original_record *record)
{
    if (record->type == RECORD_NODES) {
        write_nodes(copier, record);
    } else if (record->type == RECORD_COSTS) {
        write_costs(copier, record->payload);
    } else if (record->type != RECORD_ROWS || !write_rows(copier, record->payload)) {
        measurement_write_out(&copier->writer);
        sink(record->whole.at, record->whole.left);
    }
}

int copy_write(const struct job *job, uint32_t rank, struct error *err)
{
    struct copier copier = {job, &job->originals.at[rank % job->originals.count], rank,
                            .writer.sink = sink};
    char *path = alloc_format("%s/copy-%07u" MEASUREMENT_SUFFIX, job->directory, rank);
    char buffer[sizeof copier.writer.buffer];
    bool is_written = (output = fopen(path, "wxe"));
    if (output) {
        setvbuf(output, buffer, _IOFBF, sizeof buffer);
        write_identity(&copier);
        for (size_t i = 0; i < copier.original->records.count; i++)
            write_record(&copier, &copier.original->records.at[i]);
        measurement_write_out(&copier.writer);
        is_written = !ferror(output);
        is_written &= fclose(output) == 0;
    }
    int rc = is_written ? 0 : error_set(err, "cannot write %s: %m", path);
    free(path);
    return rc;
}
