/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/data/names.h"

#include <regex.h>
#include <string.h>
#include <strings.h>

#include "lib/base/files.h"

#define NAME "([A-Za-z_]([A-Za-z0-9_%.]|->)*)"
#define BEFORE "(^|[^A-Za-z0-9_%.>])"

/* Returns how often the pattern matches, and leaves its second group in `out`. */
static int match(struct label *out, const char *pattern, const char *line)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE) != 0)
        return 0;
    int count = 0;
    regmatch_t groups[3];
    for (; regexec(&regex, line, COUNT_OF(groups), groups, 0) == 0;
         line += groups[0].rm_eo, count++)
        *out =
            label_format("%.*s", (int)(groups[2].rm_eo - groups[2].rm_so), line + groups[2].rm_so);
    regfree(&regex);
    return count;
}

struct label data_variable_on_line(const char *line)
{
    static const char *const patterns[] = {
        BEFORE NAME " *= *(\\([^()]*\\) *|[a-z_]+<[^=]*> *\\()?(new "
                    "|[a-z_:]*(alloc|memalign|mmap|make_unique|make_shared)[a-z_0-9]*[(<])",
        "(posix_memalign[^&,]*&)" NAME,
        "(allocate *\\( *)" NAME " *\\([^()]*\\) *(\\)|, *(stat|source|mold) *=)",
        "(vector *<[^=;(]*> +)" NAME " *[({][^;]*",
        BEFORE NAME "(\\.|->)(resize|reserve|assign|push_back|emplace_back) *\\(",
    };
    struct label name = {""};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        count += match(&name, patterns[i], line);
    /* A declaration may go on to a second array, as in "vector<int> a(n), b(n)". */
    struct label ignored;
    bool has_more = strstr(line, "vector") && match(&ignored, "(\\) *, *)" NAME " *\\(", line);
    return count == 1 && !has_more ? label_fit(name.text, 24) : (struct label){""};
}

/* Reads on from the line before where it can. All zeros is a new one. */
struct source_reader {
    FILE *stream;
    uint32_t file, number;
    char *line;
    size_t capacity;
};

static void close_source(struct source_reader *reader)
{
    if (reader->stream)
        fclose(reader->stream);
    free(reader->line);
    *reader = (struct source_reader){0};
}

/* Empty if it cannot be read, may have moved, or is too long to be a plain allocation. */
static const char *read_line(struct source_reader *reader, const struct database *db,
                             const struct db_scope *scope)
{
    if (scope->file != reader->file || scope->line < reader->number) {
        close_source(reader);
        const struct db_source *source = database_find_source(db, scope->file);
        char *path = source && !source->changed ? database_source_path(db, scope->file) : NULL;
        reader->file = scope->file;
        reader->stream = path ? fopen(path, "r") : NULL;
        free(path);
    }
    while (reader->stream && reader->number < scope->line &&
           getline(&reader->line, &reader->capacity, reader->stream) >= 0)
        reader->number++;
    return reader->line && reader->number == scope->line && strlen(reader->line) < 400
               ? reader->line
               : "";
}

struct label data_variable(const struct data *data, const struct data_object *object)
{
    struct source_reader reader = {0};
    const char *line = read_line(&reader, data->db, context_scope(data->db, object->context));
    struct label name = *line ? data_variable_on_line(line) : (struct label){""};
    close_source(&reader);
    return name;
}

struct allocation {
    const struct db_scope *scope;
    uint32_t object;
};

static int compare_allocations(const void *left, const void *right)
{
    const struct db_scope *a = ((const struct allocation *)left)->scope;
    const struct db_scope *b = ((const struct allocation *)right)->scope;
    return COMPARE(a->file, b->file) ?: COMPARE(a->line, b->line);
}

bool *data_find_variable(const struct data *data, const char *name)
{
    size_t count = data->objects.count;
    struct allocation *sites = alloc_zeroed(count, sizeof *sites);
    for (uint32_t i = 0; i < count; i++)
        sites[i] = (struct allocation){context_scope(data->db, data->objects.at[i].context), i};
    qsort(sites, count, sizeof *sites, compare_allocations);
    bool *found = alloc_zeroed(count, sizeof *found), matches = false;
    struct source_reader reader = {0};
    for (size_t i = 0; i < count; i++) {
        if (!i || compare_allocations(&sites[i - 1], &sites[i]) != 0) {
            const char *line = read_line(&reader, data->db, sites[i].scope);
            bool may_match =
                strcasestr(line, name) || (*line && strstr(name, "...")); /* as it was shown */
            matches = may_match && !strcasecmp(data_variable_on_line(line).text, name);
        }
        found[sites[i].object] = matches;
    }
    close_source(&reader);
    free(sites);
    return found;
}

/* The address and module of unnamed code are in its place. */
static const char *short_name(const char *name)
{
    return strncmp(name, UNKNOWN_PROCEDURE, strlen(UNKNOWN_PROCEDURE)) ? name : UNKNOWN_PROCEDURE;
}

struct label data_object_label(const struct data *data, const struct data_object *object, int width)
{
    if (!object)
        return label_format("<unattributed>");
    struct label variable = data_variable(data, object);
    struct label before = *variable.text ? label_format("%s in ", variable.text) : variable;
    bool shows_kind = !strcmp(object->kind, "static") || !strcmp(object->kind, "mapping");
    struct label after = shows_kind && strcmp(object->name, "<other static data>") != 0
                             ? label_format(" (%s)", object->kind)
                             : (struct label){""};
    int rest = width - label_width(before.text) - label_width(after.text);
    return label_format("%s%s%s", before.text,
                        label_name(short_name(object->name), rest > 8 ? rest : 8).text, after.text);
}

struct label data_code_label(const struct data *data, uint32_t context, int width)
{
    const char *before = context_scope(data->db, context)->kind == CONTEXT_LOOP ? "loop in " : "";
    const struct db_scope *function = context_scope(data->db, data->profile->frame[context]);
    return label_format(
        "%s%s", before,
        label_name(short_name(database_text(data->db, function->name)), width - label_width(before))
            .text);
}

static bool is_library_code(const struct database *db, const struct db_scope *scope)
{
    const char *module = path_base(database_text(db, scope->module));
    return !strncmp(module, "libc.so", 7) || !strncmp(module, "libstdc++", 9) ||
           !strncmp(module, "libgfortran", 11) ||
           !strncmp(database_text(db, scope->file), "/usr/include/", 13);
}

uint32_t data_program_frame(const struct data *data, uint32_t context)
{
    uint32_t first = data->profile->frame[context], frame = first;
    while (frame != DATABASE_NONE && is_library_code(data->db, context_scope(data->db, frame)))
        frame = profile_caller(data->profile, frame);
    return frame != DATABASE_NONE && context_scope(data->db, frame)->module ? frame : first;
}

uint32_t data_program_code(const struct data *data, uint32_t context)
{
    uint32_t frame = data_program_frame(data, context);
    return frame < context && context_is_frame(data->db, context) ? frame : context;
}
