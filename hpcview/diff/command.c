/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/diff/command.h"

#include "hpcview/diff/runs.h"

int diff_run(const struct options *options, struct error *err)
{
    struct diff_runs runs;
    struct comparison comparison;
    int rc =
        diff_runs_open(&runs, &options->diff, NULL, err)
            ?: diff_runs_compare(&comparison, &runs, options->metric, &options->selection, err);
    if (rc == 0) {
        diff_print(stdout, &comparison, options->format);
        rc = comparison_fails(&comparison);
        comparison_free(&comparison);
    }
    diff_runs_close(&runs);
    return rc;
}
