/* SPDX-License-Identifier: BSD-3-Clause */
/* call.h - one MPI call on its way through a wrapper, in any language binding.
 * Holds: the library gets the program's arguments, but for a status or an error code that the
 *        program left out and we need. Handles are used only once the library has accepted them. */
#pragma once

#include "hpcrun/mpi/state.h"

#define MAX_ARGUMENTS 14

/* Calls that follow each other within this share of `brisk` have no work between them. */
#define TIGHT_LOOP_SHARE 16

/* Arguments beyond a function's own are harmless, as the caller owns the stack. */
typedef int any_function(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
                         mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word);

struct call {
    struct mpi_thread *self;
    const struct function *function;
    enum binding binding;
    mpi_word *arguments;
    struct tally *site;
    bool is_measured; /* or else measuring is stopped, and only sequences advance */
    struct mark entry, exit;
    struct mark wait_start;     /* the entry, or that of the first test in a run of them */
    int64_t polling;            /* the ticks spent in that run; 0 if there was none */
    mpi_word *requests;         /* as they were before the call */
    struct group *freed;        /* what the call frees */
    uint32_t node;              /* 0 until an event has needed it */
    struct clock_reading clock; /* likewise */
};

/* The whole of a wrapper's work. `arguments` has room for MAX_ARGUMENTS. */
int call_run(mpi_word *arguments, enum function_id id, enum binding binding, void *next,
             const void *return_addr);

/* Its steps, for wrappers that take short cuts. */
void call_account(struct call *call, int64_t entry, int64_t exit);
void call_conclude(struct call *call);

/* False if the frame lies inside another MPI call. One that was left by an exception or longjmp is
 * forgotten when the program next calls from as high up the stack. */
static inline bool call_is_outermost(const struct mpi_thread *self, const void *frame)
{
    const void *outer = atomic_load_explicit(&self->frame, memory_order_relaxed);
    return !outer || frame >= outer;
}

static inline void call_set_frame(struct mpi_thread *self, const void *frame)
{
    atomic_store_explicit(&self->frame, frame, memory_order_relaxed);
}

static inline bool call_has(const struct call *call, char role)
{
    return call->function->position[role - FIRST_ROLE];
}

static inline mpi_word *call_slot(const struct call *call, char role)
{
    return &call->arguments[call->function->position[role - FIRST_ROLE] - 1];
}

static inline bool call_is_fortran(const struct call *call)
{
    return call->binding >= BINDING_FORTRAN;
}

/* For an argument that is an array or a result in C too. */
static inline int *call_ints(const struct call *call, char role)
{
    return (int *)*call_slot(call, role);
}

static inline int call_int(const struct call *call, char role)
{
    return call_is_fortran(call) ? *call_ints(call, role) : (int)*call_slot(call, role);
}

static inline int call_request_count(const struct call *call)
{
    return call_has(call, 'k') ? call_int(call, 'k') : 1;
}

static inline mpi_word call_handle_at(const struct call *call, char role, enum handle_kind kind,
                                      int i)
{
    if (call_is_fortran(call) && library.from_fortran[kind])
        return library.from_fortran[kind](call_ints(call, role)[i]);
    if (!call_is_fortran(call) && handle_is_pointer(kind))
        return ((const mpi_word *)*call_slot(call, role))[i];
    return (uint32_t)call_ints(call, role)[i];
}

static inline mpi_word call_handle(const struct call *call, char role, enum handle_kind kind)
{
    if (call_is_fortran(call))
        return call_handle_at(call, role, kind, 0);
    return handle_is_pointer(kind) ? *call_slot(call, role) : (uint32_t)*call_slot(call, role);
}

static inline void call_add_bytes(const struct call *call, uint64_t bytes)
{
    if (call->is_measured)
        OWNER_ADD(&call->site->bytes, bytes);
}

/* Of the items that two arguments give; one item if there is no count. */
uint64_t call_bytes(const struct call *call, char count_role, char type_role);
uint64_t type_bytes(mpi_word type, int64_t count);
