/* SPDX-License-Identifier: BSD-3-Clause */
/* modules.h - a profile by executable and library: what each costs, and hiding their insides. */
#pragma once

#include "hpcview/model/profile.h"

struct module_cost {
    uint32_t path; /* 0 for the placeholders, which have no module */
    double self;   /* without waiting in OpenMP */
};

typedef VEC(struct module_cost) module_costs;

/* All that lie on a call path with a cost, the largest self cost first. */
module_costs modules_costs(const struct profile *profile);

bool module_is_program(const struct database *db, uint32_t path);

/* Sets `is_hidden`. A call that enters one of the modules stays, and takes as its self cost all
 * that is spent inside them. Code that they call back stays too, directly below that call. */
void modules_hide(struct profile *profile, const uint32_t *paths, size_t count);
