/* SPDX-License-Identifier: BSD-3-Clause */
/* match.h - gives the functions, call paths and lines of several databases the same numbers.
 * Nothing that a rebuild changes counts: addresses, folders, the binary's name, inlining, or where
 * in its file a function starts. docs/compare.md has the rules.
 * Use:  all zeros is an empty one. Survey every database, then match each. They must outlive it.
 * Cost: a hash probe for each scope and frame. */
#pragma once

#include "hpcview/model/profile.h"
#include "lib/base/intern.h"
#include "lib/base/strtab.h"

struct function_key {
    uint32_t name, file; /* in `texts`; the file is 0 unless the name has several */
};

struct path_key {
    uint32_t caller, function; /* a path or DATABASE_NONE, and its last function */
};

/* A line on which `function` has a cost. If that has no lines, it is the call in a `holder` that
 * has. It is counted from the start of the holder. */
struct line_key {
    uint32_t function, holder, offset;
};

struct source_place {
    const char *file; /* NULL if unknown */
    uint32_t line;
};

typedef VEC(struct source_place) source_places;

struct match {
    struct strtab texts;
    INTERNED(uint32_t) shared_names;
    INTERNED(struct function_key) functions;
    INTERNED(struct path_key) paths;
    INTERNED(struct line_key) lines;
    source_places function_places, line_places; /* from the last database that had each */
};

struct matched {
    uint32_t function, path;
    uint32_t line; /* or DATABASE_NONE */
};

void match_survey(struct match *match, const struct database *db);

/* By context; only those with a cost are given a line. The caller frees it. */
struct matched *match_contexts(struct match *match, const struct database *db, const double *costs);

/* A function that no database has, such as a placeholder. */
uint32_t match_name(struct match *match, const char *name);

void match_free(struct match *match);
