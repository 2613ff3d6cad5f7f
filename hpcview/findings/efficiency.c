/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/findings/efficiency.h"

#include <math.h>

#include "hpcview/model/columns.h"
#include "hpcview/model/openmp.h"

static double ratio(double part, double whole)
{
    return whole > 0 ? fmin(1, fmax(0, part / whole)) : 1;
}

static void add_ranks(struct efficiency *out, struct table_rows ranks)
{
    double count = (double)ranks.count, useful = 0, most_useful = 0, transfer = 0, queued = 0;
    for (size_t i = 0; i < ranks.count; i++) {
        double seconds = table_cell(ranks, i, RANK_SECONDS).real;
        double in_mpi = table_cell(ranks, i, RANK_MPI_SECONDS).real;
        out->seconds = fmax(out->seconds, seconds);
        most_useful = fmax(most_useful, seconds - in_mpi);
        useful += (seconds - in_mpi) / count;
        transfer += (in_mpi - table_cell(ranks, i, RANK_WAIT_SECONDS).real) / count;
        queued += table_cell(ranks, i, RANK_QUEUED_SECONDS).real / count;
    }
    /* How long the run would take if data moved in no time. */
    double ideal = fmax(most_useful, out->seconds - transfer);
    out->queued = ratio(queued, out->seconds);
    out->load_balance = ratio(useful, most_useful);
    out->serial = ratio(most_useful, ideal);
    out->communication = ratio(ideal, out->seconds);
    out->transfer = 1 - out->communication;
}

/* Each factor is multiplied by its like for the threads, within the time outside MPI. */
static void add_threads(struct efficiency *out, const struct team_times *teams)
{
    double seconds = teams->seconds, unstarted = teams->unstarted;
    if (out->ranks) {
        /* The time before MPI_Init returns, and after MPI_Finalize is called, is not of the run. */
        double run = out->seconds * teams->threads * (double)teams->teams;
        unstarted = fmax(0, unstarted - fmax(0, seconds - run) * (1 - 1 / teams->threads));
        double single = fmax(0, (double)out->ranks - (double)teams->teams);
        seconds = (run + single * out->seconds) * efficiency_overall(out);
    }
    double in_regions = seconds - unstarted - teams->serial, busy = in_regions - teams->imbalance;
    out->serial *= ratio(in_regions, seconds);
    out->load_balance *= ratio(busy, in_regions);
    out->communication *= ratio(busy - teams->lock_wait, busy);
    out->queued = out->ranks ? fmax(out->queued, teams->queued) : teams->queued;
}

bool efficiency_find(struct efficiency *out, const struct database *db)
{
    struct table_rows ranks = database_table(db, TABLE_MPI_RANK);
    *out = (struct efficiency){.ranks = ranks.count,
                               .is_complete = ranks.count >= db->world_size || db->world_size == 1};
    add_ranks(out, ranks);
    struct team_times teams = openmp_times(db);
    if (teams.teams)
        add_threads(out, &teams);
    return ranks.count > 1 || teams.teams;
}
