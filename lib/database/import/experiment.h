/* SPDX-License-Identifier: BSD-3-Clause */
/* experiment.h - what experiment.xml holds, for the importer's files alone.
 * Words: a node is a context that has no number yet. Elements that only say where a call or a line
 *        is have none, and elements that differ only by address share one.
 * Holds: a node's parent comes before it, and node 0 stands above the roots. */
#pragma once

#include "lib/base/intern.h"
#include "lib/database/draft.h"
#include "lib/xml/sax.h"

#define TOP_NODE 0

struct node {
    uint32_t parent, scope, call_file, call_line;
    uint32_t first_child, next_sibling; /* or TOP_NODE; only the first few children are listed */
};

struct node_value {
    uint32_t node;
    double value;
};

/* Where the metric-db files have values of a node. */
struct row {
    uint32_t id, node;
};

/* Which thread, as far as every kind of file says. */
struct thread_key {
    uint32_t rank;
    uint32_t process; /* among those of that rank */
    uint32_t number;
};

struct column {
    uint32_t metric;
    double scale; /* to the metric's unit */
    bool is_self; /* else its values are inclusive */
    /* Of the XML's own columns. */
    bool is_of_thread;
    struct thread_key thread;
    VEC(struct node_value) values;
    /* Of those in metric-db files. */
    uint32_t group, position;
};

struct experiment {
    struct draft *draft; /* takes the title, the strings, the metrics and the sources */
    uint32_t version;    /* a text */
    INTERNED(struct db_scope) scopes; /* in which a function's `function` is DATABASE_NONE */
    VEC(struct node) nodes;
    struct index unlisted_nodes;
    VEC(struct column) columns, file_columns;
    INTERNED(uint32_t) file_patterns; /* texts, by group */
    VEC(struct row) rows;
    struct index traced_nodes;   /* an id_map from trace ids */
    uint32_t trace_header_bytes; /* 0 without traces */
    uint64_t trace_tick_ns;
};

/* The error gives only the cause. Free it even after a failure. */
int experiment_parse(struct experiment *experiment, const void *data, size_t size,
                     struct error *err);
void experiment_free(struct experiment *experiment);

/* Each finds a child of a node, and adds it if it is new. */
uint32_t experiment_placeholder(struct experiment *experiment, uint32_t parent, const char *name);
uint32_t experiment_line_in(struct experiment *experiment, uint32_t node); /* itself if a line */

static inline const struct db_scope *scope_of_node(const struct experiment *experiment,
                                                   uint32_t node)
{
    return &experiment->scopes.at[experiment->nodes.at[node].scope];
}

/* An index serves as a map from the file's ids, as no two of them have the same hash. */
static inline uint32_t id_hash(uint32_t id)
{
    id *= 0x9e3779b1u;
    return id ^ id >> 16;
}

static inline void id_map_add(struct index *map, uint32_t id, uint32_t value)
{
    index_add(map, id_hash(id), value);
}

/* DATABASE_NONE if it is not there. */
static inline uint32_t id_map_find(const struct index *map, uint32_t id)
{
    struct index_probe probe = index_probe(map, id_hash(id));
    uint32_t value;
    return index_next(map, &probe, &value) ? value : DATABASE_NONE;
}
