/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/export/firefox_tables.h"

#include "lib/base/files.h"

#define RESOURCE_LIBRARY 1

static void write_index(FILE *out, uint32_t index)
{
    if (index == DATABASE_NONE)
        fputs_unlocked("null", out);
    else
        stream_integer(out, index);
}

void firefox_write_string(struct firefox_tables *tables, uint32_t offset)
{
    stream_integer(tables->out, intern(&tables->strings, offset));
}

static enum category category_of(const struct database *db, const struct db_scope *function)
{
    return !function->module               ? CATEGORY_OTHER
           : scope_is_mpi(db, function)    ? CATEGORY_MPI
           : scope_is_kernel(db, function) ? CATEGORY_KERNEL
                                           : CATEGORY_PROGRAM;
}

static uint32_t inline_depth(const struct paths *paths, size_t frame)
{
    uint32_t depth = 0;
    while ((frame = paths->frames.at[frame].host) != DATABASE_NONE)
        depth++;
    return depth;
}

static void write_frames(const struct firefox_tables *tables)
{
    FILE *out = tables->out;
    const struct paths *paths = tables->paths;
    size_t count = paths->frames.count;
    BEGIN_TABLE(out, "frameTable", count);
    COLUMN(out, "func", count, stream_integer(out, paths->frames.at[i].function));
    COLUMN(out, "line", count, write_index(out, paths->frames.at[i].line ?: DATABASE_NONE));
    COLUMN(out, "inlineDepth", count, stream_integer(out, inline_depth(paths, i)));
    COLUMN(out, "category", count,
           stream_integer(out, category_of(tables->db, paths_frame_function(paths, i))));
    COLUMN(out, "subcategory", count, fputs_unlocked("0", out));
    COLUMN(out, "address", count, fputs_unlocked("-1", out));
    COLUMN(out, "innerWindowID", count, fputs_unlocked("0", out));
    COLUMN(out, "nativeSymbol", count, fputs_unlocked("null", out));
    COLUMN(out, "column", count, fputs_unlocked("null", out));
    fputs("},", out);
    BEGIN_TABLE(out, "stackTable", paths->stacks.count);
    COLUMN(out, "frame", paths->stacks.count, stream_integer(out, paths->stacks.at[i].frame));
    COLUMN(out, "prefix", paths->stacks.count, write_index(out, paths->stacks.at[i].caller));
    fputs("},", out);
}

static void write_source(struct firefox_tables *tables, const struct db_scope *function)
{
    write_index(tables->out,
                function->file ? intern(&tables->files, function->file) : DATABASE_NONE);
}

static void write_functions(struct firefox_tables *tables)
{
    FILE *out = tables->out;
    const struct paths *paths = tables->paths;
    size_t count = paths->functions.count;
    BEGIN_TABLE(out, "funcTable", count);
    COLUMN(out, "name", count, firefox_write_string(tables, paths_function(paths, i)->name));
    COLUMN(out, "resource", count,
           fprintf(out, "%d", paths_function(paths, i)->module ? (int)paths->module_of.at[i] : -1));
    COLUMN(out, "source", count, write_source(tables, paths_function(paths, i)));
    COLUMN(out, "lineNumber", count,
           write_index(out, paths_function(paths, i)->line ?: DATABASE_NONE));
    COLUMN(out, "columnNumber", count, fputs_unlocked("null", out));
    COLUMN(out, "isJS", count, fputs_unlocked("false", out));
    COLUMN(out, "relevantForJS", count, fputs_unlocked("false", out));
    fputs("},", out);
    count = tables->files.count;
    BEGIN_TABLE(out, "sources", count);
    COLUMN(out, "filename", count, firefox_write_string(tables, tables->files.at[i]));
    COLUMN(out, "id", count, fputs_unlocked("null", out));
    COLUMN(out, "startLine", count, fputs_unlocked("1", out));
    COLUMN(out, "startColumn", count, fputs_unlocked("1", out));
    COLUMN(out, "sourceMapURL", count, fputs_unlocked("null", out));
    fputs("},", out);
}

/* The end of a string is a string too. */
static uint32_t base_name(const struct database *db, uint32_t path)
{
    return (uint32_t)(path_base(database_text(db, path)) - database_text(db, 0));
}

static json_t *library_json(const struct database *db, uint32_t module)
{
    json_t *path = jsonify_text(database_text(db, module));
    json_t *name = jsonify_text(path_base(database_text(db, module)));
    return json_pack("{sO so sO so ss ss sn}", "name", name, "debugName", name, "path", path,
                     "debugPath", path, "arch", "", "breakpadId", "", "codeId");
}

void firefox_write_tables(struct firefox_tables *tables)
{
    FILE *out = tables->out;
    const struct database *db = tables->db;
    const uint32_t *modules = tables->paths->modules.at;
    size_t count = tables->paths->modules.count;
    COLUMN(out, "libs", count, stream_value(out, library_json(db, modules[i])));
    fputs(",\n\"shared\":{", out);
    write_frames(tables);
    write_functions(tables);
    BEGIN_TABLE(out, "resourceTable", count);
    COLUMN(out, "lib", count, stream_integer(out, i));
    COLUMN(out, "name", count, firefox_write_string(tables, base_name(db, modules[i])));
    COLUMN(out, "host", count, fputs_unlocked("null", out));
    COLUMN(out, "type", count, stream_integer(out, RESOURCE_LIBRARY));
    fputs("},\"nativeSymbols\":{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],"
          "\"functionSize\":[]}",
          out);
    COLUMN(out, "stringArray", tables->strings.count,
           stream_value(out, jsonify_text(database_text(db, tables->strings.at[i]))));
    fputc('}', out);
}

json_t *firefox_categories(void)
{
    static const char *const categories[][2] = {
        [CATEGORY_OTHER] = {"Other", "grey"},        [CATEGORY_PROGRAM] = {"Program", "blue"},
        [CATEGORY_MPI] = {"MPI", "purple"},          [CATEGORY_KERNEL] = {"Kernel", "orange"},
        [CATEGORY_INTERVAL] = {"Interval", "green"},
    };
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(categories); i++)
        json_array_append_new(list, json_pack("{ss ss s[s]}", "name", categories[i][0], "color",
                                              categories[i][1], "subcategories", "Other"));
    return list;
}

void firefox_tables_free(struct firefox_tables *tables)
{
    intern_free(&tables->strings);
    intern_free(&tables->files);
}
