/* SPDX-License-Identifier: BSD-3-Clause */
/* parser.h - the state that the readers of experiment.xml's tables and of its tree share. */
#pragma once

#include "lib/database/import/experiment.h"

#define COLUMN_UNUSED (DATABASE_NONE - 1)

struct procedure {
    uint64_t entry_addr;
    uint32_t name;
    bool is_placeholder;
    uint32_t bare_name, bare_in_module; /* as last found: without the label of that module */
};

/* What an element hands down to those within it. */
struct level {
    uint32_t node;
    bool has_own_node;
    uint32_t function, module, file;
    uint32_t call_line; /* of the element, if it is a call */
};

struct parser {
    struct sax sax;
    struct experiment *experiment;
    size_t depth,
        tree_depth; /* the latter is that of the tree's element while it is open, else 0 */
    bool has_tree, has_ticks;
    /* By the file's ids: texts, places among `procedures`, and columns or COLUMN_UNUSED. */
    struct index modules, files, procedure_ids, column_ids;
    VEC(struct procedure) procedures;
    uint32_t open_column; /* that of the last Metric element */
    VEC(struct level) levels;
};

/* The digits that an attribute starts with; `otherwise` if there are none, or too many. */
static inline uint32_t parser_number(const struct parser *parser, const char *name,
                                     uint32_t otherwise)
{
    struct cursor text = sax_bytes(&parser->sax, name);
    uint64_t number = 0;
    size_t count = 0;
    for (; count < text.left && count < 12 && (unsigned)(text.at[count] - '0') < 10; count++)
        number = 10 * number + (text.at[count] - '0');
    return count && number < DATABASE_NONE ? (uint32_t)number : otherwise;
}

/* Each takes the start of an element. */
void parse_metric_element(struct parser *parser, const char *element);
void parse_tree_element(struct parser *parser, const char *element);

void parse_tree_begin(struct parser *parser);
