/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/outcome.h"

static int compare_first_seen(const void *left, const void *right, void *metrics)
{
    const struct merged_metric *all = metrics;
    return COMPARE(all[*(const uint32_t *)left].first_seen,
                   all[*(const uint32_t *)right].first_seen);
}

static void add_metrics(struct outcome *outcome)
{
    const struct merged_tree *merged = &outcome->merged->tree;
    uint32_t *order = alloc_zeroed(merged->metrics.count, sizeof *order);
    for (uint32_t i = 0; i < merged->metrics.count; i++)
        order[i] = i;
    qsort_r(order, merged->metrics.count, sizeof *order, compare_first_seen, merged->metrics.at);
    outcome->metric_of_merged = alloc_zeroed(merged->metrics.count, sizeof(uint32_t));
    for (uint32_t i = 0; i < merged->metrics.count; i++) {
        const struct merged_metric *from = &merged->metrics.at[order[i]];
        /* An event that was asked for is shown even if it never fired. */
        bool asked_for = from->metric.asked_microhz || from->metric.asked_period;
        uint32_t id = from->has_cost || asked_for || i == 0 ? outcome_metric(outcome, &from->metric)
                                                            : DATABASE_NONE;
        if (id != DATABASE_NONE)
            outcome->profile->draft.metrics.at[id].samples = from->samples;
        outcome->metric_of_merged[order[i]] = id;
    }
    free(order);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted, as they arrived in no fixed order. */
static void add_texts(struct profile *profile, const struct strtab *texts)
{
    word_list sorted = {0};
    for (size_t at = 0; at < texts->bytes.count; at += strlen(texts->bytes.at + at) + 1)
        vec_push(&sorted, texts->bytes.at + at);
    vec_sort(&sorted, compare_texts);
    for (size_t i = 0; i < sorted.count; i++)
        profile_text(profile, sorted.at[i]);
    vec_free(&sorted);
}

/* The leader has something for each of its numbers, and the others get it for each of theirs. */
static void hand_down(uint32_t **things, size_t count, const number_map *on_leader,
                      const struct team *team)
{
    parcel message = {0};
    if (team_leads(team) && team->size > 1)
        parcel_put_bytes(&message, *things, count * sizeof **things);
    team_broadcast(team, &message);
    if (!team_leads(team)) {
        *things = alloc_zeroed(count, sizeof **things);
        for (size_t i = 0; i < count; i++)
            (*things)[i] = ((const uint32_t *)message.at)[on_leader->at[i]];
    }
    vec_free(&message);
}

static void share_profile(struct outcome *outcome)
{
    const struct merged *merged = outcome->merged;
    if (team_leads(outcome->team)) {
        add_metrics(outcome);
        add_texts(outcome->profile, &merged->tree.texts);
    }
    profile_share(outcome->profile, outcome->team);
    hand_down(&outcome->line_of_frame, merged->tree.frames.count, &merged->on_leader.frames,
              outcome->team);
    hand_down(&outcome->metric_of_merged, merged->tree.metrics.count, &merged->on_leader.metrics,
              outcome->team);
}

static void number_processes(struct outcome *outcome)
{
    size_t count = outcome->inputs->files.count;
    outcome->process_of_input = alloc_zeroed(count, sizeof(uint32_t));
    outcome->first_thread_of_input = alloc_zeroed(count + 1, sizeof(uint32_t));
    outcome->clocks = alloc_zeroed(count, sizeof *outcome->clocks);
    for (uint32_t i = 0, number = 0; i < count; i++) {
        const struct merged_process *process = &outcome->merged->processes[i];
        outcome->process_of_input[i] = process->is_read ? number++ : DATABASE_NONE;
        outcome->first_thread_of_input[i + 1] =
            outcome->first_thread_of_input[i] + process->thread_count;
        outcome->clocks[i] = clock_of_process(&outcome->inputs->files.at[i].process->identity);
    }
}

static void add_threads(struct outcome *outcome)
{
    struct profile *profile = outcome->profile;
    size_t count = outcome->first_thread_of_input[outcome->inputs->files.count];
    profile->draft.threads.at = alloc_zeroed(count, sizeof *profile->draft.threads.at);
    profile->draft.threads.count = profile->draft.threads.capacity = count;
    struct db_thread *thread = profile->draft.threads.at + outcome_own_threads(outcome).first;
    for (size_t input = outcome->inputs->own.first; input < outcome->inputs->own.end; input++) {
        const merged_threads *own = merged_threads_of(outcome->merged, input);
        for (const struct merged_thread *from = own->at; from < own->at + own->count; from++)
            *thread++ = (struct db_thread){
                .process = outcome->process_of_input[input],
                .number = from->number,
                .tid = from->tid,
                .name = strtab_find(&profile->draft.strings, from->name),
                .last_context = renumber(outcome->line_of_frame, from->last_frame),
            };
    }
    team_share_ranges(outcome->team, profile->draft.threads.at, sizeof *thread,
                      outcome_own_threads(outcome));
}

int outcome_settle(struct outcome *outcome, struct error *err)
{
    share_profile(outcome);
    number_processes(outcome);
    add_threads(outcome);
    return analyses_settle(outcome, err);
}

void outcome_init(struct outcome *out, const struct team *team, const struct options *options,
                  const struct inputs *inputs, struct merged *merged, struct profile *profile)
{
    *out = (struct outcome){team, options, inputs, merged, .profile = profile};
    shelf_init(&out->rows, team, "rows");
}
