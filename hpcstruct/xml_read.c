/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/xml_read.h"

#include "hpcstruct/span.h"
#include "hpcstruct/xml_format.h"
#include "lib/base/files.h"
#include "lib/base/text.h"
#include "lib/xml/sax.h"

enum {
    MAX_DEPTH = 4096
};

/* What an element hands down to those within it. */
struct context {
    uint32_t scope, file;
    uint32_t call_file, call_line;
};

struct reader {
    struct sax sax;
    struct structure *out;
    char *module_path, *module_tag;
    VEC(struct context) stack;
};

static void refuse(struct reader *reader, const char *cause)
{
    sax_refuse(&reader->sax, "%s", cause);
}

static char *attribute(struct reader *reader, const char *name)
{
    return sax_text(&reader->sax, name);
}

static uint32_t line_attribute(struct reader *reader)
{
    return strtoul(attribute(reader, "l"), NULL, 10);
}

static uint32_t file_attribute(struct reader *reader, const char *name)
{
    const char *path = attribute(reader, name);
    bool unknown = path[0] == '[' && path[strlen(path) - 1] == ']';
    return unknown ? 0 : strtab_add(&reader->out->strings, path);
}

/* Steps past the next "[0x10-0x20)". */
static bool next_range(struct reader *reader, char **text, struct span *out)
{
    char *at = strchr(*text, '[');
    if (!at)
        return false;
    out->start = strtoull(at + 1, &at, 16);
    out->end = *at == '-' ? strtoull(at + 1, &at, 16) : 0;
    *text = at;
    if (*at == ')' && out->start <= out->end)
        return true;
    refuse(reader, "an address range is malformed");
    return false;
}

static uint64_t entry_attribute(struct reader *reader)
{
    struct span range;
    char *text = attribute(reader, "v");
    return next_range(reader, &text, &range) ? range.start : 0;
}

/* Without the module's name after it. */
static uint32_t name_attribute(struct reader *reader)
{
    char *name = attribute(reader, "n");
    text_cut_suffix(name, reader->module_tag);
    bool unknown =
        text_starts_with(name, XML_UNKNOWN_PROCEDURE) || strcmp(name, XML_UNKNOWN_CALLEE) == 0;
    return unknown ? 0 : strtab_add(&reader->out->strings, name);
}

static void open_scope(struct reader *reader, struct context *context, struct scope scope)
{
    scope.parent = context->scope;
    scope.file = context->file;
    scope.line = line_attribute(reader);
    vec_push(&reader->out->scopes, scope);
    *context = (struct context){.scope = reader->out->scopes.count - 1, .file = scope.file};
}

static void read_function(struct reader *reader, struct context *context)
{
    struct scope scope = {.kind = SCOPE_FUNCTION, .name = name_attribute(reader)};
    scope.entry_addr = entry_attribute(reader);
    scope.link_name = strtab_add(&reader->out->strings, attribute(reader, "ln"));
    if (!scope.link_name)
        scope.link_name = scope.name;
    context->scope = SCOPE_NONE;
    open_scope(reader, context, scope);
}

static void read_alien(struct reader *reader, struct context *context)
{
    context->file = file_attribute(reader, "f");
    const char *name = attribute(reader, "n");
    if (!*name) {
        context->call_file = context->file;
        context->call_line = line_attribute(reader);
    } else if (strcmp(name, XML_OTHER_FILE) != 0) {
        open_scope(reader, context,
                   (struct scope){.kind = SCOPE_INLINE,
                                  .name = name_attribute(reader),
                                  .call_file = context->call_file,
                                  .call_line = context->call_line});
    }
}

static void read_statement(struct reader *reader, const struct context *context)
{
    uint32_t line = line_attribute(reader);
    struct span range;
    for (char *text = attribute(reader, "v"); next_range(reader, &text, &range);)
        vec_push(&reader->out->statements,
                 (struct statement){range.start, range.end, context->scope, context->file, line});
}

static void read_root(struct reader *reader, const char *element)
{
    if (strcmp(element, XML_ROOT) != 0)
        refuse(reader, "not a structure file; make one with hpcstruct");
    else if (strtol(attribute(reader, "version"), NULL, 10) > XML_NEWEST_MAJOR)
        refuse(reader, "its version is newer than 4; make it again with this hpcstruct");
}

