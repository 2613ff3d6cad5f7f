/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/verdicts.h"

struct court {
    struct verdicts *verdicts;
    struct ranks *ranks;
    struct waits *waits;
    struct explainer *explainers; /* by worker */
    struct shelf by_block;
};

void verdicts_init(struct verdicts *out, const struct team *team)
{
    *out = (struct verdicts){0};
    shelf_init(&out->lines, team, "blamed-lines");
}

void verdicts_free(struct verdicts *verdicts)
{
    vec_free(&verdicts->list);
    free(verdicts->first_of_input);
    shelf_free(&verdicts->lines);
}

static struct verdict judge(struct explainer *explainer, const struct delay *delay, parcel *lines)
{
    explainer->lines.count = 0;
    struct explanation explanation = causes_explain(explainer, delay);
    const struct cause *causes = explanation.causes;
    double kept = causes[0].share + causes[1].share;
    struct verdict verdict = {delay->key,
                              {causes[0].context, causes[1].context},
                              {causes[0].reason, causes[1].reason},
                              kept > 0 ? (float)(causes[0].share / kept) : 0,
                              (float)explanation.passed_on,
                              delay->ns};
    for (int i = 0; i < 2; i++)
        parcel_put_items(lines, explainer->lines.at + causes[i].first_line,
                         verdict_share(&verdict, i) > 0 ? causes[i].line_count : 0,
                         sizeof *explainer->lines.at);
    return verdict;
}

static int judge_block(void *state, size_t block, struct error *err)
{
    struct court *court = state;
    struct explainer *explainer = &court->explainers[team_worker()];
    const struct database *db = &court->ranks->outcome->db;
    if (!explainer->excess.cells)
        excess_init(&explainer->excess, db->contexts.at, db->contexts.count);
    struct delays delays = delays_receive(&court->waits->delays, block);
    const struct delay *at = delays.list.at;
    parcel verdicts = {0}, lines = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < delays.list.count; lines.count = 0) {
        uint32_t late = at[i].key.late;
        for (; i < delays.list.count && at[i].key.late == late; i++) {
            struct verdict verdict = judge(explainer, &at[i], &lines);
            parcel_put(&verdicts, &verdict);
        }
        ranks_count_reading(court->ranks, &court->ranks->at[late]);
        rc = shelf_put(&court->verdicts->lines, late, &lines, err);
    }
    rc = rc ?: shelf_put(&court->by_block, block, &verdicts, err);
    vec_free(&verdicts);
    vec_free(&lines);
    delays_free(&delays);
    return rc;
}

static void load_verdicts(struct verdicts *verdicts, struct shelf *by_block, size_t input_count)
{
    size_t size = 0;
    for (size_t i = 0; i < by_block->entries.count; i++)
        size += by_block->entries.at[i].size;
    vec_reserve(&verdicts->list, size / sizeof *verdicts->list.at + 1);
    verdicts->first_of_input = alloc_zeroed(input_count + 1, sizeof *verdicts->first_of_input);
    for (size_t i = 0; i < by_block->entries.count; i++)
        for (struct cursor in = shelf_read(by_block, &by_block->entries.at[i]); in.left;) {
            struct verdict *verdict = &verdicts->list.at[verdicts->list.count++];
            parcel_take(&in, verdict);
            verdicts->first_of_input[verdict->key.late + 1]++;
        }
    for (size_t i = 0; i < input_count; i++)
        verdicts->first_of_input[i + 1] += verdicts->first_of_input[i];
}

int verdicts_reach(struct verdicts *verdicts, struct ranks *ranks, struct waits *waits,
                   struct error *err)
{
    const struct team *team = ranks->team;
    struct court court = {verdicts, ranks, waits,
                          .explainers = alloc_zeroed(team->jobs, sizeof *court.explainers)};
    shelf_init(&court.by_block, team, "verdicts");
    bool *is_mpi = causes_find_mpi_contexts(ranks->outcome->profile);
    for (int i = 0; i < team->jobs; i++)
        court.explainers[i] = (struct explainer){ranks, waits, .is_mpi = is_mpi};
    int rc = ranks_work(ranks, "explaining waits", judge_block, &court, err)
                 ?: shelf_open(&verdicts->lines, SHELF_ALL, err)
                 ?: shelf_open(&court.by_block, SHELF_ALL, err);
    if (rc == 0)
        load_verdicts(verdicts, &court.by_block, ranks->count);
    rc = team_agree(team, rc, err);
    shelf_free(&court.by_block);
    for (int i = 0; i < team->jobs; i++) {
        excess_free(&court.explainers[i].excess);
        vec_free(&court.explainers[i].lines);
    }
    free(court.explainers);
    free(is_mpi);
    return rc;
}
