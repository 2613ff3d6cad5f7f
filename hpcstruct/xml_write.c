/* SPDX-License-Identifier: BSD-3-Clause */
/* xml_write.c - writes a structure file. */
#include "hpcstruct/structure.h"

#include <string.h>

#include "hpcstruct/graph.h"
#include "hpcstruct/xml_format.h"
#include "lib/base/files.h"
#include "lib/base/text.h"

static const char prologue[] =
    "<?xml version=\"1.0\"?>\n"
    "<!DOCTYPE " XML_ROOT " [\n"
    "<!ELEMENT " XML_ROOT " (LM)*>\n"
    "<!ATTLIST " XML_ROOT " i CDATA #REQUIRED version CDATA #REQUIRED n CDATA #IMPLIED>\n"
    "<!ELEMENT LM (F)*>\n"
    "<!ATTLIST LM i CDATA #REQUIRED n CDATA #REQUIRED v CDATA #IMPLIED>\n"
    "<!ELEMENT F (P)*>\n"
    "<!ATTLIST F i CDATA #REQUIRED n CDATA #REQUIRED>\n"
    "<!ELEMENT P (S|L|A)*>\n"
    "<!ATTLIST P i CDATA #REQUIRED n CDATA #REQUIRED ln CDATA #IMPLIED l CDATA #IMPLIED\n"
    "            v CDATA #IMPLIED>\n"
    "<!ELEMENT L (S|L|A)*>\n"
    "<!ATTLIST L i CDATA #REQUIRED l CDATA #IMPLIED f CDATA #IMPLIED v CDATA #IMPLIED>\n"
    "<!ELEMENT A (S|L|A)*>\n"
    "<!ATTLIST A i CDATA #REQUIRED l CDATA #IMPLIED f CDATA #IMPLIED n CDATA #IMPLIED\n"
    "            v CDATA #IMPLIED>\n"
    "<!ELEMENT S EMPTY>\n"
    "<!ATTLIST S i CDATA #REQUIRED l CDATA #IMPLIED v CDATA #IMPLIED>\n"
    "]>\n";

struct writer {
    FILE *out;
    const struct structure *structure;
    char *module_tag; /* "[base name]" */
    bool is_library, indent;
    uint64_t next_id;
    unsigned depth;
    struct adjacency children, statements; /* of each scope */
};

static void put(struct writer *writer, const char *text)
{
    fputs_unlocked(text, writer->out);
}

/* Most of a file is numbers, and printf would take longer than the analysis. */
static inline void put_number(struct writer *writer, uint64_t number, unsigned base)
{
    char digits[20];
    size_t count = 0;
    do
        digits[count++] = "0123456789abcdef"[number % base];
    while (number /= base);
    while (count)
        putc_unlocked(digits[--count], writer->out);
}

static void put_range(struct writer *writer, uint64_t start_addr, uint64_t end_addr)
{
    put(writer, "[0x");
    put_number(writer, start_addr, 16);
    put(writer, "-0x");
    put_number(writer, end_addr, 16);
    put(writer, ")");
}

static void put_margin(struct writer *writer)
{
    if (writer->indent)
        fprintf(writer->out, "%*s", 2 * writer->depth, "");
}

/* Each attribute is left open, for what follows to close. */
static void open_element(struct writer *writer, const char *opening)
{
    put_margin(writer);
    put(writer, opening);
    put(writer, " i=\"");
    put_number(writer, writer->next_id++, 10);
    writer->depth++;
}

static void close_element(struct writer *writer, const char *closing)
{
    writer->depth--;
    put_margin(writer);
    put(writer, closing);
}

static void put_attribute(struct writer *writer, const char *name, const char *text)
{
    put(writer, "\" ");
    put(writer, name);
    put(writer, "=\"");
    text_write_xml(writer->out, text);
}

static void put_line(struct writer *writer, uint32_t line)
{
    put(writer, "\" l=\"");
    put_number(writer, line, 10);
}

static void put_entry(struct writer *writer, uint64_t addr)
{
    put(writer, "\" v=\"{");
    put_range(writer, addr, addr + 1);
    put(writer, "}\">\n");
}

