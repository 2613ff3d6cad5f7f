/* SPDX-License-Identifier: BSD-3-Clause */
/* verdicts.h - every delay with its explanation, in the little that blame needs of it. */
#pragma once

#include "hpcprof/mpi/causes.h"

struct verdict {
    struct delay_key key;
    uint32_t cause_contexts[2];
    uint8_t reasons[2];
    float first_share; /* of what is not passed on; the second cause has the rest */
    float passed_on;
    double ns;
};

struct verdicts {
    VEC(struct verdict) list; /* by key, on every member */
    uint32_t *first_of_input; /* and one more */
    struct shelf lines;       /* by input */
};

void verdicts_init(struct verdicts *out, const struct team *team);
void verdicts_free(struct verdicts *verdicts);

/* COLLECTIVE */
int verdicts_reach(struct verdicts *verdicts, struct ranks *ranks, struct waits *waits,
                   struct error *err);

/* For each verdict on the rank, and for each of its causes, an array of line_share. */
static inline struct cursor verdicts_lines(struct verdicts *verdicts, size_t input)
{
    return shelf_get(&verdicts->lines, input);
}

static inline double verdict_share(const struct verdict *verdict, int cause)
{
    return cause == 0 ? verdict->first_share : 1 - (double)verdict->first_share;
}
