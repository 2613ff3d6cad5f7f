/* SPDX-License-Identifier: BSD-3-Clause */
/* team.h - the processes that make one database together: hpcprof is a team of one, and each rank
 * of hpcprof-mpi is a member. Every member has `jobs` worker threads. Member 0 is the leader, which
 * alone speaks to the user. Members are joined in a binomial tree, in which each subtree is a run
 * of consecutive members.
 *
 * A function marked COLLECTIVE, here or elsewhere, is called by the main thread of every member, in
 * the same order. If it can fail, it fails on all of them with the same error, so that none is left
 * waiting for another. */
#pragma once

#include "hpcprof/team/parcel.h"

struct team {
    int member, size, jobs;
    /* Each waits until it is done. A team of one needs neither. */
    void (*send)(int to, const parcel *message);
    void (*receive)(int from, parcel *message); /* appends */
};

struct range {
    size_t first, end;
};

static inline bool team_leads(const struct team *team)
{
    return team->member == 0;
}

/* Of a member that does not lead. */
int team_parent(const struct team *team);

/* In ascending order, and then -1. */
int team_child(const struct team *team, int which);

/* This member's part of `count` items, when each has about as many. */
struct range team_part(const struct team *team, size_t count);

/* COLLECTIVE. Replaces the message with the leader's. */
void team_broadcast(const struct team *team, parcel *message);

/* COLLECTIVE. The leader's message, or every member's, becomes all of them in order. */
void team_gather(const struct team *team, parcel *message);
void team_share(const struct team *team, parcel *message);

/* COLLECTIVE. Each has filled in its own range of the array, and gets those of the others. */
void team_share_ranges(const struct team *team, void *items, size_t item_size, struct range own);

/* COLLECTIVE. The others get a copy of the leader's bytes. */
void team_share_leaders(const struct team *team, void *bytes, size_t size);

/* COLLECTIVE. Replaces each number with its sum over the members. */
void team_sum(const struct team *team, uint64_t *numbers, size_t count);

/* COLLECTIVE. Folds the members' states into the leader's, in order. With `to_all`, the others then
 * absorb that too, so absorbing the same twice must change nothing. */
struct reduction {
    void (*pack)(void *state, parcel *out);
    void (*absorb)(void *state, struct cursor in);
    bool to_all;
};

void team_reduce(const struct team *team, const struct reduction *how, void *state);

/* COLLECTIVE. Fails if `rc` is negative on any member, with the error of the first. */
int team_agree(const struct team *team, int rc, struct error *err);

/* COLLECTIVE. The workers do this member's tasks, in any order. `what` is shown as progress. */
typedef int team_task(void *state, size_t index, struct error *err);
int team_work(const struct team *team, const char *what, struct range tasks, team_task *task,
              void *state, struct error *err);

/* How many of `count` items a worker can take at once, and still finish with the others. */
size_t team_turn(const struct team *team, size_t count, size_t most);

/* Which of the member's workers is doing this task, below `jobs`. */
int team_worker(void);
