/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/output.h"

#include "hpcprof/emit.h"
#include "lib/base/progress.h"
#include "lib/database/writer.h"

#define LIBXML2_DEFAULT_DEPTH 256

/* The analyses may have corrected the clocks. */
static void align_processes(const struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->inputs->files.count; i++)
        if (outcome->process_of_input[i] != DATABASE_NONE)
            outcome->profile->draft.processes.at[outcome->process_of_input[i]].start_ns =
                clock_convert(&outcome->clocks[i], outcome->clocks[i].start_monotonic_ns);
}

static void locate_threads(const struct outcome *outcome)
{
    struct profile *profile = outcome->profile;
    struct db_thread *threads = profile->draft.threads.at;
    team_share_ranges(outcome->team, threads, sizeof *threads, outcome_own_threads(outcome));
    if (profile->draft.timelines.count)
        team_share_ranges(outcome->team, profile->draft.timelines.at,
                          sizeof *profile->draft.timelines.at, outcome_own_threads(outcome));
    for (uint64_t i = 0, first = 0; i < profile->draft.threads.count;
         first += threads[i++].value_count)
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
    struct range own = outcome_own_threads(outcome);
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
    outcome->db = draft_as_database(&profile->draft);
    options->trace_start_ns = profile->trace_start_ns;
    options->trace_end_ns = profile->trace_end_ns;
    return write_summaries(&ending, err);
}

int output_write(struct outcome *outcome, struct error *err)
{
    align_processes(outcome);
    struct database_options options = outcome->options->database;
    progress_step("laying out the tree", 0);
    struct database_writer *writer = database_writer_begin(&outcome->db, &options, err);
    int rc = team_agree(outcome->team, writer ? 0 : -1, err)
                 ?: write_database(outcome, writer, &options, err);
    if (writer)
        database_writer_free(writer);
    return rc;
}
