/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/blame.h"

/* Shares of one context's waiting, for each rank, below which it is not followed or listed. */
#define LEAST_TO_FOLLOW 1e-4
#define LEAST_TO_LIST 1e-3
#define HOPS_PER_RANK 1000 /* on average, should blame go round in circles */

struct flow {
    const struct world *world;
    const delay_list *delays;
    const struct explanation *explanations;
    double *blamed; /* by delay: what has come to rest there, from all contexts */

    /* For the context at hand. */
    double *arrived; /* by delay */
    VEC(uint32_t) reached;
    double *pending; /* by input: what a rank has yet to pass on */
    VEC(const struct rank *) queue;
    double least_ns;
    size_t hops_left;
};

static void come_to_rest(struct flow *flow, uint32_t delay, double ns)
{
    if (ns <= 0)
        return;
    if (!flow->arrived[delay])
        vec_push(&flow->reached, delay);
    flow->arrived[delay] += ns;
}

static void pour(struct flow *flow, uint32_t delay, double ns)
{
    const struct rank *late = flow->delays->at[delay].late;
    double passed = ns * flow->explanations[delay].passed_on;
    if (passed <= flow->least_ns || !flow->hops_left)
        return come_to_rest(flow, delay, ns);
    come_to_rest(flow, delay, ns - passed);
    if (!flow->pending[late->input]) {
        vec_push(&flow->queue, late); /* NOLINT(bugprone-sizeof-expression) */
        flow->hops_left--;
    }
    flow->pending[late->input] += passed;
}

static void drain(struct flow *flow)
{
    for (size_t done = 0; done < flow->queue.count; done++) {
        const struct rank *rank = flow->queue.at[done];
        double ns = flow->pending[rank->input], sum = 0;
        flow->pending[rank->input] = 0;
        for (int i = 0; i < MAIN_DELAYS; i++)
            sum += rank->main_delays[i].ns;
        for (int i = 0; i < MAIN_DELAYS && rank->main_delays[i].ns; i++)
            pour(flow, rank->main_delays[i].delay, ns * rank->main_delays[i].ns / sum);
    }
    flow->queue.count = 0;
}

/* Of what rests on a delay. */
static double share_of_cause(const struct explanation *explanation, int which)
{
    double sum = explanation->causes[0].share + explanation->causes[1].share;
    return sum > 0 ? explanation->causes[which].share / sum : which == 1;
}

static void list_origins(struct flow *flow, uint32_t context, double least_ns)
{
    struct profile *profile = flow->world->outcome->profile;
    for (size_t i = 0; i < flow->reached.count; i++) {
        uint32_t delay = flow->reached.at[i];
        const struct explanation *explanation = &flow->explanations[delay];
        for (int which = 0; which < 2; which++) {
            const struct cause *cause = &explanation->causes[which];
            double ns = flow->arrived[delay] * share_of_cause(explanation, which);
            if (ns > least_ns)
                profile_add_row(
                    profile, TABLE_MPI_CAUSE,
                    (union db_cell[]){CELL(context), CELL(flow->delays->at[delay].late->number),
                                      CELL(profile_text(profile, reason_names[cause->reason])),
                                      CELL_INDEX(cause->context), CELL_REAL(ns / 1e9)});
        }
        flow->blamed[delay] += flow->arrived[delay];
        flow->arrived[delay] = 0;
    }
    flow->reached.count = 0;
}

/* `members` are the delays of one context. */
static void follow(struct flow *flow, const uint32_t *members, size_t count)
{
    double ns_per_rank = 0;
    for (size_t i = 0; i < count; i++)
        ns_per_rank += flow->delays->at[members[i]].ns / (double)flow->world->ranks.count;
    flow->least_ns = LEAST_TO_FOLLOW * ns_per_rank;
    flow->hops_left = HOPS_PER_RANK * flow->world->ranks.count;
    for (size_t i = 0; i < count; i++)
        pour(flow, members[i], flow->delays->at[members[i]].ns);
    drain(flow);
    list_origins(flow, flow->delays->at[members[0]].context, LEAST_TO_LIST * ns_per_rank);
}

static void charge(const struct flow *flow, uint32_t id, const line_shares *lines)
{
    const struct delay *delay = &flow->delays->at[id];
    for (int which = 0; which < 2; which++) {
        const struct cause *cause = &flow->explanations[id].causes[which];
        double ns = flow->blamed[id] * share_of_cause(&flow->explanations[id], which);
        for (size_t i = cause->first_line; i < cause->first_line + cause->line_count; i++)
            charge_rank(flow->world, "mpi_blame", delay->late, delay->late_thread,
                        lines->at[i].context, ns * lines->at[i].share);
    }
}

static int compare_contexts(const void *left, const void *right, void *delays)
{
    const struct delay *all = delays;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return COMPARE(all[a].context, all[b].context) ?: COMPARE(a, b);
}

void blame_assign(const struct world *world, const delay_list *delays,
                  const struct explanations *explanations)
{
    struct flow flow = {world,
                        delays,
                        explanations->at,
                        .blamed = alloc_zeroed(delays->count, sizeof(double)),
                        .arrived = alloc_zeroed(delays->count, sizeof(double)),
                        .pending = alloc_zeroed(world->all->count, sizeof(double))};
    uint32_t *order = alloc_zeroed(delays->count, sizeof *order);
    for (uint32_t i = 0; i < delays->count; i++)
        order[i] = i;
    qsort_r(order, delays->count, sizeof *order, compare_contexts, delays->at);
    for (size_t first = 0, end = 0; first < delays->count; first = end) {
        while (end < delays->count &&
               delays->at[order[end]].context == delays->at[order[first]].context)
            end++;
        follow(&flow, order + first, end - first);
    }
    for (uint32_t i = 0; i < delays->count; i++)
        charge(&flow, i, &explanations->lines);
    free(order);
    free(flow.blamed);
    free(flow.arrived);
    free(flow.pending);
    vec_free(&flow.reached);
    vec_free(&flow.queue);
}
