/* SPDX-License-Identifier: BSD-3-Clause */
/* derived.h - a database's metrics by formula. They are worked out for each row that is shown, as a
 * ratio cannot be summed. The operands are numbered as the database's metrics. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/database/database.h"
#include "lib/formula/formula.h"

#define DERIVED_MAX_COUNT 32

struct derived_metric {
    char name[64];
    struct formula formula;
};

typedef VEC(struct derived_metric) derived_list;

/* The usual ratios whose counters were measured, then the formulas that hpcprof was given. */
derived_list derived_of(const struct database *db);

/* `definition` is "NAME=FORMULA". It replaces a derived metric of that name. */
int derived_add(derived_list *list, const struct database *db, const char *definition,
                struct error *err);
