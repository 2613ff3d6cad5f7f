/* SPDX-License-Identifier: BSD-3-Clause */
/* causes.h - why the late rank of each delay was late. */
#pragma once

#include "hpcprof/mpi/excess.h"
#include "hpcprof/mpi/waits.h"

enum reason {
    REASON_WORK,          /* it ran more than those who waited */
    REASON_TURN,          /* it could start only once those who waited had finished */
    REASON_COMMUNICATION, /* it was moving other data */
    REASON_ASLEEP,
    REASON_NO_CPU,
    REASON_UNKNOWN,
    REASON_KINDS
};

extern const char *const reason_names[REASON_KINDS];

struct cause {
    double share; /* of the delay */
    enum reason reason;
    uint32_t context; /* the one that stands for it in a finding */
    size_t first_line, line_count;
};

/* The two causes and `passed_on` sum to 1. */
struct explanation {
    struct cause causes[2]; /* for the time outside MPI, and inside */
    double passed_on;       /* to the delays that the late rank waited for itself */
};

/* For one worker. */
struct explainer {
    struct ranks *ranks;
    struct waits *waits;
    const bool *is_mpi; /* by context */
    struct excess excess;
    line_shares lines; /* the causes' lines are appended here */

    /* The rank that was late for the last delay. */
    const struct rank *late;
    struct rank_waits late_waits;
};

/* The caller frees it. */
bool *causes_find_mpi_contexts(const struct profile *profile);

struct explanation causes_explain(struct explainer *explainer, const struct delay *delay);