static const char *text_of(const struct writer *writer, uint32_t offset)
{
    return strtab_get(&writer->structure->strings, offset);
}

static const char *file_of(const struct writer *writer, uint32_t file)
{
    return file ? text_of(writer, file) : writer->module_tag;
}

static void open_alien(struct writer *writer, uint32_t file, uint32_t line, const char *name)
{
    open_element(writer, "<A");
    put_line(writer, line);
    put_attribute(writer, "f", file_of(writer, file));
    put_attribute(writer, "n", name);
    put(writer, "\" v=\"{}\">\n");
}

/* The scope's own file comes first. */
static int compare_statements(const void *a, const void *b, void *structure_pointer)
{
    const struct structure *structure = structure_pointer;
    const struct statement *x = &structure->statements.at[*(const uint32_t *)a];
    const struct statement *y = &structure->statements.at[*(const uint32_t *)b];
    uint32_t own_file = structure->scopes.at[x->scope].file;
    if (x->file != y->file)
        return COMPARE(x->file - own_file, y->file - own_file);
    return x->line != y->line ? COMPARE(x->line, y->line) : COMPARE(x->start_addr, y->start_addr);
}

/* Writes the first, with the others of its line, and returns how many that was. */
static size_t write_line(struct writer *writer, const uint32_t *ids, size_t count)
{
    const struct statement *all = writer->structure->statements.at, *first = &all[ids[0]];
    open_element(writer, "<S");
    put_line(writer, first->line);
    size_t i = 0;
    for (; i < count && all[ids[i]].file == first->file && all[ids[i]].line == first->line; i++) {
        put(writer, i ? " " : "\" v=\"{");
        put_range(writer, all[ids[i]].start_addr, all[ids[i]].end_addr);
    }
    put(writer, "}\"/>\n");
    writer->depth--;
    return i;
}

static void write_statements(struct writer *writer, uint32_t scope)
{
    if (adjacency_is_empty(&writer->statements, scope))
        return;
    const struct statement *all = writer->structure->statements.at;
    uint32_t *ids = writer->statements.nodes.at + writer->statements.first.at[scope];
    size_t count = writer->statements.first.at[scope + 1] - writer->statements.first.at[scope];
    qsort_r(ids, count, sizeof *ids, compare_statements, (void *)writer->structure);
    for (size_t i = 0; i < count;) {
        uint32_t file = all[ids[i]].file;
        bool foreign = file != writer->structure->scopes.at[scope].file;
        if (foreign)
            open_alien(writer, file, all[ids[i]].line, XML_OTHER_FILE);
        while (i < count && all[ids[i]].file == file)
            i += write_line(writer, ids + i, count - i);
        if (foreign)
            close_element(writer, "</A>\n");
    }
}

static void write_contents(struct writer *writer, uint32_t scope);

static void write_loop(struct writer *writer, uint32_t index)
{
    const struct scope *loop = &writer->structure->scopes.at[index];
    open_element(writer, "<L");
    put_line(writer, loop->line);
    put_attribute(writer, "f", file_of(writer, loop->file));
    put_entry(writer, loop->entry_addr);
    write_contents(writer, index);
    close_element(writer, "</L>\n");
}

static void write_inlined(struct writer *writer, uint32_t index)
{
    const struct scope *call = &writer->structure->scopes.at[index];
    open_alien(writer, call->call_file, call->call_line, "");
    open_alien(writer, call->file, call->line,
               call->name ? text_of(writer, call->name) : XML_UNKNOWN_CALLEE);
    write_contents(writer, index);
    close_element(writer, "</A>\n");
    close_element(writer, "</A>\n");
}

static void write_contents(struct writer *writer, uint32_t scope)
{
    const struct adjacency *children = &writer->children;
    const struct scope *scopes = writer->structure->scopes.at;
    write_statements(writer, scope);
    for (uint32_t i = children->first.at[scope]; i < children->first.at[scope + 1]; i++)
        if (scopes[children->nodes.at[i]].kind == SCOPE_LOOP)
            write_loop(writer, children->nodes.at[i]);
    for (uint32_t i = children->first.at[scope]; i < children->first.at[scope + 1]; i++)
        if (scopes[children->nodes.at[i]].kind == SCOPE_INLINE)
            write_inlined(writer, children->nodes.at[i]);
}

