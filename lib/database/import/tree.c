/* SPDX-License-Identifier: BSD-3-Clause */
/* tree.c - turns the elements of experiment.xml's tree into nodes, and collects their values. */
#include <math.h>

#include "lib/base/files.h"
#include "lib/base/text.h"
#include "lib/database/import/parser.h"
#include "lib/measurement/format.h"

#define UNKNOWN_PROCEDURE "<unknown procedure>"

static uint32_t find_node(struct experiment *experiment, struct node node, struct db_scope scope)
{
    node.scope = intern(&experiment->scopes, scope);
    return intern(&experiment->nodes, node);
}

static uint32_t function_of(const struct experiment *experiment, uint32_t node)
{
    uint32_t function = scope_of_node(experiment, node)->function;
    return function == DATABASE_NONE ? experiment->nodes.at[node].scope : function;
}

uint32_t experiment_placeholder(struct experiment *experiment, uint32_t parent, const char *name)
{
    struct db_scope scope = {.name = draft_text(experiment->draft, name),
                             .function = DATABASE_NONE};
    return find_node(experiment, (struct node){.parent = parent}, scope);
}

uint32_t experiment_line_in(struct experiment *experiment, uint32_t node)
{
    const struct db_scope *outer = scope_of_node(experiment, node);
    struct db_scope scope = {
        .kind = CONTEXT_LINE, .module = outer->module, .function = function_of(experiment, node)};
    return outer->kind == CONTEXT_LINE
               ? node
               : find_node(experiment, (struct node){.parent = node}, scope);
}

void parse_tree_begin(struct parser *parser)
{
    parser->has_tree = true;
    parser->tree_depth = parser->depth;
    experiment_placeholder(parser->experiment, DATABASE_NONE, "");
    vec_push(&parser->experiment->rows, (struct row){1, TOP_NODE});
    vec_push(&parser->levels, (struct level){.node = TOP_NODE, .has_own_node = true});
}

/* What an attribute refers to; `otherwise` if it is absent. */
static uint32_t look_up(struct parser *parser, const char *name, const struct index *table,
                        uint32_t otherwise)
{
    uint32_t id = parser_number(parser, name, DATABASE_NONE);
    uint32_t found = id == DATABASE_NONE ? otherwise : id_map_find(table, id);
    if (found != DATABASE_NONE)
        return found;
    sax_refuse(&parser->sax, "damaged: its attribute '%s' names nothing in the tables", name);
    return otherwise;
}

/* Without the " [libx.so]" of a function that has no source, and any symbol version. */
static uint32_t bare_name(struct draft *draft, struct procedure *procedure, uint32_t module)
{
    if (procedure->bare_in_module == module)
        return procedure->bare_name;
    char *name = alloc_text(strtab_get(&draft->strings, procedure->name));
    const char *base = path_base(strtab_get(&draft->strings, module));
    if (strncmp(name, UNKNOWN_PROCEDURE, strlen(UNKNOWN_PROCEDURE)) != 0) {
        char *labels[] = {alloc_format(" [%s]", base), alloc_format(" %s", base)};
        if (!text_cut_suffix(name, labels[0]) && *base == '[')
            text_cut_suffix(name, labels[1]);
        free(labels[0]);
        free(labels[1]);
        char *version = strstr(name, "@@");
        if (version)
            *version = '\0';
    }
    procedure->bare_in_module = module;
    procedure->bare_name = draft_text(draft, *name ? name : UNKNOWN_PROCEDURE);
    free(name);
    return procedure->bare_name;
}

static uint32_t our_module(struct draft *draft, uint32_t module)
{
    if (!module)
        return draft_text(draft, "<unknown load module>");
    return strcmp(strtab_get(&draft->strings, module), "[vmlinux]")
               ? module
               : draft_text(draft, KERNEL_MODULE_PATH);
}

