/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/options.h"

#include <float.h>
#include <getopt.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "hpcview/label.h"
#include "hpcview/sql/query.h"

enum option_id {
    OPTION_METRIC,
    OPTION_FROM,
    OPTION_TO,
    OPTION_RANKS,
    OPTION_THREADS,
    OPTION_INTERVAL,
    OPTION_FORMULA,
    OPTION_VIEW,
    OPTION_TOP_DOWN,
    OPTION_BOTTOM_UP,
    OPTION_FLAT,
    OPTION_DEPTH,
    OPTION_THRESHOLD,
    OPTION_SORT,
    OPTION_FULL_NAMES,
    OPTION_OLD,
    OPTION_NEW,
    OPTION_SCALING,
    OPTION_FAIL_ABOVE,
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_TIME_LIMIT,
    OPTION_MEMORY_LIMIT,
    OPTION_PORT,
    OPTION_NO_BROWSER,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
};

enum {
    REPORT = 1 << VERB_REPORT,
    TREE = 1 << VERB_TREE,
    QUERY = 1 << VERB_QUERY,
    EXPORT = 1 << VERB_EXPORT,
    DATA = 1 << VERB_DATA,
    DIFF = 1 << VERB_DIFF,
    SERVE = 1 << VERB_SERVE,
};

static const struct {
    const char *name;
    bool takes_value;
    char letter;
    unsigned verbs;
} known[OPTION_COUNT] = {
    [OPTION_METRIC] = {"metric", true, 'm', REPORT | TREE | EXPORT | DATA | DIFF | SERVE},
    [OPTION_FROM] = {"from", true, 0, REPORT | TREE | EXPORT | DIFF},
    [OPTION_TO] = {"to", true, 0, REPORT | TREE | EXPORT | DIFF},
    [OPTION_RANKS] = {"ranks", true, 0, REPORT | TREE | EXPORT | DIFF},
    [OPTION_THREADS] = {"threads", true, 0, REPORT | TREE | EXPORT | DIFF},
    [OPTION_INTERVAL] = {"interval", true, 0, REPORT | TREE | EXPORT | DIFF},
    [OPTION_FORMULA] = {"formula", true, 0, REPORT | TREE},
    [OPTION_VIEW] = {"view", true, 0, TREE},
    [OPTION_TOP_DOWN] = {"top-down", false, 0, TREE},
    [OPTION_BOTTOM_UP] = {"bottom-up", false, 0, TREE},
    [OPTION_FLAT] = {"flat", false, 0, TREE},
    [OPTION_DEPTH] = {"depth", true, 0, TREE},
    [OPTION_THRESHOLD] = {"threshold", true, 0, TREE | DIFF | SERVE},
    [OPTION_SORT] = {"sort", true, 0, TREE},
    [OPTION_FULL_NAMES] = {"full-names", false, 0, TREE},
    [OPTION_OLD] = {"old", true, 0, DIFF | SERVE},
    [OPTION_NEW] = {"new", true, 0, DIFF | SERVE},
    [OPTION_SCALING] = {"scaling", true, 0, DIFF | SERVE},
    [OPTION_FAIL_ABOVE] = {"fail-above", true, 0, DIFF},
    [OPTION_FORMAT] = {"format", true, 0, REPORT | TREE | QUERY | EXPORT | DIFF},
    [OPTION_OUTPUT] = {"output", true, 'o', EXPORT},
    [OPTION_TIME_LIMIT] = {"time-limit", true, 0, QUERY | SERVE},
    [OPTION_MEMORY_LIMIT] = {"memory-limit", true, 0, QUERY | SERVE},
    [OPTION_PORT] = {"port", true, 0, SERVE},
    [OPTION_NO_BROWSER] = {"no-browser", false, 0, SERVE},
    [OPTION_HELP] = {"help", false, 'h', 0},
    [OPTION_VERSION] = {"version", false, 'V', 0},
};

/* Each is in the order of its enum. */
static const char *const verbs[] = {"report", "tree", "query", "export",
                                    "data",   "diff", "serve", NULL};

static const char *const result_formats[] = {"table", "csv", "json", NULL};
static const char *const page_formats[] = {"text", "markdown", "json", NULL};
static const char *const scalings[] = {"strong", "weak", NULL};

static int find_word(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (!strcasecmp(word, words[i]))
            return i;
    return -1;
}

/* The option's place among `words`, `otherwise` if it was not given, or -1. */
static int choose(const char *const *given, enum option_id id, const char *const *words,
                  int otherwise, struct error *err)
{
    int choice = given[id] ? find_word(given[id], words) : otherwise;
    if (choice >= 0)
        return choice;
    struct label list = label_format("%s", words[0]);
    for (int i = 1; words[i]; i++)
        list = label_format("%s%s%s", list.text, words[i + 1] ? ", " : " or ", words[i]);
    if (!given[id])
        return error_set(err, "give --%s %s", known[id].name, list.text);
    return error_set(err, "--%s takes %s, not '%s'", known[id].name, list.text, given[id]);
}

