/* SPDX-License-Identifier: BSD-3-Clause */
#include "tests/unit/view_fixture.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/hash.h"

static uint32_t text(struct fixture *fixture, const char *string)
{
    return strtab_add(&fixture->strings, string);
}

void fixture_process(struct fixture *fixture, int32_t rank)
{
    vec_push(&fixture->processes, (struct db_process){.elapsed_ns = 2000000000,
                                                      .rank = rank,
                                                      .pid = 100 + fixture->processes.count,
                                                      .name = text(fixture, "app"),
                                                      .host = text(fixture, "node1")});
    if (rank >= (int64_t)fixture->db.world_size)
        fixture->db.world_size = rank + 1;
    vec_push(&fixture->threads, (struct db_thread){.process = fixture->processes.count - 1,
                                                   .last_context = DATABASE_NONE});
}

void fixture_thread(struct fixture *fixture)
{
    struct db_thread thread = fixture->threads.at[fixture->threads.count - 1];
    thread.number++;
    thread.last_context = DATABASE_NONE;
    vec_push(&fixture->threads, thread);
}

void fixture_quality(struct fixture *fixture, const char *name, const char *string, double value)
{
    vec_push(&fixture->quality, (struct db_quality){.process = fixture->processes.count - 1,
                                                    .name = text(fixture, name),
                                                    .text = text(fixture, string),
                                                    .value = value});
}

static uint32_t find_scope(struct fixture *fixture, uint32_t parent, const char *word)
{
    struct db_scope scope = {.function = DATABASE_NONE};
    if (*word == '@' || *word == ':') {
        scope = fixture->scopes.at[fixture->nodes.at[parent].scope];
        scope.kind = *word == '@' ? CONTEXT_LOOP : CONTEXT_LINE;
        scope.name = 0;
        scope.line = strtoul(word + 1, NULL, 10);
    } else {
        scope.kind = *word == '+' ? CONTEXT_INLINE : CONTEXT_FUNCTION;
        scope.name = text(fixture, word + (*word == '+'));
        scope.module = text(fixture, *word == '<' ? "" : "/bin/app");
        scope.file = text(fixture, *word == '<' ? "" : "/src/app.c");
        scope.line = *word != '<';
    }
    uint64_t hash = hash_bytes(0, &scope, sizeof scope);
    struct index_probe probe = index_probe(&fixture->scope_index, hash);
    for (uint32_t id; index_next(&fixture->scope_index, &probe, &id);) {
        const struct db_scope *known = &fixture->scopes.at[id];
        if (known->kind == scope.kind && known->name == scope.name && known->line == scope.line &&
            (scope.name || known->function == scope.function))
            return id;
    }
    if (scope.name)
        scope.function = fixture->scopes.count;
    index_add(&fixture->scope_index, hash, fixture->scopes.count);
    vec_push(&fixture->scopes, scope);
    return fixture->scopes.count - 1;
}

static uint32_t find_node(struct fixture *fixture, uint32_t parent, const char *word)
{
    uint32_t scope = find_scope(fixture, parent, word);
    uint64_t hash = hash_mix(1, (uint64_t)parent << 32 | scope);
    struct index_probe probe = index_probe(&fixture->node_index, hash);
    for (uint32_t id; index_next(&fixture->node_index, &probe, &id);)
        if (fixture->nodes.at[id].parent == parent && fixture->nodes.at[id].scope == scope)
            return id;
    index_add(&fixture->node_index, hash, fixture->nodes.count);
    vec_push(&fixture->nodes, (struct fixture_node){parent, scope, .size = 1});
    return fixture->nodes.count - 1;
}

void fixture_cost(struct fixture *fixture, const char *path, uint32_t metric, double value)
{
    uint32_t node =
        *path == '<' ? DATABASE_NONE : find_node(fixture, DATABASE_NONE, "<program root>");
    char *copy = alloc_text(path);
    for (char *rest = copy; rest;)
        node = find_node(fixture, node, strsep(&rest, "|"));
    free(copy);
    vec_push(&fixture->costs,
             (struct fixture_cost){fixture->threads.count - 1, {node, metric, value}});
}

/* A node's parent comes before it, so one pass each way gives sizes, then places in preorder. */
static void lay_out_contexts(struct fixture *fixture)
{
    struct fixture_node *nodes = fixture->nodes.at;
    size_t count = fixture->nodes.count;
    for (size_t i = count; i--;)
        if (nodes[i].parent != DATABASE_NONE)
            nodes[nodes[i].parent].size += nodes[i].size;
    vec_reserve(&fixture->contexts, count + 1);
    fixture->contexts.count = count;
    struct db_context *contexts = fixture->contexts.at;
    uint32_t next_root = 0;
    for (size_t i = 0; i < count; i++) { /* `end` grows as the children arrive */
        uint32_t parent =
            nodes[i].parent == DATABASE_NONE ? DATABASE_NONE : nodes[nodes[i].parent].context;
        uint32_t *next = parent == DATABASE_NONE ? &next_root : &contexts[parent].end;
        nodes[i].context = *next;
        contexts[*next] =
            (struct db_context){.parent = parent, .end = *next + 1, .scope = nodes[i].scope};
        *next += nodes[i].size;
    }
}

