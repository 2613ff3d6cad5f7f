/* SPDX-License-Identifier: BSD-3-Clause */
/* main.c - hpcview: shows a profile in the terminal, answers SQL about it, and exports it. */
#include <string.h>
#include <unistd.h>

#include "hpcview/data/data.h"
#include "hpcview/diff/command.h"
#include "hpcview/export/export.h"
#include "hpcview/input.h"
#include "hpcview/model/ratios.h"
#include "hpcview/options.h"
#include "hpcview/report/report.h"
#include "hpcview/server/command.h"
#include "hpcview/sql/query.h"
#include "lib/base/progress.h"
#include "lib/base/text.h"

enum {
    EXIT_ERROR = 2
};

static int finish_writing(FILE *out, const char *name, struct error *err)
{
    bool failed = ferror(out);
    failed |= fclose(out) != 0;
    return failed ? error_set(err, "cannot write to %s: %m", name) : 0;
}

static int run_sql(const struct options *options, const struct database *db, const char *sql,
                   struct error *err)
{
    progress_step("running the query", 0);
    return query_run_within(stdout, db, sql, options->results, options->limits, err);
}

static int run_query(const struct options *options, const struct database *db, struct error *err)
{
    if (options->sql)
        return run_sql(options, db, options->sql, err);
    if (isatty(STDIN_FILENO))
        say("type one SQL statement, then Ctrl-D");
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, '\0', stdin);
    int rc;
    if (ferror(stdin))
        rc = error_set(err, "cannot read standard input: %m");
    else if (length > 0 && !text[length - 1])
        rc = error_set(err, "the SQL holds a NUL byte; save it as UTF-8, not UTF-16");
    else
        rc = run_sql(options, db, length > 0 ? text : "", err);
    free(text);
    return rc;
}

/* Runs a command that shows one metric. */
static int run_view(const struct options *options, const struct database *db, struct error *err)
{
    uint32_t metric;
    if (profile_find_metric(db, options->metric, &metric, err) < 0 ||
        selection_check_metric(db, metric, err) < 0)
        return -1;
    struct ratios ratios;
    if (ratios_init(&ratios, db, options->formulas, options->formula_count, err) < 0) {
        ratios_free(&ratios);
        return -1;
    }
    struct profile profile;
    profile_init(&profile, db, metric);
    profile.ratios = ratios.list.count ? &ratios : NULL;
    progress_step("writing", 0);
    progress_yield(stdout);
    int rc = 0;
    if (options->verb == VERB_REPORT)
        report_print(stdout, &profile, options->format);
    else if (options->verb == VERB_TREE)
        tree_print(stdout, &profile, &options->tree);
    else if (options->verb == VERB_DATA)
        rc = data_print(stdout, &profile, options->subject, err);
    else
        rc = export_run(options->export, &profile, options->output, err);
    profile_free(&profile);
    ratios_free(&ratios);
    return rc;
}

static int run_selected_view(const struct options *options, const struct database *db,
                             struct error *err)
{
    if (!selection_is_requested(&options->selection))
        return run_view(options, db, err);
    progress_step("selecting", 0);
    struct selection selection;
    int rc = selection_make(&selection, db, &options->selection, err)
                 ?: run_view(options, &selection.db, err);
    selection_free(&selection);
    return rc;
}

static int run(const struct options *options, struct error *err)
{
    struct database db;
    if (options->verb == VERB_EXPORT && options->export->write == export_html)
        input_keep_sources();
    progress_step("reading the profile", 0);
    if (input_open(&db, options->path, err) < 0)
        return -1;
    progress_end();
    if (options->verb != VERB_REPORT)
        report_warn(stderr, &db);
    int rc = options->verb == VERB_QUERY ? run_query(options, &db, err)
                                         : run_selected_view(options, &db, err);
    database_close(&db);
    return rc;
}

static char *add_option(char *words, const char *name, const char *value)
{
    if (!value)
        return words;
    char *word = text_shell_word(value);
    char *longer = alloc_format("%s --%s %s", words, name, word);
    free(word);
    free(words);
    return longer;
}

static void name_next_command(const struct options *options)
{
    char *path = text_shell_word(options->path);
    char *input = add_option(alloc_text(path), "metric", options->metric);
    input = add_option(input, "ranks", options->selection.ranks);
    input = add_option(input, "threads", options->selection.threads);
    input = add_option(input, "from", options->selection.from);
    input = add_option(input, "to", options->selection.to);
    input = add_option(input, "interval", options->selection.interval);
    if (options->verb == VERB_REPORT)
        say("next, the whole call tree: hpcview tree %s; or in a browser: hpcview %s", input, path);
    else if (options->verb == VERB_TREE && options->tree.view == VIEW_TOP_DOWN)
        say("next, who calls the hot functions: hpcview tree %s --bottom-up", input);
    else if (options->verb == VERB_TREE)
        say("next, your own questions: hpcview query %s 'SELECT * FROM function_cost LIMIT 10'",
            path);
    else if (options->verb == VERB_DATA && !options->subject)
        say("next, one object or function in full: hpcview data %s NAME", input);
    else if (options->verb == VERB_DATA)
        say("next, your own questions: hpcview query %s 'SELECT * FROM data_object LIMIT 10'",
            path);
    else if (options->verb == VERB_QUERY)
        say("next, stacks for a flame graph: hpcview export %s --format folded -o stacks.txt",
            path);
    else
        say("next, open it %s, or read: hpcview report %s", options->export->reader, input);
    free(input);
    free(path);
}

int main(int argc, char **argv)
{
    struct options options;
    struct error err;
    int rc = options_parse(&options, argc, argv, &err);
    if (rc == 0 && options.help)
        options_print_help(stdout);
    else if (rc == 0 && options.version)
        puts("hpcview (" PACKAGE_NAME ") " PACKAGE_VERSION);
    else if (rc == 0 && options.verb == VERB_SERVE)
        rc = serve_run(&options, &err);
    else if (rc == 0)
        rc = options.verb == VERB_DIFF ? diff_run(&options, &err) : run(&options, &err);
    progress_end();
    if (rc < 0 || finish_writing(stdout, "standard output", &err) < 0) {
        say("%s", err.text);
        return EXIT_ERROR;
    }
    if (options.path && options.verb != VERB_SERVE)
        name_next_command(&options);
    return rc;
}