/* Leaves `out` alone if the option was not given. */
static int parse_percent(double *out, const char *const *given, enum option_id id, double most,
                         struct error *err)
{
    const char *text = given[id];
    if (!text)
        return 0;
    char *end;
    *out = strtod(text, &end);
    if (end == text || end[*end == '%'] || !(*out >= 0 && *out <= most))
        return error_set(err, "--%s takes a percentage such as 0.5, not '%s'", known[id].name,
                         text);
    return 0;
}

static int parse_limits(struct tree_options *tree, const char *const *given, struct error *err)
{
    char *end;
    const char *text = given[OPTION_DEPTH];
    if (text) {
        long depth = strtol(text, &end, 10);
        if (end == text || *end || depth < 0)
            return error_set(err, "--depth takes a number of levels, or 0 for all, not '%s'", text);
        tree->depth = depth < UINT32_MAX ? depth : 0;
    }
    return parse_percent(&tree->threshold, given, OPTION_THRESHOLD, 100, err);
}

static int parse_tree(struct tree_options *tree, const char *const *given, enum page_format format,
                      struct error *err)
{
    int view = choose(given, OPTION_VIEW, tree_view_names, VIEW_TOP_DOWN, err);
    if (view < 0)
        return -1;
    *tree = tree_defaults(view);
    int order = choose(given, OPTION_SORT, tree_order_names, (int)tree->order, err);
    if (order < 0)
        return -1;
    tree->order = order;
    tree->format = format;
    tree->full_names = given[OPTION_FULL_NAMES];
    return parse_limits(tree, given, err);
}

static int parse_diff(struct diff_options *diff, const char *const *given, struct error *err)
{
    int scaling = choose(given, OPTION_SCALING, scalings, SCALING_NONE, err);
    diff->fail_above = -1;
    if (scaling < 0 || parse_percent(&diff->fail_above, given, OPTION_FAIL_ABOVE, DBL_MAX, err) < 0)
        return -1;
    diff->scaling = scaling;
    diff->threshold = given[OPTION_FAIL_ABOVE] ? diff->fail_above : COMPARISON_DEFAULT_THRESHOLD;
    return parse_percent(&diff->threshold, given, OPTION_THRESHOLD, DBL_MAX, err);
}

static int parse_export(struct options *out, const char *const *given, struct error *err)
{
    const char *names[EXPORT_MAX_FORMATS + 1] = {0};
    for (size_t i = 0; export_formats[i].name; i++)
        names[i] = export_formats[i].name;
    int format = choose(given, OPTION_FORMAT, names, -1, err);
    if (format < 0)
        return -1;
    out->export = &export_formats[format];
    return 0;
}

static int parse_serve(struct options *out, const char *const *given, struct error *err)
{
    const char *text = given[OPTION_PORT] ?: "0";
    char *end;
    long port = strtol(text, &end, 10);
    if (end == text || *end || port < 0 || port > UINT16_MAX)
        return error_set(err, "--port takes a number up to 65535, not '%s'", text);
    out->port = (uint16_t)port;
    out->no_browser = given[OPTION_NO_BROWSER];
    if (!out->diff.counts[SIDE_OLD] &&
        (out->diff.counts[SIDE_NEW] || given[OPTION_SCALING] || given[OPTION_THRESHOLD]))
        return error_set(err, "--new, --scaling and --threshold need a run to compare with; "
                              "name one with --old");
    return parse_diff(&out->diff, given, err);
}

static int parse_values(struct options *out, const char *const *given, struct error *err)
{
    for (int id = 0; id < OPTION_COUNT; id++)
        if (given[id] && !(known[id].verbs & 1u << out->verb))
            return error_set(err, "%s has no option --%s; see hpcview --help",
                             out->verb == VERB_SERVE ? "the viewer" : verbs[out->verb],
                             known[id].name);
    out->metric = given[OPTION_METRIC];
    out->selection =
        (struct selection_request){given[OPTION_FROM], given[OPTION_TO], given[OPTION_RANKS],
                                   given[OPTION_THREADS], given[OPTION_INTERVAL]};
    if (given[OPTION_OUTPUT] && strcmp(given[OPTION_OUTPUT], "-") != 0)
        out->output = given[OPTION_OUTPUT];
    if (query_parse_limits(&out->limits, given[OPTION_TIME_LIMIT], given[OPTION_MEMORY_LIMIT],
                           err) < 0)
        return -1;
    int choice = 0;
    if (1u << out->verb & (REPORT | TREE | DIFF))
        out->format = choice = choose(given, OPTION_FORMAT, page_formats, PAGE_TEXT, err);
    if (choice < 0)
        return -1;
    if (out->verb == VERB_SERVE)
        return parse_serve(out, given, err);
    if (out->verb == VERB_TREE)
        return parse_tree(&out->tree, given, out->format, err);
    if (out->verb == VERB_DIFF)
        return parse_diff(&out->diff, given, err);
    if (out->verb == VERB_QUERY)
        out->results = choice = choose(given, OPTION_FORMAT, result_formats, RESULTS_TABLE, err);
    if (out->verb == VERB_EXPORT)
        return parse_export(out, given, err);
    return choice < 0 ? -1 : 0;
}

