/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/output.h"

#include "hpcprof/emit.h"
#include "lib/base/progress.h"
#include "lib/database/writer.h"

#define LIBXML2_DEFAULT_DEPTH 256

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
            outcome->profile->metrics.at[id].samples = from->samples;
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

static struct range own_threads(const struct outcome *outcome)
{
    return (struct range){outcome->first_thread_of_input[outcome->inputs->own.first],
                          outcome->first_thread_of_input[outcome->inputs->own.end]};
}

static void add_threads(struct outcome *outcome)
{
    struct profile *profile = outcome->profile;
    size_t count = outcome->first_thread_of_input[outcome->inputs->files.count];
    profile->threads.at = alloc_zeroed(count, sizeof *profile->threads.at);
    profile->threads.count = profile->threads.capacity = count;
    struct db_thread *thread = profile->threads.at + own_threads(outcome).first;
    for (size_t input = outcome->inputs->own.first; input < outcome->inputs->own.end; input++) {
        const merged_threads *own = merged_threads_of(outcome->merged, input);
        for (const struct merged_thread *from = own->at; from < own->at + own->count; from++)
            *thread++ = (struct db_thread){
                .process = outcome->process_of_input[input],
                .number = from->number,
                .tid = from->tid,
                .name = strtab_find(&profile->strings, from->name),
                .last_context = from->last_frame == MEASUREMENT_NONE
                                    ? DATABASE_NONE
                                    : outcome->line_of_frame[from->last_frame],
            };
    }
    team_share_ranges(outcome->team, profile->threads.at, sizeof *thread, own_threads(outcome));
}

/* The analyses may have corrected the clocks. */
static void align_processes(const struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->inputs->files.count; i++)
        if (outcome->process_of_input[i] != DATABASE_NONE)
            outcome->profile->processes.at[outcome->process_of_input[i]].start_ns =
                clock_convert(&outcome->clocks[i], outcome->clocks[i].start_monotonic_ns);
}

static void locate_threads(const struct outcome *outcome)
{
    struct profile *profile = outcome->profile;
    struct db_thread *threads = profile->threads.at;
    team_share_ranges(outcome->team, threads, sizeof *threads, own_threads(outcome));
    if (profile->timelines.count)
        team_share_ranges(outcome->team, profile->timelines.at, sizeof *profile->timelines.at,
                          own_threads(outcome));
    for (uint64_t i = 0, first = 0; i < profile->threads.count; first += threads[i++].value_count)
        threads[i].first_value = first;
}

/* Each goes once through a whole file. They are shared out as far as there are workers. */
enum last_task {
    TASK_SUMMARISE,
    TASK_CHECK_ROWS,
    TASK_CLEAR_SHELVES,
    LAST_TASKS
};

struct ending {
    struct outcome *outcome;
    struct database_writer *writer;
    struct bulk_rows rows;
    size_t xml_depth;
};

static int do_last_task(void *state, size_t task, struct error *err)
{
    struct ending *ending = state;
    const struct team *team = ending->outcome->team;
    if (task == TASK_SUMMARISE && team_leads(team))
        return database_writer_summarise_bulk(ending->writer, &ending->xml_depth, err);
    if (task == TASK_CHECK_ROWS && team->member == team->size - 1)
        return bulk_check_rows(&ending->rows, err);
    if (task == TASK_CLEAR_SHELVES)
        shelf_free(&ending->outcome->rows);
    return 0;
}

static int write_summaries(struct ending *ending, struct error *err)
{
    const struct outcome *outcome = ending->outcome;
    const struct team *team = outcome->team;
    struct range own = own_threads(outcome);
    progress_step("writing metric-db files", 0);
    int rc = database_writer_add_metric_db(ending->writer, own.first, own.end, err);
    if (team_agree(team, rc, err) < 0 ||
        team_work(team, "writing the summary", (struct range){0, LAST_TASKS}, do_last_task, ending,
                  err) < 0)
        return -1;
    team_share_ranges(team, &ending->rows, sizeof ending->rows,
                      (struct range){0, team->member == team->size - 1});
    if (ending->xml_depth > LIBXML2_DEFAULT_DEPTH && outcome->options->verbosity >= 0)
        say("experiment.xml nests %zu deep; hpcview has no limit, but other readers may (xmllint "
            "needs --huge)",
            ending->xml_depth);
    rc = team_leads(team) ? database_writer_finish_bulk(ending->writer, &ending->rows, err) : 0;
    return team_agree(team, rc, err);
}

static void clear_up(void *merged)
{
    analyses_free();
    shelf_free(&((struct merged *)merged)->notes);
}

static int write_database(struct outcome *outcome, struct database_writer *writer,
                          struct database_options *options, struct error *err)
{
    struct profile *profile = outcome->profile;
    if (emit_processes(outcome, writer, err) < 0 || analyses_conclude(outcome, err) < 0)
        return -1;
    locate_threads(outcome);
    uint64_t sizes[STREAM_COUNT];
    if (team_agree(outcome->team, batch_finish(&profile->rows, &outcome->rows, 0, err), err) < 0 ||
        rows_write(sizes, &outcome->rows, (struct chore){clear_up, outcome->merged}, err) < 0)
        return -1;
    struct ending ending = {outcome, writer, .rows = profile_list_tables(profile, sizes)};
    outcome->db = profile_as_database(profile);
    options->trace_start_ns = profile->trace_start_ns;
    options->trace_end_ns = profile->trace_end_ns;
    return write_summaries(&ending, err);
}

int output_write(struct outcome *outcome, struct error *err)
{
    align_processes(outcome);
    struct database_options options = outcome->options->database;
    struct database_writer *writer = database_writer_begin(&outcome->db, &options, err);
    int rc = team_agree(outcome->team, writer ? 0 : -1, err)
                 ?: write_database(outcome, writer, &options, err);
    if (writer)
        database_writer_free(writer);
    return rc;
}

int output_settle(struct outcome *outcome, struct error *err)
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
