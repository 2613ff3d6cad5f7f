/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/team/team.h"

#include <omp.h>
#include <stdatomic.h>

#include "lib/base/progress.h"

#define MAX_TASKS_AT_ONCE 32 /* neighbouring tasks share data, so a worker takes several */
#define TURNS_PER_WORKER 64

int team_parent(const struct team *team)
{
    return team->member & (team->member - 1);
}

int team_child(const struct team *team, int which)
{
    long step = 1L << which;
    bool is_within = team_leads(team) || step < (team->member & -team->member);
    return is_within && team->member + step < team->size ? (int)(team->member + step) : -1;
}

struct range team_part(const struct team *team, size_t count)
{
    return (struct range){count * team->member / team->size,
                          count * (team->member + 1) / team->size};
}

void team_broadcast(const struct team *team, parcel *message)
{
    if (!team_leads(team)) {
        message->count = 0;
        team->receive(team_parent(team), message);
    }
    int children = 0;
    while (team_child(team, children) >= 0)
        children++;
    while (children--) /* the largest subtree first */
        team->send(team_child(team, children), message);
}

void team_gather(const struct team *team, parcel *message)
{
    for (int i = 0; team_child(team, i) >= 0; i++)
        team->receive(team_child(team, i), message);
    if (!team_leads(team))
        team->send(team_parent(team), message);
}

void team_share(const struct team *team, parcel *message)
{
    team_gather(team, message);
    team_broadcast(team, message);
}

void team_share_ranges(const struct team *team, void *items, size_t item_size, struct range own)
{
    if (team->size == 1)
        return;
    parcel message = {0};
    if (own.first < own.end) {
        parcel_put(&message, &own);
        parcel_put_bytes(&message, (char *)items + own.first * item_size,
                         (own.end - own.first) * item_size);
    }
    team_share(team, &message);
    for (struct cursor in = parcel_open(&message); in.left;) {
        struct range range;
        parcel_take(&in, &range);
        size_t size = (range.end - range.first) * item_size;
        memcpy((char *)items + range.first * item_size, parcel_take_bytes(&in, size), size);
    }
    vec_free(&message);
}

void team_share_leaders(const struct team *team, void *bytes, size_t size)
{
    team_share_ranges(team, bytes, 1, (struct range){0, team_leads(team) ? size : 0});
}

void team_reduce(const struct team *team, const struct reduction *how, void *state)
{
    if (team->size == 1)
        return;
    parcel message = {0};
    for (int i = 0; team_child(team, i) >= 0; i++, message.count = 0) {
        team->receive(team_child(team, i), &message);
        how->absorb(state, parcel_open(&message));
    }
    if (!team_leads(team) || how->to_all)
        how->pack(state, &message);
    if (!team_leads(team))
        team->send(team_parent(team), &message);
    if (how->to_all)
        team_broadcast(team, &message);
    if (how->to_all && !team_leads(team))
        how->absorb(state, parcel_open(&message));
    vec_free(&message);
}

struct sums {
    uint64_t *at;
    size_t count;
};

static void pack_sums(void *state, parcel *out)
{
    parcel_put_array(out, (struct sums *)state);
}

static void add_sums(void *state, struct cursor in)
{
    VIEW(uint64_t) theirs;
    parcel_take_view(&in, &theirs);
    for (size_t i = 0; i < theirs.count; i++)
        ((struct sums *)state)->at[i] += theirs.at[i];
}

void team_sum(const struct team *team, uint64_t *numbers, size_t count)
{
    team_reduce(team, &(struct reduction){pack_sums, add_sums, .to_all = false},
                &(struct sums){numbers, count});
    team_share_leaders(team, numbers, count * sizeof *numbers);
}

struct verdict {
    int member; /* the first that failed, or the team's size */
    struct error *err;
};

static void pack_verdict(void *state, parcel *out)
{
    const struct verdict *verdict = state;
    parcel_put(out, &verdict->member);
    parcel_put_text(out, verdict->err->text);
}

static void absorb_verdict(void *state, struct cursor in)
{
    struct verdict *verdict = state;
    int member;
    parcel_take(&in, &member);
    if (member < verdict->member) {
        verdict->member = member;
        error_set(verdict->err, "%s", parcel_take_text(&in));
    }
}

int team_agree(const struct team *team, int rc, struct error *err)
{
    struct verdict verdict = {rc < 0 ? team->member : team->size, err};
    if (rc >= 0)
        *err->text = '\0';
    else if (!team_leads(team))
        error_prefix(err, "rank %d", team->member);
    team_reduce(team, &(struct reduction){pack_verdict, absorb_verdict, .to_all = true}, &verdict);
    return verdict.member < team->size ? -1 : 0;
}

size_t team_turn(const struct team *team, size_t count, size_t most)
{
    size_t turn = 1 + count / TURNS_PER_WORKER / team->jobs;
    return turn < most ? turn : most;
}

int team_work(const struct team *team, const char *what, struct range tasks, team_task *task,
              void *state, struct error *err)
{
    size_t count = tasks.end - tasks.first;
    _Atomic bool failed = false;
    progress_step(what, count);
#pragma omp parallel for schedule(dynamic, team_turn(team, count, MAX_TASKS_AT_ONCE))              \
    num_threads(team->jobs) if (count > 1)
    for (size_t i = tasks.first; i < tasks.end; i++) {
        struct error cause;
        if (!failed && task(state, i, &cause) < 0 && !atomic_exchange(&failed, true))
            *err = cause;
        progress_advance(1);
    }
    return team_agree(team, failed ? -1 : 0, err);
}

int team_worker(void)
{
    return omp_get_thread_num();
}
