/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/ranks.h"

#define MAX_RANKS_PER_BLOCK 32
#define LEAST_BLOCKS 64

/* Frames are numbered by the member that read the rank, whose lines lie under this key. */
#define LINES_KEY(member) (1ull << 32 | (member))

void ranks_init(struct ranks *out, const struct team *team, const struct inputs *inputs)
{
    size_t count = inputs->files.count;
    *out = (struct ranks){team, inputs, .at = alloc_zeroed(count, sizeof *out->at), .count = count,
                          .worlds = alloc_zeroed(inputs->chosen.runs.count, sizeof *out->worlds)};
    for (size_t i = inputs->own.first; i < inputs->own.end; i++)
        out->at[i] = (struct rank){.number = -1, .input = i, .member = team->member};
    shelf_init(&out->shelf, team, "ranks");
}

void ranks_free(struct ranks *ranks)
{
    for (size_t i = 0; i < ranks->inputs->chosen.runs.count; i++)
        vec_free(&ranks->worlds[i].ranks);
    free(ranks->worlds);
    free(ranks->at);
    shelf_free(&ranks->shelf);
}

static void form_worlds(struct ranks *ranks)
{
    for (struct rank *rank = ranks->at; rank < ranks->at + ranks->count; rank++) {
        uint32_t run = ranks->inputs->files.at[rank->input].run;
        ranks->worlds[run].run = run;
        if (rank->number >= 0)
            vec_push(&ranks->worlds[run].ranks, rank); /* NOLINT(bugprone-sizeof-expression) */
    }
    for (struct rank *rank = ranks->at; rank < ranks->at + ranks->count; rank++) {
        const struct world *world = &ranks->worlds[ranks->inputs->files.at[rank->input].run];
        rank->world = rank->number >= 0 && world->ranks.count > 1 ? world : NULL;
        ranks->has_world |= rank->world != NULL;
    }
}

static int shelve_lines(struct ranks *ranks, struct error *err)
{
    const struct outcome *outcome = ranks->outcome;
    parcel bytes = {0};
    if (ranks->has_world)
        parcel_put_bytes(&bytes, outcome->line_of_frame,
                         outcome->merged->tree.frames.count * sizeof *outcome->line_of_frame);
    int rc = shelf_put(&ranks->shelf, LINES_KEY(ranks->team->member), &bytes, err);
    vec_free(&bytes);
    return rc;
}

int ranks_open(struct ranks *ranks, struct outcome *outcome, struct error *err)
{
    struct shelf *shelf = &ranks->shelf;
    ranks->outcome = outcome;
    team_share_ranges(ranks->team, ranks->at, sizeof *ranks->at, ranks->inputs->own);
    form_worlds(ranks);
    if (team_agree(ranks->team, shelve_lines(ranks, err), err) < 0 ||
        shelf_open(shelf, SHELF_ALL, err) < 0)
        return -1;
    for (struct rank *rank = ranks->at; rank < ranks->at + ranks->count; rank++) {
        rank->events = shelf_locate(shelf, rank->input);
        rank->samples = (const struct stretch_sample *)(rank->events + rank->event_count);
        rank->sites = (const struct call_site *)(rank->samples + rank->sample_count);
        rank->line_of_frame = rank > ranks->at && rank->member == rank[-1].member
                                  ? rank[-1].line_of_frame
                                  : shelf_locate(shelf, LINES_KEY(rank->member));
    }
    return 0;
}

void ranks_count_reading(struct ranks *ranks, const struct rank *rank)
{
    shelf_count_reading(&ranks->shelf, (const char *)(rank->sites + rank->site_count) -
                                           (const char *)rank->events);
}

size_t ranks_per_block(const struct ranks *ranks)
{
    size_t count = 1 + ranks->count / LEAST_BLOCKS;
    return count < MAX_RANKS_PER_BLOCK ? count : MAX_RANKS_PER_BLOCK;
}

static size_t first_of_block(const struct ranks *ranks, size_t block)
{
    size_t first = block * ranks_per_block(ranks);
    return first < ranks->count ? first : ranks->count;
}

struct range ranks_of_block(const struct ranks *ranks, size_t block)
{
    return (struct range){first_of_block(ranks, block), first_of_block(ranks, block + 1)};
}

static struct range own_blocks(const struct ranks *ranks)
{
    return team_part(ranks->team, 1 + (ranks->count - 1) / ranks_per_block(ranks));
}

struct range ranks_of_member(const struct ranks *ranks)
{
    struct range blocks = own_blocks(ranks);
    return (struct range){first_of_block(ranks, blocks.first), first_of_block(ranks, blocks.end)};
}

int ranks_work(const struct ranks *ranks, const char *what, team_task *task, void *state,
               struct error *err)
{
    return team_work(ranks->team, what, own_blocks(ranks), task, state, err);
}

static int compare_channels(const struct event *a, const struct event *b)
{
    return COMPARE(a->peer, b->peer)
               ?: COMPARE(a->group, b->group)
               ?: COMPARE(a->lane, b->lane)
               ?: COMPARE(a->flags & EVENT_RECEIVES, b->flags & EVENT_RECEIVES)
               ?: COMPARE(a->sequence, b->sequence);
}

int event_compare(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    return compare_channels(a, b) ?: COMPARE(a->own.entry, b->own.entry) ?: a->flags - b->flags;
}

int stretch_sample_compare(const void *left, const void *right)
{
    const struct stretch_sample *a = left, *b = right;
    return COMPARE(a->thread, b->thread) ?: COMPARE(a->time, b->time) ?: COMPARE(a->ns, b->ns);
}

static int compare_number(const void *number, const void *rank)
{
    return COMPARE(*(const int32_t *)number, (*(struct rank *const *)rank)->number);
}

struct rank *world_rank(const struct world *world, int32_t number)
{
    if ((size_t)number < world->ranks.count && world->ranks.at[number]->number == number)
        return world->ranks.at[number];
    struct rank **found =
        bsearch(&number, world->ranks.at, world->ranks.count, sizeof(void *), compare_number);
    return found ? *found : NULL;
}

const struct event *event_partner(const struct event *event, const struct rank *rank,
                                  const struct rank *partner, enum event_flag flag)
{
    struct event key = *event;
    key.peer = rank->number;
    key.flags = ~event->flags & EVENT_RECEIVES;
    key.own.entry = -1;
    for (size_t i =
             lower_bound(&key, partner->events, partner->event_count, sizeof key, event_compare);
         i < partner->event_count && compare_channels(&partner->events[i], &key) == 0; i++)
        if (partner->events[i].flags & flag)
            return &partner->events[i];
    return NULL;
}

const struct stretch_sample *rank_first_sample(const struct rank *rank, uint32_t thread,
                                               int64_t time)
{
    struct stretch_sample key = {.time = time, .thread = thread};
    return rank->samples +
           lower_bound(&key, rank->samples, rank->sample_count, sizeof key, stretch_sample_compare);
}
