/* SPDX-License-Identifier: BSD-3-Clause */
/* ledger.h - the costs of a comparison's runs by function, line and path, with their sampling
 * error. It is the first step of changes_find. */
#pragma once

#include "hpcview/model/changes.h"
#include "hpcview/model/noise.h"

typedef VEC(double) amounts;

enum account {
    ACCOUNT_SELF,
    ACCOUNT_INCLUSIVE,
    ACCOUNT_TOTAL, /* with one entry */
    ACCOUNT_COUNT
};

struct run_accounts {
    amounts of[ACCOUNT_COUNT];
    amounts coarse[ACCOUNT_COUNT]; /* the same, with each context's cost times its coarseness */
};

/* The runs' costs, by the match's numbers. */
struct ledger {
    const struct run_set *sides;
    double threshold, gate, usual_wobble; /* left to the caller */
    struct run_accounts *runs[SIDE_COUNT];
    amounts line_growth, path_growth;
};

static inline double amount_at(const amounts *list, uint32_t id)
{
    return id < list->count ? list->at[id] : 0;
}

/* Also fills in the match and the paths of `changes`. */
void ledger_make(struct ledger *out, struct changes *changes,
                 const struct run_set sides[SIDE_COUNT]);
void ledger_free(struct ledger *ledger);

/* One entry of an account, over the side's runs. */
struct series ledger_series(const struct ledger *ledger, enum side side, enum account account,
                            uint32_t id);
