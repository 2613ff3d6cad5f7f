/* SPDX-License-Identifier: BSD-3-Clause */
/* reader.h - the stages of measurement_load: records, then paths, then weights.
 * Only lib/measurement and its tests and generator include this. */
#pragma once

#include "lib/base/cursor.h"
#include "lib/base/index.h"
#include "lib/measurement/writer.h"

/* As in the file: `parent` and `node` count from 1 within a thread. `module` is already an index
 * into the measurement's modules. */
struct raw_thread {
    struct thread_record record;
    VEC(struct measurement_node) nodes;
    measurement_costs costs;
    VEC(uint32_t) first_cost, next_cost; /* a list for each node: a cost plus 1, or 0 */
    uint32_t *placed; /* once paths are joined: for each raw node, its index in the measurement */
};

struct raw_threads {
    struct raw_thread origins;
    VEC(struct raw_thread) threads;
    VEC(uint32_t) module_by_id;
};

/* Gives each node that lacks one an empty list of costs. */
static inline void raw_thread_link_nodes(struct raw_thread *thread)
{
    vec_reserve(&thread->first_cost, thread->nodes.count + 1);
    while (thread->first_cost.count <= thread->nodes.count)
        thread->first_cost.at[thread->first_cost.count++] = 0;
}

static inline uint32_t raw_module_index(const struct raw_threads *raw, uint64_t id)
{
    return id < raw->module_by_id.count ? raw->module_by_id.at[id] : MEASUREMENT_NONE;
}

/* False at the end of the file, and at a record that is cut short or damaged. */
bool measurement_next_record(struct cursor *file, uint32_t *type, struct cursor *payload);

#define MEASUREMENT_TOO_NEW (-2)

/* Reads the first record alone. Returns 0, -1, or MEASUREMENT_TOO_NEW. */
int measurement_read_identity(struct measurement_identity *out, const char *path,
                              struct error *err);

/* `path` only locates the kept binaries. */
int measurement_parse(struct measurement *out, const void *bytes, size_t size, const char *path,
                      struct error *err);

/* Fills in `out->nodes` and `out->threads`, in the order of `raw->threads`, and takes the costs. */
void measurement_join_paths(struct measurement *out, struct raw_threads *raw);

/* Code with no file has its names in tables. Each function becomes a module with one address. */
void measurement_name_kernel(struct measurement *out);
void measurement_name_generated(struct measurement *out);

/* For those two: moves each node of that kind to the module of its function. */
typedef const char *function_namer(void *state, const struct measurement *from,
                                   const struct measurement_node *node);
void measurement_name_functions(struct measurement *out, enum module_kind kind, const char *path,
                                function_namer *name_of, void *state);

/* Makes the costs add up to the kernel's totals, and converts them to their metrics' units. */
void measurement_calibrate(struct measurement *out, const struct raw_threads *raw);

uint32_t measurement_add_placeholder(struct measurement *out, uint32_t parent,
                                     enum placeholder placeholder);

/* Notes which rows of the timeline's table are each thread's, once they are resolved. */
void timeline_find_rows(struct measurement *out);

/* In table.c. Rows hold thread numbers, raw nodes and module ids until they are resolved. */
void table_parse_declaration(struct measurement_table *out, struct cursor *in);
void table_parse_rows(struct measurement_table *table, uint32_t thread_number, struct cursor *in);
void table_resolve(struct measurement_table *table, const struct raw_threads *raw);
void table_free(struct measurement_table *table);
