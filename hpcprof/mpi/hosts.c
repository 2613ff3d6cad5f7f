/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/hosts.h"

#include "hpcprof/mpi/clues.h"

struct host_key {
    uint32_t run, name;
};

static void group_ranks(struct hosts *out, const struct ranks *ranks)
{
    const struct outcome *outcome = ranks->outcome;
    INTERNED(struct host_key) keys = {0};
    for (struct rank *rank = ranks->at; rank < ranks->at + ranks->count; rank++) {
        if (!rank->world)
            continue;
        uint32_t name =
            outcome->profile->draft.processes.at[outcome->process_of_input[rank->input]].host;
        uint32_t id = out->of_input[rank->input] =
            intern(&keys, (struct host_key){rank->world->run, name});
        if (id == out->list.count)
            vec_push(&out->list, (struct host){0});
        vec_push(&out->list.at[id].ranks, rank); /* NOLINT(bugprone-sizeof-expression) */
    }
    intern_free(&keys);
}

struct checker {
    struct hosts *hosts;
    struct ranks *ranks;
    struct clock_map *unchanged;
};

/* From the ranks before it on its host. */
static void gather_clues(clock_clues *clues, const struct checker *checker, const struct rank *rank,
                         const struct meetings *meetings)
{
    const uint32_t *host_of = checker->hosts->of_input;
    for (size_t i = 0; i < rank->event_count; i++) {
        const struct event *event = &rank->events[i];
        const struct rank *partner = event->peer < 0 ? NULL : world_rank(rank->world, event->peer);
        if (event->peer < 0)
            clues_from_collective(clues, meetings, rank, event);
        else if (partner && partner < rank && host_of[partner->input] == host_of[rank->input])
            clues_from_message(clues, rank, event, partner, checker->unchanged);
    }
}

static int check_host(void *state, size_t id, struct error *err)
{
    (void)err;
    const struct checker *checker = state;
    const struct host *host = &checker->hosts->list.at[id];
    struct meetings meetings = {0};
    clock_clues clues = {0};
    bool agrees = true;
    for (size_t i = 1; agrees && i < host->ranks.count; i++, clues.count = 0) {
        meetings_add_rank(&meetings, host->ranks.at[i - 1], checker->unchanged);
        gather_clues(&clues, checker, host->ranks.at[i], &meetings);
        agrees = clock_map_agrees(checker->unchanged, &clues);
        ranks_count_reading(checker->ranks, host->ranks.at[i]);
    }
    checker->hosts->has_one_clock[id] = agrees;
    meetings_free(&meetings);
    vec_free(&clues);
    return 0;
}

int hosts_find(struct hosts *out, struct ranks *ranks, struct error *err)
{
    *out = (struct hosts){.of_input = alloc_zeroed(ranks->count, sizeof *out->of_input)};
    group_ranks(out, ranks);
    out->has_one_clock = alloc_zeroed(out->list.count, sizeof *out->has_one_clock);
    struct checker checker = {out, ranks, clock_map_fit(&(clock_clues){0}, 0)};
    struct range own = team_part(ranks->team, out->list.count);
    int rc = team_work(ranks->team, "comparing clocks", own, check_host, &checker, err);
    team_share_ranges(ranks->team, out->has_one_clock, sizeof *out->has_one_clock, own);
    free(checker.unchanged);
    return rc;
}

void hosts_free(struct hosts *hosts)
{
    for (size_t i = 0; i < hosts->list.count; i++)
        vec_free(&hosts->list.at[i].ranks);
    vec_free(&hosts->list);
    free(hosts->of_input);
    free(hosts->has_one_clock);
}
