/* SPDX-License-Identifier: BSD-3-Clause */
/* noreturn.h - which calls never come back. The code after such a call is unrelated, and an edge
 * to it makes false loops. Thread-safe; no answer depends on the order of the questions. */
#pragma once

#include "hpcstruct/code_map.h"

struct noreturn {
    const struct code_map *map;
    _Atomic uint8_t *verdicts; /* for each part */
};

void noreturn_init(struct noreturn *out, const struct code_map *map);
void noreturn_free(struct noreturn *noreturn);

bool noreturn_is_target(const struct noreturn *noreturn, uint64_t target_addr);
