/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/diff/command.h"

#include "hpcview/input.h"
#include "hpcview/report/report.h"

struct opened_run {
    struct database whole;
    struct selection selection;
};

struct opened_side {
    struct opened_run *opened;
    struct compared_run *runs;
    size_t count;
};

static void warn(const struct compared_run *run)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return;
    report_warn(stream, run->db);
    fclose(stream);
    if (size) {
        say("in %s:", run->name);
        fputs(text, stderr);
    }
    free(text);
}

/* A run that is counted twice would make the noise look small. */
static int check_is_another(const struct opened_side *side, const struct compared_run *run,
                            struct error *err)
{
    const char *id = database_text(run->db, run->db->run_id);
    for (const struct compared_run *other = side->runs; *id && other < run; other++)
        if (!strcmp(id, database_text(other->db, other->db->run_id)) &&
            database_start_ns(run->db) == database_start_ns(other->db))
            return error_set(err, "%s and %s are the same run; name each once", other->name,
                             run->name);
    return 0;
}

/* The side is to be closed even after a failure. */
static int open_side(struct opened_side *side, const struct options *options, enum side which,
                     struct error *err)
{
    size_t count = options->diff.counts[which];
    side->opened = alloc_zeroed(count, sizeof *side->opened);
    side->runs = alloc_zeroed(count, sizeof *side->runs);
    while (side->count < count) {
        struct opened_run *opened = &side->opened[side->count];
        struct compared_run *run = &side->runs[side->count];
        *run = (struct compared_run){options->diff.paths[which][side->count], &opened->whole};
        if (input_open(&opened->whole, run->name, err) < 0)
            return -1;
        side->count++;
        warn(run);
        if (check_is_another(side, run, err) < 0)
            return -1;
        if (!selection_is_requested(&options->selection))
            continue;
        if (selection_make(&opened->selection, &opened->whole, &options->selection, err) < 0)
            return error_prefix(err, "%s", run->name);
        run->db = &opened->selection.db;
    }
    return 0;
}

static void close_side(struct opened_side *side)
{
    for (size_t i = 0; i < side->count; i++) {
        selection_free(&side->opened[i].selection);
        database_close(&side->opened[i].whole);
    }
    free(side->opened);
    free(side->runs);
}

static int compare(const struct opened_side *sides, const struct options *options,
                   struct error *err)
{
    struct comparison_request request = {
        .runs = {{sides[SIDE_OLD].runs, sides[SIDE_OLD].count},
                 {sides[SIDE_NEW].runs, sides[SIDE_NEW].count}},
        .metric = options->metric,
        .scaling = options->diff.scaling,
        .threshold = options->diff.threshold,
        .fail_above = options->diff.fail_above,
    };
    struct comparison comparison;
    if (comparison_make(&comparison, &request, err) < 0)
        return -1;
    diff_print(stdout, &comparison, options->diff.format);
    bool fails = comparison_fails(&comparison);
    comparison_free(&comparison);
    return fails;
}

int diff_run(const struct options *options, struct error *err)
{
    struct opened_side sides[SIDE_COUNT] = {0};
    int rc = open_side(&sides[SIDE_OLD], options, SIDE_OLD, err)
                 ?: open_side(&sides[SIDE_NEW], options, SIDE_NEW, err)
                 ?: compare(sides, options, err);
    close_side(&sides[SIDE_OLD]);
    close_side(&sides[SIDE_NEW]);
    return rc;
}
