/* SPDX-License-Identifier: BSD-3-Clause */
/* options.h - hpcview's command line. Options may stand anywhere, and their words take any case. */
#pragma once

#include "hpcview/diff/diff.h"
#include "hpcview/export/export.h"
#include "hpcview/model/selection.h"
#include "hpcview/sql/query.h"
#include "hpcview/tree.h"
#include "lib/database/derived.h"

enum verb {
    VERB_REPORT,
    VERB_TREE,
    VERB_QUERY,
    VERB_EXPORT,
    VERB_DATA,
    VERB_DIFF,
    VERB_SERVE,
};

#define DIFF_MAX_RUNS 1000

struct diff_options {
    const char *paths[SIDE_COUNT][DIFF_MAX_RUNS];
    size_t counts[SIDE_COUNT];
    enum scaling scaling;
    double threshold, fail_above; /* as in a comparison_request */
};

struct options {
    bool help, version; /* with either, nothing else is set */
    enum verb verb;
    const char *path;
    const char *metric; /* or NULL */
    const char *formulas[DERIVED_MAX_COUNT];
    size_t formula_count;
    const char *sql;         /* NULL for standard input */
    const char *output;      /* NULL for standard output */
    const char *subject;     /* of the data command, or NULL */
    enum page_format format; /* of the report, a tree or a comparison */
    uint16_t port;           /* 0 for any */
    bool no_browser;
    enum results_format results;
    struct query_limits limits;
    const struct export_format *export;
    struct tree_options tree;
    struct diff_options diff;
    struct selection_request selection;
};

int options_parse(struct options *out, int argc, char **argv, struct error *err);
void options_print_help(FILE *out);
