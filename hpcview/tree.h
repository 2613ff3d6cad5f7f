/* SPDX-License-Identifier: BSD-3-Clause */
/* tree.h - prints a view as an indented tree or as rows of JSON, and says what it leaves out. */
#pragma once

#include <stdio.h>

#include "hpcview/model/view.h"
#include "hpcview/page.h"

struct tree_options {
    enum view_kind view;
    enum view_order order;
    uint32_t depth;   /* levels to show; 0 for all */
    double threshold; /* percent of the total below which a row is hidden */
    bool full_names;
    enum page_format format;
};

/* In the order of their enums, and then NULL. */
extern const char *const tree_view_names[], *const tree_order_names[];

/* The defaults differ from view to view. */
struct tree_options tree_defaults(enum view_kind view);

void tree_print(FILE *out, const struct profile *profile, const struct tree_options *options);
