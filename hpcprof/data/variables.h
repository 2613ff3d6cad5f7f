/* SPDX-License-Identifier: BSD-3-Clause */
/* variables.h - the static variables of one binary, from its symbols. */
#pragma once

#include "lib/base/strtab.h"
#include "lib/measurement/locate.h"

struct variable {
    uint64_t addr, size;
    uint32_t symbol; /* an offset into `symbols` */
};

struct variables {
    bool is_read;
    VEC(struct variable) list; /* by address */
    struct strtab symbols;
};

/* A binary that is missing or has changed gives none. */
void variables_read(struct variables *out, const struct measurement_module *module,
                    const struct path_rules *rules);
void variables_free(struct variables *variables);

/* NULL if no symbol covers the address. */
const struct variable *variables_find(const struct variables *variables, uint64_t addr);

/* As the source names it. The caller frees it. */
char *variables_name(const struct variables *variables, const struct variable *variable);
