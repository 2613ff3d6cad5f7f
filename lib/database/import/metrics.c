/* SPDX-License-Identifier: BSD-3-Clause */
/* metrics.c - chooses the columns that hold costs, and gives their metrics our names and units.
 * Exclusive values, statistics and formulas follow from those, and are left out. */
#include <ctype.h>
#include <math.h>

#include "lib/base/text.h"
#include "lib/database/import/import.h"
#include "lib/database/import/parser.h"

/* Turns a title into a name, and returns the unit. */
static const char *take_unit(char *name, double *scale)
{
    static const struct {
        const char *suffix, *unit;
        double scale;
    } units[] = {{" (sec)", "seconds", 1},
                 {" (usec)", "seconds", 1e-6},
                 {" (us)", "seconds", 1e-6},
                 {" (B)", "bytes", 1}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_cut_suffix(name, units[i].suffix)) {
            for (char *c = name; *c && !strcmp(units[i].unit, "seconds"); c++)
                *c = (char)tolower((unsigned char)*c);
            *scale = units[i].scale;
            return units[i].unit;
        }
    *scale = 1;
    return "events";
}

static struct db_metric describe_metric(struct draft *draft, char *title, double *scale)
{
    static const struct {
        const char *title, *name, *unit;
    } known[] = {
        {"IO Bytes Read", "io_read", "bytes"},
        {"IO Bytes Written", "io_written", "bytes"},
        {"Bytes Allocated", "allocated", "bytes"},
        {"Bytes Freed", "freed", "bytes"},
        {"Bytes Leaked", "leaked", "bytes"},
        {"allocated", "allocated", "bytes"},
        {"leaked", "leaked", "bytes"},
        {"peak_live", "peak_live", "bytes"},
        {"object_size", "object_size", "bytes"},
        {"first_touch", "first_touch", "pages"},
    };
    struct db_metric metric = {.title = draft_text(draft, title)};
    const char *unit = take_unit(title, scale), *name = title;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (!strcmp(title, known[i].title)) {
            name = known[i].name;
            unit = known[i].unit;
        }
    for (char *space = title; (space = strchr(space, ' '));) /* so that a shell needs no quotes */
        *space = '_';
    metric.name = draft_text(draft, name);
    metric.unit = draft_text(draft, unit);
    return metric;
}

static struct column make_column(struct parser *parser, char *title)
{
    struct draft *draft = parser->experiment->draft;
    struct column column = {0};
    struct db_metric metric = describe_metric(draft, title, &column.scale);
    while (column.metric < draft->metrics.count &&
           draft->metrics.at[column.metric].name != metric.name)
        column.metric++;
    if (column.metric == draft->metrics.count)
        vec_push(&draft->metrics, metric);
    if (draft->metrics.count > IMPORT_MAX_METRICS)
        sax_refuse(&parser->sax, "it has more than %d metrics", IMPORT_MAX_METRICS);
    return column;
}

static bool is_statistic(char *title)
{
    static const char *const suffixes[] = {":Mean", ":StdDev", ":CfVar",  ":%CfVar",
                                           ":Min",  ":Max",    ":accum2", ":num-src"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_cut_suffix(title, suffixes[i]))
            return true;
    return false;
}

/* hpcprof's "-M thread" gives each thread columns, such as "cycles.[2,0]". */
static bool cut_thread(char *title, struct thread_key *thread)
{
    char *mark = strstr(title, ".["), *end;
    if (!mark)
        return false;
    unsigned long rank = strtoul(mark + 2, &end, 10);
    unsigned long number = *end == ',' ? strtoul(end + 1, &end, 10) : 0;
    if (strcmp(end, "]") != 0 || rank >= IMPORT_MAX_RANKS)
        return false;
    *thread = (struct thread_key){(uint32_t)rank, 0, (uint32_t)number};
    *mark = '\0';
    return true;
}

static void parse_metric(struct parser *parser)
{
    struct experiment *experiment = parser->experiment;
    uint32_t id = parser_number(parser, "i", DATABASE_NONE), place = COLUMN_UNUSED;
    uint32_t samples = parser_number(parser, "es", 0);
    const char *kind = sax_text(&parser->sax, "v");
    bool is_self = !*kind || !strcmp(kind, "raw"), is_formula = !strcmp(kind, "derived");
    bool is_inclusive = *sax_text(&parser->sax, "t") == 'i';
    char *title = sax_text(&parser->sax, "n");
    text_cut_suffix(title, " (I)");
    if ((is_self || is_inclusive) && !is_formula && !is_statistic(title)) {
        struct thread_key thread = {0};
        bool is_of_thread = !text_cut_suffix(title, ":Sum") && cut_thread(title, &thread);
        struct column column = make_column(parser, title);
        column.is_self = is_self;
        column.is_of_thread = is_of_thread;
        column.thread = thread;
        experiment->draft->metrics.at[column.metric].samples += samples;
        place = (uint32_t)experiment->columns.count;
        vec_push(&experiment->columns, column);
    }
    if (id_map_find(&parser->column_ids, id) != DATABASE_NONE)
        sax_refuse(&parser->sax, "damaged: two metrics have the same id");
    id_map_add(&parser->column_ids, id, place);
    parser->open_column = place;
}

static void parse_file_column(struct parser *parser)
{
    struct experiment *experiment = parser->experiment;
    uint32_t position = parser_number(parser, "db-id", parser_number(parser, "i", 0));
    uint32_t pattern = draft_text(experiment->draft, sax_text(&parser->sax, "db-glob"));
    char *title = sax_text(&parser->sax, "n");
    if (!text_cut_suffix(title, " (I)"))
        return;
    struct column column = make_column(parser, title);
    column.position = position;
    column.group = intern(&experiment->file_patterns, pattern);
    vec_push(&experiment->file_columns, column);
    if (experiment->file_columns.count > IMPORT_MAX_METRICS)
        sax_refuse(&parser->sax, "it has more than %d metrics", IMPORT_MAX_METRICS);
}

void parse_metric_element(struct parser *parser, const char *element)
{
    if (!strcmp(element, "Metric")) {
        parse_metric(parser);
    } else if (!strcmp(element, "MetricDB")) {
        parse_file_column(parser);
    } else if (!strcmp(element, "NV") && parser->open_column != COLUMN_UNUSED) {
        /* Only raw values are counts of samples. */
        struct column *column = &parser->experiment->columns.at[parser->open_column];
        bool is_period = !strcmp(sax_text(&parser->sax, "n"), "period");
        double period = strtod(sax_text(&parser->sax, "v"), NULL);
        if (column->is_self && is_period && period > 0 && isfinite(period))
            column->scale *= period;
    }
}
