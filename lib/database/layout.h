/* SPDX-License-Identifier: BSD-3-Clause */
/* layout.h - the tree as experiment.xml has it: the contexts, and the elements that the format puts
 * between them. Holds: nodes are in document order, node 0 is the root, and node n has id n + 1. */
#pragma once

#include "lib/base/intern.h"
#include "lib/database/database.h"

enum element {
    ELEMENT_ROOT,
    ELEMENT_FRAME,        /* PF */
    ELEMENT_CALL,         /* C */
    ELEMENT_INLINED_CALL, /* a Pr with no name, around the next kind */
    ELEMENT_INLINED,      /* Pr */
    ELEMENT_ELSEWHERE,    /* the Pr named <inline>, as statements and calls cannot name a file */
    ELEMENT_LOOP,         /* L */
    ELEMENT_STATEMENT,    /* S */
};

/* What a node is in every context; the flat view merges the nodes of one item. */
struct layout_item {
    uint32_t element;
    uint32_t within; /* the parent's item; DATABASE_NONE for a function or inlined function */
    uint32_t scope;  /* for a call, the calling function; for an inlined call, the callee */
    uint32_t file, line;
};

struct layout_node {
    uint32_t parent; /* DATABASE_NONE for the root */
    uint32_t item;
    uint32_t procedure; /* the innermost ELEMENT_FRAME or ELEMENT_INLINED; itself if one */
};

struct layout {
    INTERNED(struct layout_item) items;
    VEC(struct layout_node) nodes;
    uint32_t *node_of_context;
};

void layout_build(struct layout *out, const struct database *db);
void layout_free(struct layout *layout);

static inline const struct layout_item *layout_item_of(const struct layout *layout, uint32_t node)
{
    return &layout->items.at[layout->nodes.at[node].item];
}
