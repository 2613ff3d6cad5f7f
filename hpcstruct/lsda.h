/* SPDX-License-Identifier: BSD-3-Clause */
/* lsda.h - the call sites in a function's exception table, and where each lands. */
#pragma once

#include "hpcstruct/span.h"
#include "lib/base/cursor.h"

struct call_site {
    struct span span;
    uint64_t pad_addr;
};

struct call_sites {
    VEC(struct call_site) list;
};

/* Appends the sites that have a landing pad. A table that cannot be read adds what it can. */
void lsda_read(struct call_sites *out, struct cursor table, uint64_t function_addr);