static void write_function(struct writer *writer, uint32_t index)
{
    const struct scope *function = &writer->structure->scopes.at[index];
    bool tagged = writer->is_library || !function->name;
    open_element(writer, "<P");
    put_attribute(writer, "n",
                  function->name ? text_of(writer, function->name) : XML_UNKNOWN_PROCEDURE);
    if (!function->name) {
        put(writer, " 0x");
        put_number(writer, function->entry_addr, 16);
    }
    if (tagged) {
        put(writer, " ");
        text_write_xml(writer->out, writer->module_tag);
    }
    if (function->link_name && (tagged || function->link_name != function->name))
        put_attribute(writer, "ln", text_of(writer, function->link_name));
    put_line(writer, function->line);
    put_entry(writer, function->entry_addr);
    write_contents(writer, index);
    close_element(writer, "</P>\n");
}

static int compare_functions(const void *a, const void *b, void *writer_pointer)
{
    const struct writer *writer = writer_pointer;
    const struct scope *x = &writer->structure->scopes.at[*(const uint32_t *)a];
    const struct scope *y = &writer->structure->scopes.at[*(const uint32_t *)b];
    if (x->file != y->file)
        return strcmp(file_of(writer, x->file), file_of(writer, y->file));
    return COMPARE(x->entry_addr, y->entry_addr);
}

/* The functions are the children of one node more than there are scopes. */
static void write_files(struct writer *writer)
{
    const struct scope *scopes = writer->structure->scopes.at;
    size_t root = writer->structure->scopes.count;
    if (!root)
        return;
    uint32_t *functions = writer->children.nodes.at + writer->children.first.at[root];
    size_t count = root - writer->children.first.at[root];
    qsort_r(functions, count, sizeof *functions, compare_functions, writer);
    for (size_t i = 0; i < count;) {
        uint32_t file = scopes[functions[i]].file;
        open_element(writer, "<F");
        put_attribute(writer, "n", file_of(writer, file));
        put(writer, "\">\n");
        while (i < count && scopes[functions[i]].file == file)
            write_function(writer, functions[i++]);
        close_element(writer, "</F>\n");
    }
}

static void index_scopes(struct writer *writer)
{
    const struct structure *structure = writer->structure;
    uint32_t root = structure->scopes.count;
    struct edges edges = {0};
    for (uint32_t i = 0; i < root; i++) {
        uint32_t parent = structure->scopes.at[i].parent;
        vec_push(&edges.list, (struct edge){parent == SCOPE_NONE ? root : parent, i});
    }
    adjacency_build(&writer->children, &edges, root + 1, SUCCESSORS);
    edges.list.count = 0;
    for (uint32_t i = 0; i < structure->statements.count; i++)
        vec_push(&edges.list, (struct edge){structure->statements.at[i].scope, i});
    adjacency_build(&writer->statements, &edges, root, SUCCESSORS);
    vec_free(&edges.list);
}

void structure_write_xml(FILE *out, const struct structure *structure, const char *module_path,
                         bool indent)
{
    const char *base = path_base(module_path), *so = strstr(base, ".so");
    struct writer writer = {.out = out,
                            .structure = structure,
                            .module_tag = alloc_format("[%s]", base),
                            .is_library = so && (so[3] == '\0' || so[3] == '.'),
                            .indent = indent,
                            .next_id = 2};
    index_scopes(&writer);
    put(&writer, prologue);
    if (structure->build_id)
        fprintf(out, "<?" XML_INSTRUCTION " " XML_BUILD_ID "%s\"?>\n",
                text_of(&writer, structure->build_id));
    put(&writer, "<" XML_ROOT " i=\"0\" version=\"" XML_VERSION "\" n=\"\">\n");
    open_element(&writer, "<LM");
    put_attribute(&writer, "n", module_path);
    put(&writer, "\" v=\"{}\">\n");
    write_files(&writer);
    close_element(&writer, "</LM>\n");
    put(&writer, "</" XML_ROOT ">\n");
    adjacency_free(&writer.children);
    adjacency_free(&writer.statements);
    free(writer.module_tag);
}
