/* SPDX-License-Identifier: BSD-3-Clause */
/* experiment.c - reads experiment.xml's outline, and its tables of names. */
#include "lib/database/import/experiment.h"

#include "lib/base/text.h"
#include "lib/database/format.h"
#include "lib/database/import/import.h"
#include "lib/database/import/parser.h"

#define NEWEST_MINOR 2

static void parse_version(struct parser *parser, const char *element)
{
    const char *version = sax_text(&parser->sax, "version");
    char *dot;
    unsigned long major = strtoul(version, &dot, 10);
    unsigned long minor = *dot == '.' ? strtoul(dot + 1, NULL, 10) : 0;
    parser->experiment->version = draft_text(parser->experiment->draft, version);
    parser->has_ticks = minor >= 2;
    if (strcmp(element, "HPCToolkitExperiment") != 0)
        sax_refuse(&parser->sax, "this is no database: it begins with <%.40s>", element);
    else if (major != 2 || minor > NEWEST_MINOR)
        sax_refuse(&parser->sax, "format version '%.20s' is %s than those read, 2.0 to 2.%d",
                   version, major < 2 ? "older" : "newer", NEWEST_MINOR);
}

static void add_name(struct parser *parser, struct index *table, uint32_t value)
{
    uint32_t id = parser_number(parser, "i", DATABASE_NONE);
    if (id_map_find(table, id) == DATABASE_NONE) /* some releases list a name once for each use */
        id_map_add(table, id, value);
}

/* A copy is named by where it lies, and the original by what follows "src". */
static void parse_file(struct parser *parser)
{
    struct draft *draft = parser->experiment->draft;
    char *path = sax_text(&parser->sax, "n");
    struct db_source source = {.changed = text_cut_suffix(path, DATABASE_CHANGED_SOURCE)};
    const char *relative = path + (text_starts_with(path, "./") ? 2 : 0);
    if (relative > path && text_starts_with(relative, DATABASE_SOURCES)) {
        source.copy = draft_text(draft, relative);
        source.file = draft_text(draft, relative + strlen(DATABASE_SOURCES) - 1);
    } else if (*path != '[' && !text_starts_with(path, "<unknown file>") &&
               !text_starts_with(path, "~unknown-file~")) {
        source.file = draft_text(draft, path);
    }
    if (source.file && (source.copy || source.changed))
        vec_push(&draft->sources, source);
    add_name(parser, &parser->files, source.file);
}

static void parse_procedure(struct parser *parser)
{
    struct procedure procedure = {.is_placeholder = parser_number(parser, "f", 0) != 0,
                                  .bare_in_module = DATABASE_NONE};
    procedure.entry_addr = strtoull(sax_text(&parser->sax, "v"), NULL, 16);
    procedure.name = draft_text(parser->experiment->draft, sax_text(&parser->sax, "n"));
    add_name(parser, &parser->procedure_ids, (uint32_t)parser->procedures.count);
    vec_push(&parser->procedures, procedure);
}

static void parse_trace_table(struct parser *parser)
{
    struct experiment *experiment = parser->experiment;
    bool is_in_ns = parser->has_ticks && parser_number(parser, "u", 0) == 1000000000;
    experiment->trace_tick_ns = is_in_ns ? 1 : 1000;
    experiment->trace_header_bytes = parser_number(parser, "db-header-sz", 32);
    if (experiment->trace_header_bytes != 24 && experiment->trace_header_bytes != 32)
        sax_refuse(&parser->sax, "its traces have headers of an unknown size");
}

static void parse_header_element(struct parser *parser, const char *element)
{
    struct draft *draft = parser->experiment->draft;
    if (!strcmp(element, "Procedure"))
        parse_procedure(parser);
    else if (!strcmp(element, "File"))
        parse_file(parser);
    else if (!strcmp(element, "LoadModule"))
        add_name(parser, &parser->modules, draft_text(draft, sax_text(&parser->sax, "n")));
    else if (!strcmp(element, "Header") || !strcmp(element, "SecCallPathProfile"))
        draft->title = draft_text(draft, sax_text(&parser->sax, "n")) ?: draft->title;
    else if (!strcmp(element, "TraceDB"))
        parse_trace_table(parser);
    else if (!strcmp(element, "SecCallPathProfileData"))
        tree_begin(parser);
    else
        parse_metric_element(parser, element);
}

static void on_start(struct sax *sax, const char *element)
{
    struct parser *parser = (struct parser *)sax;
    if (++parser->depth > IMPORT_MAX_DEPTH)
        sax_refuse(sax, "its elements nest more than %d deep", IMPORT_MAX_DEPTH);
    else if (parser->tree_depth)
        elements_add(parser, element);
    else if (parser->depth == 1)
        parse_version(parser, element);
    else if (!parser->has_tree)
        parse_header_element(parser, element);
    else if (!strcmp(element, "SecCallPathProfileData"))
        sax_refuse(sax, "it holds a second call-path profile, which cannot be read");
}

static void on_end(struct sax *sax)
{
    struct parser *parser = (struct parser *)sax;
    if (parser->depth-- == parser->tree_depth)
        parser->tree_depth = 0;
}

int experiment_parse(struct experiment *experiment, const void *data, size_t size,
                     struct error *err)
{
    if (size > IMPORT_MAX_XML_BYTES)
        return error_set(err, "larger than the limit of %d GB", (int)(IMPORT_MAX_XML_BYTES >> 30));
    struct parser parser = {{on_start, on_end, .failed = false},
                            .experiment = experiment,
                            .open_column = COLUMN_UNUSED};
    int rc = sax_parse(&parser.sax, data, size, err);
    elements_finish(&parser);
    if (parser.has_fault) /* it lies before any that the parser found */
        rc = error_set(err, "%s", parser.fault.text);
    else if (rc < 0 && !parser.sax.is_refused)
        error_prefix(err, "damaged or cut short; copy it again");
    if (rc == 0 && !parser.has_tree)
        rc = error_set(err, "it holds no call-path profile, and flat ones cannot be read");
    index_free(&parser.modules);
    index_free(&parser.files);
    index_free(&parser.procedure_ids);
    index_free(&parser.column_ids);
    vec_free(&parser.procedures);
    vec_free(&parser.levels);
    free(parser.known_scopes);
    return rc;
}

void experiment_free(struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->columns.count; i++)
        vec_free(&experiment->columns.at[i].values);
    intern_free(&experiment->scopes);
    vec_free(&experiment->nodes);
    index_free(&experiment->unlisted_nodes);
    vec_free(&experiment->columns);
    vec_free(&experiment->file_columns);
    intern_free(&experiment->file_patterns);
    vec_free(&experiment->rows);
    index_free(&experiment->traced_nodes);
}
