/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/diff/runs.h"

#include "hpcview/input.h"
#include "hpcview/report/report.h"
#include "lib/base/progress.h"

struct opened_run {
    const struct database *whole;
    struct database own; /* which `whole` is, unless the caller opened it */
    struct selection selection;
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
        progress_end();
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

static int open_side(struct diff_runs *runs, enum side which, const struct compared_run *shown,
                     struct error *err)
{
    struct opened_side *side = &runs->sides[which];
    size_t count = runs->options->counts[which];
    side->opened = alloc_zeroed(count + 1, sizeof *side->opened);
    side->runs = alloc_zeroed(count + 1, sizeof *side->runs);
    if (shown) {
        side->opened->whole = shown->db;
        side->runs[side->count++] = *shown;
    }
    for (size_t i = 0; i < count; i++) {
        struct opened_run *opened = &side->opened[side->count];
        struct compared_run *run = &side->runs[side->count];
        *run = (struct compared_run){runs->options->paths[which][i], &opened->own};
        if (input_open(&opened->own, run->name, err) < 0)
            return -1;
        opened->whole = &opened->own;
        side->count++;
        warn(run);
        if (check_is_another(side, run, err) < 0)
            return -1;
    }
    return 0;
}

int diff_runs_open(struct diff_runs *out, const struct diff_options *options,
                   const struct compared_run *shown, struct error *err)
{
    *out = (struct diff_runs){.options = options};
    return open_side(out, SIDE_OLD, NULL, err) ?: open_side(out, SIDE_NEW, shown, err);
}

void diff_runs_close(struct diff_runs *runs)
{
    for (struct opened_side *side = runs->sides; side < runs->sides + SIDE_COUNT; side++) {
        for (struct opened_run *run = side->opened; run && run < side->opened + side->count;
             run++) {
            selection_free(&run->selection);
            if (run->whole == &run->own)
                database_close(&run->own);
        }
        free(side->opened);
        free(side->runs);
    }
}

static int narrow_side(struct opened_side *side, const struct selection_request *selection,
                       struct error *err)
{
    for (size_t i = 0; i < side->count; i++) {
        struct opened_run *opened = &side->opened[i];
        selection_free(&opened->selection);
        opened->selection = (struct selection){0};
        side->runs[i].db = opened->whole;
        if (!selection_is_requested(selection))
            continue;
        if (selection_make(&opened->selection, opened->whole, selection, err) < 0)
            return error_prefix(err, "%s", side->runs[i].name);
        side->runs[i].db = &opened->selection.db;
    }
    return 0;
}

int diff_runs_compare(struct comparison *out, struct diff_runs *runs, const char *metric,
                      const struct selection_request *selection, struct error *err)
{
    struct opened_side *before = &runs->sides[SIDE_OLD], *after = &runs->sides[SIDE_NEW];
    struct comparison_request request = {
        .runs = {{before->runs, before->count}, {after->runs, after->count}},
        .metric = metric,
        .scaling = runs->options->scaling,
        .threshold = runs->options->threshold,
        .fail_above = runs->options->fail_above,
    };
    return narrow_side(before, selection, err)
               ?: narrow_side(after, selection, err) ?: comparison_make(out, &request, err);
}
