/* SPDX-License-Identifier: BSD-3-Clause */
/* main.c - hpcprof-mpi, in which each rank is a member of the team. */
#include "hpcprof/interrupt.h"
#include "hpcprof/job.h"
#include "hpcprof/over_mpi/link.h"
#include "lib/base/duration.h"
#include "lib/base/launchers.h"

#define PATIENCE_VARIABLE "HPCPROF_RANK_TIMEOUT"
#define DEFAULT_PATIENCE_S 60
#define MAX_PATIENCE_S 1000000

static long launchers_number(const char *const *names)
{
    const char *text = NULL;
    while (*names && !text)
        text = getenv(*names++);
    return text ? strtol(text, NULL, 10) : -1;
}

static int parse(struct options *options, unsigned *patience_s, int argc, char **argv,
                 struct error *err)
{
    int rc = options_parse(options, argc, argv, err);
    const char *text = getenv(PATIENCE_VARIABLE);
    uint64_t ns = DEFAULT_PATIENCE_S * 1000000000ull;
    if (rc == 0 && text && (!duration_parse(&ns, text) || ns < 1000000000))
        return error_set(
            err, PATIENCE_VARIABLE " takes at least a second, as " DURATION_EXAMPLES ", not '%s'",
            text);
    *patience_s = ns / 1000000000 < MAX_PATIENCE_S ? ns / 1000000000 : MAX_PATIENCE_S;
    return rc;
}

/* The leader goes first, so that the help or a fault is printed once. */
static int parse_together(const struct team *team, struct options *options, unsigned *patience_s,
                          int argc, char **argv)
{
    struct error err;
    int rc = team_leads(team) ? parse(options, patience_s, argc, argv, &err) : 0;
    team_share_leaders(team, &rc, sizeof rc);
    if (rc == 0 && !team_leads(team))
        rc = parse(options, patience_s, argc, argv, &err);
    if (rc > 0 || team_agree(team, rc, &err) == 0)
        return rc;
    if (team_leads(team))
        say("%s", err.text);
    return -1;
}

/* Another MPI's launcher starts many processes that each take themselves for the only one. */
static void explain_solitude(long launched, const struct options *options)
{
    char *library = link_library_name();
    if (launched > 1)
        say("warning: the %ld processes cannot reach each other, as this launcher does not suit "
            "%s; the first merges alone. Use that MPI's mpirun, give srun the right --mpi, or "
            "build for another MPI with ./configure MPICC=...",
            launched, library);
    else if (launched < 0 && options->verbosity >= 0)
        say("not started by an MPI launcher, so merging in one process, as hpcprof does; for "
            "more, use: mpirun -n RANKS hpcprof-mpi ...");
    free(library);
}

static int run(struct team *team, int argc, char **argv)
{
    long launched = launchers_number((const char *[]){LAUNCHERS_SIZE_VARIABLES, NULL});
    bool is_stray = team->size == 1 && launched > 1;
    if (is_stray && launchers_number((const char *[]){LAUNCHERS_RANK_VARIABLES, NULL}) > 0)
        return 0;
    struct options options = {0};
    unsigned patience_s = DEFAULT_PATIENCE_S;
    int rc = parse_together(team, &options, &patience_s, argc, argv);
    int status = rc < 0 ? EXIT_ERROR : 0;
    if (rc == 0) {
        if (team->size == 1)
            explain_solitude(launched, &options);
        team->jobs = options.jobs = options.jobs ?: team->jobs;
        link_watch(team, patience_s);
        status = job_run(team, &options);
    }
    options_free(&options);
    return status;
}

int main(int argc, char **argv)
{
    interrupt_guard_staging();
    struct team team = link_open(&argc, &argv);
    int status = run(&team, argc, argv);
    link_close();
    return status;
}
