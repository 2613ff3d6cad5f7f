/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/blame.h"

#include <math.h>

/* Shares of one context's waiting, for each rank, below which it is not followed or listed. */
#define LEAST_TO_FOLLOW 1e-4
#define LEAST_TO_LIST 1e-3
#define HOPS_PER_RANK 1000 /* on average, should blame go round in circles */

/* Where a rank passes blame on to: its main delays, as verdicts. */
struct outlets {
    uint32_t count, verdicts[MAIN_DELAYS];
    float shares[MAIN_DELAYS];
};

struct source_key {
    uint32_t run, context;
};

/* All the waiting of one run in one context. */
struct source {
    uint32_t id;
    VEC(uint32_t) verdicts;
};

struct network {
    struct ranks *ranks;
    struct waits *waits;
    const struct verdicts *verdicts;
    struct outlets *outlets; /* by input */
    VEC(struct source) sources;
    struct flow *flows; /* by worker */
    uint64_t *blamed;   /* by verdict. Whole numbers, as sources add to them in any order */
};

/* For the source at hand. */
struct flow {
    const struct network *network;
    const struct verdict *verdicts;
    double *arrived; /* by verdict */
    VEC(uint32_t) reached;
    double *pending; /* by input: what a rank has yet to pass on */
    uint32_t *queue; /* a ring of those inputs */
    size_t taken, added, ring_size;
    double least_ns;
    size_t hops_left;
};

static void come_to_rest(struct flow *flow, uint32_t verdict, double ns)
{
    if (ns <= 0)
        return;
    if (!flow->arrived[verdict])
        vec_push(&flow->reached, verdict);
    flow->arrived[verdict] += ns;
}

static void pour(struct flow *flow, uint32_t verdict, double ns)
{
    uint32_t late = flow->verdicts[verdict].key.late;
    double passed = ns * flow->verdicts[verdict].passed_on;
    if (passed <= flow->least_ns || !flow->hops_left || !flow->network->outlets[late].count)
        return come_to_rest(flow, verdict, ns);
    come_to_rest(flow, verdict, ns - passed);
    if (!flow->pending[late]) {
        flow->queue[flow->added++ % flow->ring_size] = late;
        flow->hops_left--;
    }
    flow->pending[late] += passed;
}

static void drain(struct flow *flow)
{
    while (flow->taken < flow->added) {
        uint32_t input = flow->queue[flow->taken++ % flow->ring_size];
        const struct outlets *outlets = &flow->network->outlets[input];
        double ns = flow->pending[input], sum = 0;
        flow->pending[input] = 0;
        for (uint32_t i = 0; i < outlets->count; i++)
            sum += outlets->shares[i];
        for (uint32_t i = 0; i < outlets->count; i++)
            pour(flow, outlets->verdicts[i], ns * outlets->shares[i] / sum);
    }
}

static void list_origin(struct batch *batch, const struct flow *flow, uint32_t context, uint32_t id,
                        double least_ns)
{
    const struct ranks *ranks = flow->network->ranks;
    const struct verdict *verdict = &flow->verdicts[id];
    for (int which = 0; which < 2; which++) {
        double ns = flow->arrived[id] * verdict_share(verdict, which);
        if (ns <= least_ns)
            continue;
        const char *reason = reason_names[verdict->reasons[which]];
        batch_add_row(
            batch, TABLE_MPI_CAUSE,
            (union db_cell[]){CELL(context), CELL(ranks->at[verdict->key.late].number),
                              CELL(strtab_find(&ranks->outcome->profile->draft.strings, reason)),
                              CELL_INDEX(verdict->cause_contexts[which]), CELL_REAL(ns / 1e9)});
    }
}

static int list_origins(struct flow *flow, const struct source *source, double least_ns,
                        struct error *err)
{
    struct shelf *rows = &flow->network->ranks->outcome->rows;
    struct batch batch = {.place = source->id};
    uint32_t context = flow->verdicts[source->verdicts.at[0]].key.context;
    int rc = 0;
    for (size_t i = 0; i < flow->reached.count; i++) {
        uint32_t id = flow->reached.at[i];
        list_origin(&batch, flow, context, id, least_ns);
        __atomic_fetch_add(&flow->network->blamed[id],
                           (uint64_t)fmin(flow->arrived[id] + 0.5, 0x1p63), __ATOMIC_RELAXED);
        flow->arrived[id] = 0;
        rc = rc ?: batch_relieve(&batch, rows, err);
    }
    flow->reached.count = 0;
    return batch_finish(&batch, rows, rc, err);
}

static struct flow *flow_of_worker(const struct network *network)
{
    struct flow *flow = &network->flows[team_worker()];
    size_t count = network->ranks->count;
    if (!flow->network)
        *flow = (struct flow){network,
                              network->verdicts->list.at,
                              alloc_zeroed(network->verdicts->list.count, sizeof *flow->arrived),
                              .pending = alloc_zeroed(count, sizeof *flow->pending),
                              .queue = alloc_zeroed(count, sizeof *flow->queue),
                              .ring_size = count};
    return flow;
}