static void read_module(struct reader *reader)
{
    if (reader->module_path) {
        refuse(reader, "it describes several binaries; make one file for each");
        return;
    }
    reader->module_path = alloc_text(attribute(reader, "n"));
    reader->module_tag = alloc_format(" [%s]", path_base(reader->module_path));
}

static void read_element(struct reader *reader, const char *element, struct context *context)
{
    int letter = element[1] ? 0 : element[0];
    if (strcmp(element, "LM") == 0) {
        read_module(reader);
    } else if (letter == 'F') {
        context->file = file_attribute(reader, "n");
    } else if (letter == 'P' && reader->module_path) {
        read_function(reader, context);
    } else if (context->scope == SCOPE_NONE || !letter || !strchr("LASC", letter)) {
        refuse(reader, "an element is unknown or out of place");
    } else if (letter == 'L') {
        if (*attribute(reader, "f"))
            context->file = file_attribute(reader, "f");
        open_scope(reader, context,
                   (struct scope){.kind = SCOPE_LOOP, .entry_addr = entry_attribute(reader)});
    } else if (letter == 'A') {
        read_alien(reader, context);
    } else {
        read_statement(reader, context);
    }
}

static void on_start(struct sax *sax, const char *name)
{
    struct reader *reader = (struct reader *)sax;
    size_t depth = reader->stack.count;
    struct context context =
        depth ? reader->stack.at[depth - 1] : (struct context){.scope = SCOPE_NONE};
    if (depth == MAX_DEPTH)
        refuse(reader, "elements are nested more than 4096 deep");
    else if (depth)
        read_element(reader, name, &context);
    else
        read_root(reader, name);
    vec_push(&reader->stack, context);
}

static void on_end(struct sax *sax)
{
    ((struct reader *)sax)->stack.count--;
}

static void on_instruction(struct sax *sax, const char *target, const char *content)
{
    struct reader *reader = (struct reader *)sax;
    const char *id = strstr(content, XML_BUILD_ID);
    if (!id || strcmp(target, XML_INSTRUCTION) != 0)
        return;
    id += strlen(XML_BUILD_ID);
    char *text = alloc_format("%.*s", (int)strspn(id, "0123456789abcdef"), id);
    reader->out->build_id = strtab_add(&reader->out->strings, text);
    free(text);
}

/* Where functions share code, the one that starts lower keeps it. */
static void order_statements(struct structure *structure)
{
    vec_sort(&structure->statements, compare_leading_addrs);
    size_t kept = 0;
    for (size_t i = 0; i < structure->statements.count; i++) {
        struct statement statement = structure->statements.at[i];
        if (kept && statement.start_addr < structure->statements.at[kept - 1].end_addr)
            statement.start_addr = structure->statements.at[kept - 1].end_addr;
        if (statement.start_addr < statement.end_addr)
            structure->statements.at[kept++] = statement;
    }
    structure->statements.count = kept;
}

int structure_parse_xml(struct structure *out, char **module_path, const void *data, size_t size,
                        struct error *err)
{
    *out = (struct structure){0};
    struct reader reader = {{on_start, on_end, .on_instruction = on_instruction}, .out = out};
    int rc = sax_parse(&reader.sax, data, size, err);
    if (rc == 0 && !reader.module_path)
        rc = error_set(err, "it describes no binary; make it again with hpcstruct");
    vec_free(&reader.stack);
    free(reader.module_tag);
    if (rc < 0) {
        free(reader.module_path);
        structure_free(out);
        return -1;
    }
    order_statements(out);
    *module_path = reader.module_path;
    return 0;
}

int structure_read_xml(struct structure *out, char **module_path, const char *path,
                       struct error *err)
{
    struct mapping file;
    if (mapping_open(&file, path, err) < 0)
        return -1;
    int rc = structure_parse_xml(out, module_path, file.data, file.size, err);
    mapping_close(&file);
    return rc < 0 ? error_prefix(err, "%s", path) : 0;
}