static int compare_costs(const void *left, const void *right)
{
    const struct fixture_cost *a = left, *b = right;
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    if (a->value.context != b->value.context)
        return COMPARE(a->value.context, b->value.context);
    return COMPARE(a->value.metric, b->value.metric);
}

static void lay_out_values(struct fixture *fixture)
{
    struct fixture_cost *costs = fixture->costs.at;
    for (size_t i = 0; i < fixture->costs.count; i++) {
        costs[i].value.context = fixture->nodes.at[costs[i].value.context].context;
        fixture->threads.at[costs[i].thread].last_context = costs[i].value.context;
    }
    vec_sort(&fixture->costs, compare_costs);
    for (size_t i = 0; i < fixture->costs.count; i++) {
        struct db_thread *thread = &fixture->threads.at[costs[i].thread];
        if (thread->value_count && !compare_costs(&costs[i], &costs[i - 1])) {
            fixture->values.at[fixture->values.count - 1].value += costs[i].value.value;
            continue;
        }
        if (!thread->value_count++)
            thread->first_value = fixture->values.count;
        vec_push(&fixture->values, costs[i].value);
    }
}

static void sum_inclusive(struct fixture *fixture)
{
    size_t count = fixture->contexts.count;
    fixture->inclusive.count = COUNT_OF(fixture->metrics) * count;
    double *sums = fixture->inclusive.at = alloc_zeroed(fixture->inclusive.count, sizeof *sums);
    for (size_t i = 0; i < fixture->values.count; i++) {
        const struct db_value *value = &fixture->values.at[i];
        sums[value->metric * count + value->context] += value->value;
    }
    for (size_t m = 0; m < COUNT_OF(fixture->metrics); m++)
        for (size_t i = count; i--;)
            if (fixture->contexts.at[i].parent != DATABASE_NONE)
                sums[m * count + fixture->contexts.at[i].parent] += sums[m * count + i];
}

#define LEND(array) (db->array.at = fixture->array.at, db->array.count = fixture->array.count)

const struct database *fixture_finish(struct fixture *fixture)
{
    struct database *db = &fixture->db;
    lay_out_contexts(fixture);
    lay_out_values(fixture);
    sum_inclusive(fixture);
    fixture->metrics[0] = (struct db_metric){.name = text(fixture, "cputime"),
                                             .unit = text(fixture, "seconds"),
                                             .asked_hz = 200,
                                             .samples = 400};
    fixture->metrics[1] = (struct db_metric){
        .name = text(fixture, "page-faults"), .unit = text(fixture, "events"), .samples = 5};
    db->title = text(fixture, "app");
    db->metrics.at = fixture->metrics;
    db->metrics.count = COUNT_OF(fixture->metrics);
    db->strings.at = fixture->strings.bytes.at;
    db->strings.count = fixture->strings.bytes.count;
    LEND(scopes);
    LEND(contexts);
    LEND(processes);
    LEND(threads);
    LEND(values);
    LEND(quality);
    LEND(inclusive);
    return db;
}

uint32_t fixture_find(const struct fixture *fixture, const char *name)
{
    for (uint32_t i = 0; i < fixture->contexts.count; i++) {
        const struct db_scope *scope = &fixture->scopes.at[fixture->contexts.at[i].scope];
        if (!strcmp(strtab_get(&fixture->strings, scope->name), name))
            return i;
    }
    fail_msg("no function '%s'", name);
    return 0;
}

void fixture_table(struct fixture *fixture, enum table_id id, const union db_cell *cells,
                   size_t count)
{
    struct database *db = &fixture->db;
    char kinds[TABLE_MAX_WIDTH];
    const struct table_schema *schema = &table_schemas[id];
    vec_push(&fixture->tables,
             (struct db_table){text(fixture, schema->name), text(fixture, schema->columns),
                               fixture->cells.count, count / table_kinds(kinds, schema->columns)});
    for (size_t i = 0; i < count; i++)
        vec_push(&fixture->cells, cells[i]);
    db->strings.at = fixture->strings.bytes.at;
    db->strings.count = fixture->strings.bytes.count;
    LEND(tables);
    LEND(cells);
}

void fixture_free(struct fixture *fixture)
{
    strtab_free(&fixture->strings);
    index_free(&fixture->scope_index);
    index_free(&fixture->node_index);
    vec_free(&fixture->nodes);
    vec_free(&fixture->costs);
    vec_free(&fixture->scopes);
    vec_free(&fixture->contexts);
    vec_free(&fixture->processes);
    vec_free(&fixture->threads);
    vec_free(&fixture->values);
    vec_free(&fixture->quality);
    vec_free(&fixture->inclusive);
    vec_free(&fixture->tables);
    vec_free(&fixture->cells);
}

char *fixture_random_path(unsigned *seed)
{
    static const char *const words[] = {"a|", "b|", "c|", "d|", "+a|", "+e|", "@5|", "@6|"};
    char path[64] = "main|", *end = strchr(path, '\0');
    for (int depth = rand_r(seed) % 8; depth--;)
        end = stpcpy(end, words[rand_r(seed) % COUNT_OF(words)]);
    return alloc_format("%s:%d", path, 7 + rand_r(seed) % 2);
}
