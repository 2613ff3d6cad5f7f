/* SPDX-License-Identifier: BSD-3-Clause */
/* view_fixture.h - builds a database in memory from call paths, for the tests of hpcview.
 * A path is words joined by '|', below <program root> unless it starts with another placeholder:
 * a function's name, "+name" for an inlined one, "@12" for a loop, and last ":14" for a line. */
#pragma once

#include "lib/base/strtab.h"
#include "lib/database/tables.h"
#include "tests/unit/check.h"

struct fixture_node {
    uint32_t parent, scope, size, context;
};

struct fixture_cost {
    uint32_t thread;
    struct db_value value;
};

/* All zeros is an empty one. It has the metrics "cputime" and "page-faults". */
struct fixture {
    struct database db; /* set by fixture_finish */
    struct strtab strings;
    struct index scope_index, node_index;
    struct db_metric metrics[2];
    VEC(struct fixture_node) nodes;
    VEC(struct fixture_cost) costs;
    VEC(struct db_scope) scopes;
    VEC(struct db_context) contexts;
    VEC(struct db_process) processes;
    VEC(struct db_thread) threads;
    VEC(struct db_value) values;
    VEC(struct db_quality) quality;
    VEC(double) inclusive;
    VEC(struct db_table) tables;
    VEC(union db_cell) cells;
};

/* Each of these three adds to the latest process or thread. */
void fixture_thread(struct fixture *fixture);
void fixture_quality(struct fixture *fixture, const char *name, const char *text, double value);
void fixture_cost(struct fixture *fixture, const char *path, uint32_t metric, double value);

/* With its main thread. A thread was last seen on the last path that it was given. */
void fixture_process(struct fixture *fixture, int32_t rank);

const struct database *fixture_finish(struct fixture *fixture);
void fixture_free(struct fixture *fixture);

/* Paths over few names, so that recursion is common. The caller frees it. */
char *fixture_random_path(unsigned *seed);

/* These two are for a finished fixture. The first gives the first context of that function. */
uint32_t fixture_find(const struct fixture *fixture, const char *name);
void fixture_table(struct fixture *fixture, enum table_id id, const union db_cell *cells,
                   size_t count);
