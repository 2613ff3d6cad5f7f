/* SPDX-License-Identifier: BSD-3-Clause */
/* outline.h - a view as someone explores it: rows that are open or closed, in any column's order.
 * A row's key is the same in every metric, selection and order, so an address can name it.
 * Cost: opening and listing follow the rows that are open, not the size of the tree. */
#pragma once

#include "hpcview/model/ratios.h"
#include "lib/base/intern.h"

#define OUTLINE_KEY_BITS 40

enum outline_column {
    COLUMN_TOTAL,
    COLUMN_SELF,
    COLUMN_NAME,
    COLUMN_FIRST_RATIO,
};

/* Names run from A to Z and numbers from the largest down, unless reversed. */
struct outline_order {
    uint32_t column;
    bool is_reversed;
};

struct outline_node {
    uint64_t key;
    uint32_t parent;
    uint32_t sorted;            /* the row that takes this one's place in its parent's order */
    struct outline_order order; /* that its children are in */
    double *ratios;             /* NULL until they are needed */
};

struct outline {
    struct view view;
    struct outline_order first_order; /* in which the view makes rows */
    VEC(struct outline_node) nodes;   /* as the view's rows */
};

typedef INTERNED(uint64_t) key_set;

struct outline_line {
    uint32_t row, depth;
    bool is_open;
};

typedef VEC(struct outline_line) outline_lines;

void outline_init(struct outline *out, const struct profile *profile, enum view_kind kind);
void outline_free(struct outline *outline);

/* The rows in sight when those with these keys are open. The caller frees the list. */
outline_lines outline_list(struct outline *outline, const key_set *open,
                           struct outline_order order);

/* Not counting a lone child that says only that no line is known. */
uint32_t outline_child_count(struct outline *outline, uint32_t row);

/* One for each of the profile's ratios: of the total cost top-down, else of the self cost. */
const double *outline_ratios(struct outline *outline, uint32_t row);

/* The row that stands for the context, else the nearest above it, which may be VIEW_ROOT. */
uint32_t outline_find(struct outline *outline, uint32_t context);

/* The last row on the way down through the heaviest children, until the cost has scattered. */
uint32_t outline_hot_path(struct outline *outline, uint32_t row);

/* Adds the keys of the row and of all above it. */
void outline_open_path(const struct outline *outline, uint32_t row, key_set *open);

/* The function that a row is named after; for a caller's row, that is the caller. */
uint32_t outline_frame(const struct outline *outline, uint32_t row);
