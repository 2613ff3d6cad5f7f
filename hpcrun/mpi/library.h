/* SPDX-License-Identifier: BSD-3-Clause */
/* library.h - the MPI library in the process, and all that differs between the two ABIs.
 * No MPI header is needed. A handle is a pointer in Open MPI and an int in the MPICH family; both
 * travel in one register. Only local functions are called, so nothing is ever sent. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uintptr_t mpi_word; /* any argument, or a handle */

enum binding {
    BINDING_C,
    BINDING_C_LARGE,
    BINDING_FORTRAN, /* mpif.h and `use mpi` */
    BINDING_F08,
};

enum handle_kind {
    HANDLE_COMM,
    HANDLE_WINDOW,
    HANDLE_FILE,
    HANDLE_TYPE,
    HANDLE_REQUEST,
    HANDLE_KINDS
};

#define LIBRARY_FUNCTIONS(X)                                                                       \
    X(Initialized, (int *))                                                                        \
    X(Finalized, (int *))                                                                          \
    X(Query_thread, (int *))                                                                       \
    X(Type_size_x, (mpi_word, int64_t *))                                                          \
    X(Comm_rank, (mpi_word, int *))                                                                \
    X(Comm_size, (mpi_word, int *))                                                                \
    X(Comm_test_inter, (mpi_word, int *))                                                          \
    X(Comm_group, (mpi_word, mpi_word *))                                                          \
    X(Comm_remote_group, (mpi_word, mpi_word *))                                                   \
    X(Group_size, (mpi_word, int *))                                                               \
    X(Group_translate_ranks, (mpi_word, int, const int *, mpi_word, int *))                        \
    X(Group_free, (mpi_word *))                                                                    \
    X(Topo_test, (mpi_word, int *))                                                                \
    X(Cartdim_get, (mpi_word, int *))                                                              \
    X(Graph_neighbors_count, (mpi_word, int, int *))                                               \
    X(Dist_graph_neighbors_count, (mpi_word, int *, int *, int *))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define LIBRARY_MEMBER(name, parameters) int(*name) parameters;

/* A status is the same row of ints in C and in Fortran. */
#define MAX_STATUS_INTS 6

struct library {
    bool is_open_mpi;
    int proc_null, topology_cart, topology_graph;
    unsigned status_ints;
    mpi_word comm_world, comm_null;
    mpi_word ignored_status; /* in C */
    /* For mpif.h and mpi_f08: where the addresses that mean one status, or many, are kept. */
    const mpi_word *ignored_in_fortran[2][2];
    mpi_word (*from_fortran[HANDLE_KINDS])(int); /* NULL where the handle is the same */
    LIBRARY_FUNCTIONS(LIBRARY_MEMBER)
};

extern struct library library;

/* For late.h. The first library of a known ABI is taken. */
bool library_adopt(void *scope);

static inline bool handle_is_pointer(enum handle_kind kind)
{
    return library.is_open_mpi || kind == HANDLE_FILE;
}

struct receipt {
    int source, tag;
    uint64_t bytes;
    bool was_cancelled;
};

static inline struct receipt receipt_of(const int *status)
{
    if (library.is_open_mpi)
        return (struct receipt){status[0], status[1],
                                (uint64_t)status[5] << 32 | (uint32_t)status[4], status[3]};
    return (struct receipt){status[2], status[3],
                            (uint64_t)((uint32_t)status[1] >> 1) << 32 | (uint32_t)status[0],
                            status[1] & 1};
}