/* Members take the sources in turn, as their sizes fall. */
static int follow(void *state, size_t turn, struct error *err)
{
    const struct network *network = state;
    const struct team *team = network->ranks->team;
    size_t index = turn * team->size + (turn % 2 ? team->size - 1 - team->member : team->member);
    if (index >= network->sources.count)
        return 0;
    const struct source *source = &network->sources.at[index];
    struct flow *flow = flow_of_worker(network);
    const uint32_t *members = source->verdicts.at;
    size_t rank_count = network->ranks->at[flow->verdicts[*members].key.late].world->ranks.count;
    double ns_per_rank = 0;
    for (size_t i = 0; i < source->verdicts.count; i++)
        ns_per_rank += flow->verdicts[members[i]].ns / (double)rank_count;
    flow->least_ns = LEAST_TO_FOLLOW * ns_per_rank;
    flow->hops_left = HOPS_PER_RANK * rank_count;
    for (size_t i = 0; i < source->verdicts.count; i++)
        pour(flow, members[i], flow->verdicts[members[i]].ns);
    drain(flow);
    return list_origins(flow, source, LEAST_TO_LIST * ns_per_rank, err);
}

static int find_outlets(void *state, size_t block, struct error *err)
{
    (void)err;
    const struct network *network = state;
    const struct verdicts *verdicts = network->verdicts;
    struct range inputs = ranks_of_block(network->ranks, block);
    for (size_t input = inputs.first; input < inputs.end; input++) {
        struct rank_waits waits = waits_of_rank(network->waits, input);
        struct outlets *outlets = &network->outlets[input];
        for (; outlets->count < waits.main_delays.count; outlets->count++) {
            const struct delay_share *share = &waits.main_delays.at[outlets->count];
            const uint32_t *first = &verdicts->first_of_input[share->key.late];
            outlets->shares[outlets->count] = (float)share->ns;
            outlets->verdicts[outlets->count] =
                *first + (uint32_t)lower_bound(&share->key, verdicts->list.at + *first,
                                               first[1] - *first, sizeof *verdicts->list.at,
                                               delay_key_compare);
        }
    }
    return 0;
}

static int compare_largest_first(const void *left, const void *right)
{
    const struct source *a = left, *b = right;
    return COMPARE(b->verdicts.count, a->verdicts.count) ?: COMPARE(a->id, b->id);
}

static void find_sources(struct network *network)
{
    INTERNED(struct source_key) keys = {0};
    for (uint32_t i = 0; i < network->verdicts->list.count; i++) {
        struct delay_key key = network->verdicts->list.at[i].key;
        uint32_t id = intern(
            &keys, (struct source_key){network->ranks->at[key.late].world->run, key.context});
        if (id == network->sources.count)
            vec_push(&network->sources, (struct source){.id = id});
        vec_push(&network->sources.at[id].verdicts, i);
    }
    intern_free(&keys);
    vec_sort(&network->sources, compare_largest_first);
}

static int follow_all(struct network *network, struct error *err)
{
    const struct ranks *ranks = network->ranks;
    const struct team *team = ranks->team;
    if (ranks_work(ranks, "following blame", find_outlets, network, err) < 0)
        return -1;
    team_share_ranges(team, network->outlets, sizeof *network->outlets, ranks_of_member(ranks));
    find_sources(network);
    struct range turns = {0, (network->sources.count + team->size - 1) / team->size};
    if (team_work(team, "following blame", turns, follow, network, err) < 0)
        return -1;
    team_sum(team, network->blamed, network->verdicts->list.count);
    return 0;
}

int blame_follow(uint64_t *ns_of_verdict, struct ranks *ranks, struct waits *waits,
                 const struct verdicts *verdicts, struct error *err)
{
    struct network network = {ranks,
                              waits,
                              verdicts,
                              .outlets = alloc_zeroed(ranks->count, sizeof *network.outlets),
                              .flows = alloc_zeroed(ranks->team->jobs, sizeof *network.flows),
                              .blamed = ns_of_verdict};
    int rc = follow_all(&network, err);
    for (struct flow *flow = network.flows; flow < network.flows + ranks->team->jobs; flow++) {
        free(flow->arrived);
        vec_free(&flow->reached);
        free(flow->pending);
        free(flow->queue);
    }
    for (size_t i = 0; i < network.sources.count; i++)
        vec_free(&network.sources.at[i].verdicts);
    vec_free(&network.sources);
    free(network.flows);
    free(network.outlets);
    return rc;
}

void blame_charge(struct emission *emission, uint32_t metric, struct verdicts *verdicts,
                  const uint64_t *ns_of_verdict)
{
    struct cursor in = verdicts_lines(verdicts, emission->input);
    for (uint32_t id = verdicts->first_of_input[emission->input]; in.left; id++)
        for (int which = 0; which < 2; which++) {
            const struct verdict *verdict = &verdicts->list.at[id];
            double ns = (double)ns_of_verdict[id] * verdict_share(verdict, which);
            VIEW(struct line_share) lines;
            parcel_take_view(&in, &lines);
            for (const struct line_share *at = lines.at; at < lines.at + lines.count; at++)
                if (ns * at->share >= 1)
                    emission_charge(emission, verdict->key.late_thread, at->context, metric,
                                    rint(ns * at->share) / 1e9);
        }
}
