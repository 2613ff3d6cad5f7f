/* SPDX-License-Identifier: BSD-3-Clause */
/* subset.h - measuring only some of a job: some processes, threads, allocations or frames.
 * Each function takes an option's value as typed, or NULL if the option was not given. */
#pragma once

#include "hpcrun/settings.h"
#include "lib/base/error.h"

/* These two set `*is_left_out` if this process, with its children, is to run unmeasured. */
int subset_draw_process(bool *is_left_out, const char *fraction, struct error *err);
int subset_match_local_rank(bool *is_left_out, const char *list, struct error *err);

int subset_ignore_threads(struct settings *settings, const char *list, struct error *err);

/* Call it once the events are known, as it bears on MEMLEAK alone. */
int subset_thin_allocations(struct memory_settings *memory, const char *fraction,
                            struct error *err);

/* `knobs` are NAME=VALUE, separated by spaces. Only the depth of stacks has one. */
int subset_apply_knobs(struct settings *settings, const char *knobs, struct error *err);
