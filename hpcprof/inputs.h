/* SPDX-License-Identifier: BSD-3-Clause */
/* inputs.h - chooses the runs and process files to merge, and says what it left out. */
#pragma once

#include "hpcprof/options.h"
#include "hpcprof/profile.h"
#include "lib/measurement/runs.h"

struct input {
    const struct run_process *process;
    uint32_t run;
};

struct inputs {
    VEC(struct input) files; /* ranks in order, then the others; never empty */
    struct run_list chosen;  /* only the runs to merge; it owns the files */
    struct range own;        /* the files that this member reads and writes */
    bool is_whole_directory; /* on the leader: one operand, which holds one run */
};

/* COLLECTIVE. Sets the profile's run id and input size. */
int inputs_choose(struct inputs *out, struct profile *profile, const struct team *team,
                  const struct options *options, struct error *err);

/* Warns of a process file that is left out; the message names it. */
void inputs_note_unreadable(struct profile *profile, const char *message);
