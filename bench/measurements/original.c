/* SPDX-License-Identifier: BSD-3-Clause */
#include "bench/measurements/original.h"

#include "lib/base/intern.h"

struct parser {
    struct original *out;
    INTERNED(uint32_t) threads;
    VEC(struct { VEC(size_t) nodes; }) trees; /* as the threads */
    bool is_mpi[MEASUREMENT_MAX_MODULE + 1];
};

static void parse_module(struct parser *parser, struct cursor in)
{
    uint64_t id = cursor_uleb(&in);
    for (int field = 0; field < 4; field++)
        cursor_uleb(&in);
    parser->is_mpi[id] = path_is_mpi_library(cursor_text(&in));
}

static void parse_nodes(struct parser *parser, struct cursor in)
{
    struct original *out = parser->out;
    uint32_t thread = (uint32_t)cursor_uleb(&in), id = intern(&parser->threads, thread);
    if (id == parser->trees.count)
        vec_push(&parser->trees, (__typeof__(*parser->trees.at)){0});
    __auto_type numbered = &parser->trees.at[id].nodes;
    while (in.left) {
        struct original_node node = {thread, .number = (uint32_t)numbered->count + 1};
        node.parent = node.number - (uint32_t)cursor_uleb(&in);
        node.module = (uint32_t)cursor_uleb(&in);
        node.addr = cursor_uleb(&in);
        node.can_move = node.module && !parser->is_mpi[node.module];
        if (node.parent)
            out->nodes.at[numbered->at[node.parent - 1]].can_move = false;
        vec_push(numbered, out->nodes.count);
        vec_push(&out->nodes, node);
    }
}

static void parse_record(struct parser *parser, struct original_record record)
{
    struct original *out = parser->out;
    record.first_node = out->nodes.count;
    if (record.type == RECORD_MODULE)
        parse_module(parser, record.payload);
    if (record.type == RECORD_NODES)
        parse_nodes(parser, record.payload);
    if (record.type == RECORD_TABLE) {
        struct measurement_table table;
        struct cursor in = record.payload;
        table_parse_declaration(&table, &in);
        vec_push(&out->tables, table);
    }
    record.end_node = out->nodes.count;
    if (record.type != RECORD_PROCESS)
        vec_push(&out->records, record);
}

/* The reader goes first, so that the records are known to be sound. */
int original_open(struct original *out, const struct run_process *process, struct error *err)
{
    *out = (struct original){.process = process};
    struct measurement whole;
    if (mapping_open(&out->file, process->path, err) < 0 ||
        measurement_parse(&whole, out->file.data, out->file.size, process->path, err) < 0)
        return -1;
    out->thread_count = whole.threads.count;
    measurement_free(&whole);

    struct parser *parser = alloc_zeroed(1, sizeof *parser);
    parser->out = out;
    struct cursor file = cursor_over(out->file.data, out->file.size);
    cursor_take(&file, strlen(MEASUREMENT_MAGIC) + sizeof(uint32_t));
    for (struct original_record record = {.whole = file};
         measurement_next_record(&file, &record.type, &record.payload); record.whole = file) {
        record.whole.left -= file.left;
        parse_record(parser, record);
    }
    for (size_t i = 0; i < parser->trees.count; i++)
        vec_free(&parser->trees.at[i].nodes);
    vec_free(&parser->trees);
    intern_free(&parser->threads);
    free(parser);
    return 0;
}

void original_close(struct original *original)
{
    for (size_t i = 0; i < original->tables.count; i++)
        table_free(&original->tables.at[i]);
    vec_free(&original->tables);
    vec_free(&original->nodes);
    vec_free(&original->records);
    mapping_close(&original->file);
}
