/* SPDX-License-Identifier: BSD-3-Clause */
/* main.c - hpcprof, which is a team of one. */
#include <omp.h>

#include "hpcprof/interrupt.h"
#include "hpcprof/job.h"

int main(int argc, char **argv)
{
    struct options options;
    struct error err;
    int rc = options_parse(&options, argc, argv, &err), status = rc < 0 ? EXIT_ERROR : 0;
    if (rc < 0)
        say("%s", err.text);
    if (rc == 0) {
        interrupt_guard_staging();
        struct team team = {.size = 1, .jobs = options.jobs ?: omp_get_num_procs()};
        options.jobs = team.jobs;
        status = job_run(&team, &options);
    }
    options_free(&options);
    return status;
}
