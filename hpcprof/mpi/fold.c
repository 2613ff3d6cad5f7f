/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/fold.h"

#include "lib/base/files.h"
#include "lib/base/intern.h"
#include "lib/measurement/mpi_format.h"

/* The function that each known site calls. The stack cannot tell, as it may show a Fortran binding
 * instead, or nothing after a tail call. */
struct callees {
    INTERNED(struct measurement_node) sites; /* without their parents */
    VEC(uint32_t) nodes;                     /* MEASUREMENT_NONE if it calls several, or unknown */
};

static uint32_t *callee_of(struct callees *callees, struct measurement_node site, uint32_t first)
{
    site.parent = 0;
    uint32_t id = intern(&callees->sites, site);
    if (id == callees->nodes.count)
        vec_push(&callees->nodes, first);
    return &callees->nodes.at[id];
}

static void find_callees(struct callees *callees, const struct measurement *file,
                         const bool *is_mpi)
{
    const struct measurement_table *table = measurement_find_table(file, MPI_SITE_TABLE);
    const struct measurement_node *nodes = file->nodes.at;
    for (size_t i = 0; table && i < table->threads.count; i++) {
        uint32_t node = (uint32_t)measurement_row(table, i)[SITE_NODE];
        if (node == MEASUREMENT_NONE || nodes[node].module == MEASUREMENT_NONE ||
            nodes[node].parent == MEASUREMENT_NONE || !is_mpi[nodes[node].module])
            continue;
        uint32_t *known = callee_of(callees, nodes[nodes[node].parent], node);
        if (*known != MEASUREMENT_NONE && nodes[*known].file_addr != nodes[node].file_addr)
            *known = MEASUREMENT_NONE;
    }
}

static void fold_nodes(struct measurement *file, struct callees *callees, const bool *is_mpi)
{
    struct measurement_node *nodes = file->nodes.at;
    bool *is_call = alloc_zeroed(file->nodes.count, sizeof *is_call);
    struct measurement_node *functions = alloc_zeroed(callees->nodes.count, sizeof *functions);
    for (size_t i = 0; i < callees->nodes.count; i++)
        if (callees->nodes.at[i] != MEASUREMENT_NONE)
            functions[i] = nodes[callees->nodes.at[i]];
    for (struct measurement_node *node = nodes; node < nodes + file->nodes.count; node++) {
        if (node->parent == MEASUREMENT_NONE)
            continue;
        struct measurement_node parent = nodes[node->parent];
        bool has_code = node->module != MEASUREMENT_NONE;
        if (!has_code && node->file_addr == PLACEHOLDER_QUEUED) /* it is not the library's doing */
            continue;
        if (is_call[node->parent] && !(has_code && node->module == nodes[parent.parent].module)) {
            *node = parent; /* several nodes may stand for one path */
            is_call[node - nodes] = true;
        } else if (has_code && is_mpi[node->module]) {
            const uint32_t *callee = callee_of(callees, parent, MEASUREMENT_NONE);
            if (*callee != MEASUREMENT_NONE) {
                node->module = functions[callee - callees->nodes.at].module;
                node->file_addr = functions[callee - callees->nodes.at].file_addr;
            }
            is_call[node - nodes] = true;
        }
    }
    free(functions);
    free(is_call);
}

void fold_mpi_internals(struct measurement *file)
{
    bool *is_mpi = alloc_zeroed(file->modules.count, sizeof *is_mpi), has_mpi = false;
    for (size_t i = 0; i < file->modules.count; i++)
        has_mpi |= is_mpi[i] = path_is_mpi_library(file->modules.at[i].path);
    if (has_mpi) {
        struct callees callees = {0};
        find_callees(&callees, file, is_mpi);
        fold_nodes(file, &callees, is_mpi);
        intern_free(&callees.sites);
        vec_free(&callees.nodes);
    }
    free(is_mpi);
}
