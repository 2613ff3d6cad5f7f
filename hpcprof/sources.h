/* SPDX-License-Identifier: BSD-3-Clause */
/* sources.h - copies source files into the database, and flags those that are newer than their
 * binary, whose lines may no longer be the ones that ran. */
#pragma once

#include "hpcprof/options.h"
#include "hpcprof/profile.h"
#include "lib/base/intern.h"

struct source_file {
    uint32_t file;     /* in the profile's strings */
    bool is_users;     /* some binary from outside the system's folders has it */
    uint64_t built_ns; /* of the oldest binary that has it */
};

/* All zeros is an empty set. */
struct source_files {
    INTERNED(uint32_t) names;
    VEC(struct source_file) list; /* as the names */
};

void source_files_add(struct source_files *sources, uint32_t file,
                      const struct measurement_module *module);

/* Fills in the profile's sources. Fails only if a copy cannot be written. */
int source_files_copy(const struct source_files *sources, struct profile *profile,
                      const struct options *options, struct error *err);
