/* SPDX-License-Identifier: BSD-3-Clause */
/* runs.h - the runs that a command line names for comparison, opened and narrowed alike. */
#pragma once

#include "hpcview/options.h"

struct diff_runs {
    const struct diff_options *options;
    struct opened_side {
        struct opened_run *opened;
        struct compared_run *runs;
        size_t count;
    } sides[SIDE_COUNT];
};

/* `shown`, unless NULL, is a run that is open already; it becomes the first new one. Warnings go to
 * standard error. Close them even after a failure. */
int diff_runs_open(struct diff_runs *out, const struct diff_options *options,
                   const struct compared_run *shown, struct error *err);
void diff_runs_close(struct diff_runs *runs);

/* The result refers to the runs: free it before they are compared again. A NULL metric is the first
 * of the first old run. */
int diff_runs_compare(struct comparison *out, struct diff_runs *runs, const char *metric,
                      const struct selection_request *selection, struct error *err);
