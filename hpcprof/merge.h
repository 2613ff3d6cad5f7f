/* SPDX-License-Identifier: BSD-3-Clause */
/* merge.h - reads each process file once, into one tree of addresses. All else that a process holds
 * goes to a shelf as its notes, so memory follows the merged tree. */
#pragma once

#include "hpcprof/inputs.h"
#include "hpcprof/tree.h"

struct merged_thread {
    uint32_t number, tid;
    uint32_t last_frame;  /* or MEASUREMENT_NONE */
    uint32_t value_count; /* in the notes */
    char name[17];
};

typedef struct {
    struct merged_thread *at;
    size_t count;
} merged_threads;

struct merged_process {
    bool is_read; /* else nothing is set */
    bool is_cut;
    enum process_state state;
    int32_t code;
    uint32_t thread_count;
    uint64_t elapsed_ns;
};

struct merged {
    const struct inputs *inputs;
    bool takes_notes;
    struct merged_tree tree; /* the leader's is whole, and another's holds at least its inputs */
    struct renumbering on_leader;
    struct merged_process *processes; /* by input */
    parcel failures; /* on the leader, for each that is not read: the input, and then why */
    /* Of this member's inputs. */
    merged_threads *threads;
    struct shelf notes; /* by input */
};

/* COLLECTIVE */
int merge_inputs(struct merged *out, const struct team *team, const struct inputs *inputs,
                 bool takes_notes, struct error *err);

static inline merged_threads *merged_threads_of(const struct merged *merged, size_t own_input)
{
    return &merged->threads[own_input - merged->inputs->own.first];
}
