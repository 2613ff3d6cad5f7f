/* SPDX-License-Identifier: BSD-3-Clause */
/* parser.h - the state that the readers of experiment.xml's tables and of its tree share. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "lib/database/import/experiment.h"

#define COLUMN_UNUSED (DATABASE_NONE - 1)
#define RING_BATCHES 4
#define KNOWN_SCOPES (1 << 17)

struct procedure {
    uint64_t entry_addr;
    uint32_t name;
    bool is_placeholder;
    uint32_t bare_name, bare_in_module; /* as last found: without the label of that module */
};

enum tag {
    TAG_VALUE,
    TAG_FRAME,
    TAG_INLINED,
    TAG_CALL,
    TAG_LOOP,
    TAG_STATEMENT,
    TAG_UNKNOWN
};

/* One of the tree's. */
struct element {
    enum tag tag;
    uint32_t depth; /* 1 for a root */
    int xml_line;
    uint32_t id, static_id, line, trace_id; /* 0 if absent */
    uint32_t module, file, name; /* DATABASE_NONE if absent; a value's name is its column */
    char value[36];              /* empty if it is longer */
};

typedef VEC(struct element) element_list;

/* The scope that a static id last stood for. Unlike the index of all scopes, it can be fetched
 * ahead, and misses of the cache were half the time of building. */
struct known_scope {
    struct db_scope scope;
    uint32_t id; /* 0, which only the top has, until it is set */
};

/* What an element hands down to those within it. */
struct level {
    uint32_t node;
    bool has_own_node, is_line;
    uint32_t
        added_root; /* one that this element was put under, and shares its values; or TOP_NODE */
    uint32_t function, file;
    uint32_t module, scope_module; /* as the file names it, and as the function has it */
    uint32_t call_line;            /* of the element, if it is a call */
};

struct parser {
    struct sax sax;
    size_t depth,
        tree_depth; /* the latter is that of the tree's element while it is open, else 0 */
    bool has_tree, has_ticks;
    uint32_t open_column; /* that of the last Metric element */
    element_list ring[RING_BATCHES];
    size_t passed_batches;
    sem_t full_batches, free_batches;
    pthread_t builder;
    bool has_builder;

    /* While there is a builder, these and the experiment are its own. They start a cache line. */
    _Alignas(64) struct experiment *experiment;
    /* By the file's ids: texts, places among `procedures`, and columns or COLUMN_UNUSED. */
    struct index modules, files, procedure_ids, column_ids;
    VEC(struct procedure) procedures;
    struct known_scope *known_scopes;
    VEC(struct level) levels;
    struct error fault;    /* in the tree */
    atomic_bool has_fault; /* set once that is written */
};

static inline struct known_scope *known_scope_of(const struct parser *parser,
                                                 const struct element *element)
{
    return &parser->known_scopes[element->static_id % KNOWN_SCOPES];
}

/* The digits that a text starts with; `otherwise` if there are none, or too many. */
static inline uint32_t leading_number(struct cursor text, uint32_t otherwise)
{
    uint64_t number = 0;
    size_t count = 0;
    for (; count < text.left && count < 12 && (unsigned)(text.at[count] - '0') < 10; count++)
        number = 10 * number + (text.at[count] - '0');
    return count && number < DATABASE_NONE ? (uint32_t)number : otherwise;
}

static inline uint32_t parser_number(const struct parser *parser, const char *name,
                                     uint32_t otherwise)
{
    return leading_number(sax_bytes(&parser->sax, name), otherwise);
}

/* Each takes the start of an element. */
void parse_metric_element(struct parser *parser, const char *element);
void elements_add(struct parser *parser, const char *name);

/* Builds the rest of the tree. Call it even after a failure. */
void elements_finish(struct parser *parser);

void tree_begin(struct parser *parser);
void tree_add(struct parser *parser, const struct element *element);