static void enter_frame(struct parser *parser, struct level *level, enum context_kind kind)
{
    struct experiment *experiment = parser->experiment;
    struct node node = {level->node, 0, level->call_line ? level->file : 0, level->call_line};
    uint32_t line = parser_number(parser, "l", 0);
    uint32_t place = look_up(parser, "n", &parser->procedure_ids, DATABASE_NONE);
    level->module = look_up(parser, "lm", &parser->modules, level->module);
    level->file = look_up(parser, "f", &parser->files, 0);
    if (parser->sax.failed)
        return;
    struct procedure *procedure = &parser->procedures.at[place];
    if (kind == CONTEXT_INLINE &&
        (!procedure->name ||
         !strcmp(strtab_get(&experiment->draft->strings, procedure->name), "<inline>"))) {
        level->call_line = procedure->name ? 0 : line; /* it only says where its children are */
        return;
    }
    struct db_scope scope = {.kind = kind, .function = DATABASE_NONE};
    scope.name = bare_name(experiment->draft, procedure, level->module);
    if (!procedure->is_placeholder) {
        scope.entry_addr = kind == CONTEXT_FUNCTION ? procedure->entry_addr : 0;
        scope.module = our_module(experiment->draft, level->module);
        scope.file = level->file;
        scope.line = level->file ? line : 0;
    }
    if (node.parent == TOP_NODE && scope.module)
        node.parent = experiment_placeholder(experiment, TOP_NODE, "<program root>");
    if (!node.call_file)
        node.call_line = 0;
    level->node = find_node(experiment, node, scope);
    level->has_own_node = true;
    level->function = experiment->nodes.at[level->node].scope;
    level->file = scope.file;
    level->call_line = 0;
}

/* A loop or a statement. */
static void enter_code(struct parser *parser, struct level *level, enum context_kind kind)
{
    struct experiment *experiment = parser->experiment;
    struct db_scope scope = {.kind = kind,
                             .module = experiment->scopes.at[level->function].module,
                             .function = level->function};
    if (kind == CONTEXT_LOOP) {
        level->file = look_up(parser, "f", &parser->files, level->file);
        scope.entry_addr = strtoull(sax_text(&parser->sax, "v"), NULL, 16);
    }
    scope.line = level->file ? parser_number(parser, "l", 0) : 0;
    scope.file = scope.line ? level->file : 0;
    level->node = find_node(experiment, (struct node){.parent = level->node}, scope);
    level->has_own_node = true;
    level->call_line = 0;
}

static void parse_value(struct parser *parser, const struct level *level)
{
    uint32_t place = look_up(parser, "n", &parser->column_ids, DATABASE_NONE);
    if (place >= COLUMN_UNUSED)
        return;
    struct column *column = &parser->experiment->columns.at[place];
    if (!level->has_own_node && !column->is_self)
        return;
    char *text = sax_text(&parser->sax, "v"), *end;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value) || value < 0)
        sax_refuse(&parser->sax, "damaged: '%.40s' is no cost", text);
    else
        vec_push(&column->values, (struct node_value){level->node, value});
}

static void note_ids(struct parser *parser, const struct level *level)
{
    struct experiment *experiment = parser->experiment;
    if (experiment->file_columns.count && level->has_own_node)
        vec_push(&experiment->rows, (struct row){parser_number(parser, "i", 0), level->node});
    uint32_t id = experiment->trace_header_bytes ? parser_number(parser, "it", 0) : 0;
    if (id && id_map_find(&experiment->traced_nodes, id) == DATABASE_NONE)
        id_map_add(&experiment->traced_nodes, id, level->node);
}

static bool is(const char *element, const char *name)
{
    return element[0] == name[0] && element[1] == name[1] && (!name[1] || !element[2]);
}

void parse_tree_element(struct parser *parser, const char *element)
{
    size_t depth = parser->depth - parser->tree_depth;
    if (depth > parser->levels.count)
        return sax_refuse(&parser->sax, "damaged: <%.40s> lies within a value", element);
    parser->levels.count = depth;
    struct level level = parser->levels.at[depth - 1];
    if (is(element, "M"))
        return parse_value(parser, &level);

    bool is_frame = is(element, "PF");
    if ((level.node == TOP_NODE && !is_frame) ||
        scope_of_node(parser->experiment, level.node)->kind == CONTEXT_LINE)
        return sax_refuse(&parser->sax, "damaged: <%.40s> is out of place", element);
    level.has_own_node = false;
    if (is_frame || is(element, "Pr"))
        enter_frame(parser, &level, is_frame ? CONTEXT_FUNCTION : CONTEXT_INLINE);
    else if (is(element, "S") || is(element, "L"))
        enter_code(parser, &level, *element == 'S' ? CONTEXT_LINE : CONTEXT_LOOP);
    else if (is(element, "C"))
        level.call_line = parser_number(parser, "l", 0);
    else
        return sax_refuse(&parser->sax, "damaged: <%.40s> is no element of the tree", element);
    note_ids(parser, &level);
    vec_push(&parser->levels, level);
}