static int add_run(struct diff_options *diff, enum side side, const char *path, struct error *err)
{
    if (diff->counts[side] == DIFF_MAX_RUNS)
        return error_set(err, "more than %d runs on one side", DIFF_MAX_RUNS);
    diff->paths[side][diff->counts[side]++] = path;
    return 0;
}

/* The two ways do not mix, as `--old a* --new b*` would put runs on the wrong side. */
static int parse_runs(struct diff_options *diff, char *const *words, struct error *err)
{
    size_t old_count = diff->counts[SIDE_OLD], new_count = diff->counts[SIDE_NEW];
    if (old_count && new_count && !*words)
        return 0;
    if (old_count || new_count || !words[0] || !words[1] || words[2])
        return error_set(err, "diff takes two runs, OLD NEW, or else --old before each old run and "
                              "--new before each new one");
    return add_run(diff, SIDE_OLD, words[0], err) ?: add_run(diff, SIDE_NEW, words[1], err);
}

static int parse_operands(struct options *out, char *const *words, struct error *err)
{
    int verb = *words ? find_word(*words, verbs) : -1;
    if (verb < 0 && *words && words[1] && access(*words, F_OK) != 0)
        return error_set(
            err, "no command '%s'; there are report, tree, data, diff, query and export", *words);
    out->verb = verb < 0 ? VERB_SERVE : verb;
    words += verb >= 0;
    if (out->verb == VERB_DIFF)
        return parse_runs(&out->diff, words, err);
    if (!*words)
        return error_set(err, "name a database or a measurements directory; see hpcview --help");
    out->path = *words++;
    if (out->verb == VERB_QUERY && *words) {
        out->sql = strcmp(*words, "-") ? *words : NULL;
        words++;
    }
    if (out->verb == VERB_DATA && *words)
        out->subject = *words++;
    if (*words)
        return error_set(err, "unexpected '%s'; %s", *words,
                         out->verb == VERB_QUERY ? "put the SQL in quotes"
                                                 : "give the command, then one directory");
    return 0;
}

enum {
    LONG_ONLY = 256
};

static int code_of(int id)
{
    return known[id].letter ? known[id].letter : LONG_ONLY + id;
}

/* Fills `given` with each option's value, and moves the operands to the front of `argv`. */
static int collect(struct options *out, const char **given, int argc, char **argv,
                   struct error *err)
{
    struct option longs[OPTION_COUNT + 1] = {0};
    for (int id = 0; id < OPTION_COUNT; id++)
        longs[id] = (struct option){known[id].name, known[id].takes_value, NULL, code_of(id)};
    int operands = 0;
    for (int code, at = optind; (code = getopt_long(argc, argv, "-:m:o:hV", longs, NULL)) != -1;
         at = optind) {
        bool is_sql_comment = code == '?' && argv[at][1] == '-' && strchr(argv[at], '\n');
        if (code == 1 || is_sql_comment)
            argv[operands++] = argv[at];
        else if (code == ':' || code == '?')
            return error_set(err, "%s '%s'; see hpcview --help",
                             code == ':' ? "no value after" : "unknown option", argv[at]);
        for (int id = 0; id < OPTION_COUNT; id++)
            if (code == code_of(id))
                given[id] = known[id].takes_value ? optarg : "";
        if (code == code_of(OPTION_FORMULA) && out->formula_count == DERIVED_MAX_COUNT)
            return error_set(err, "more than %d formulas", DERIVED_MAX_COUNT);
        if (code == code_of(OPTION_FORMULA))
            out->formulas[out->formula_count++] = optarg;
        if ((code == code_of(OPTION_OLD) || code == code_of(OPTION_NEW)) &&
            add_run(&out->diff, code == code_of(OPTION_OLD) ? SIDE_OLD : SIDE_NEW, optarg, err) < 0)
            return -1;
        if (code >= code_of(OPTION_TOP_DOWN) && code <= code_of(OPTION_FLAT))
            given[OPTION_VIEW] = tree_view_names[code - code_of(OPTION_TOP_DOWN)];
    }
    while (optind < argc)
        argv[operands++] = argv[optind++];
    argv[operands] = NULL;
    return 0;
}

int options_parse(struct options *out, int argc, char **argv, struct error *err)
{
    const char *given[OPTION_COUNT] = {0};
    *out = (struct options){0};
    if (collect(out, given, argc, argv, err) < 0)
        return -1;
    out->help = given[OPTION_HELP];
    out->version = given[OPTION_VERSION];
    if (out->help || out->version)
        return 0;
    return parse_operands(out, argv, err) < 0 ? -1 : parse_values(out, given, err);
}
