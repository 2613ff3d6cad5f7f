/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/diff/command.h"

#include "hpcview/diff/runs.h"
#include "lib/base/progress.h"

int diff_run(const struct options *options, struct error *err)
{
    struct diff_runs runs;
    struct comparison comparison;
    progress_step("reading the runs", 0);
    int rc = diff_runs_open(&runs, &options->diff, NULL, err);
    progress_step("comparing", 0);
    rc = rc ?: diff_runs_compare(&comparison, &runs, options->metric, &options->selection, err);
    progress_end();
    if (rc == 0) {
        diff_print(stdout, &comparison, options->format);
        rc = comparison_fails(&comparison);
        comparison_free(&comparison);
    }
    diff_runs_close(&runs);
    return rc;
}
