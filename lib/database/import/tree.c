/* SPDX-License-Identifier: BSD-3-Clause */
/* tree.c - turns the elements of experiment.xml's tree into nodes, and collects their values. */
#include <math.h>

#include "lib/base/files.h"
#include "lib/base/text.h"
#include "lib/database/import/parser.h"
#include "lib/database/number.h"
#include "lib/measurement/format.h"

#define LISTED_CHILDREN 8

static bool is_same_node(const struct node *a, const struct node *b)
{
    return a->scope == b->scope && a->call_line == b->call_line && a->call_file == b->call_file &&
           a->parent == b->parent;
}

/* Siblings were mostly just added, and are still in the cache, where an index of all nodes is not.
 */
static uint32_t find_node(struct experiment *experiment, struct node node)
{
    struct node *nodes = experiment->nodes.at;
    uint32_t *link = &nodes[node.parent].first_child, added = (uint32_t)experiment->nodes.count;
    size_t listed = 0;
    for (; *link != TOP_NODE; link = &nodes[*link].next_sibling, listed++)
        if (is_same_node(&nodes[*link], &node))
            return *link;
    if (listed < LISTED_CHILDREN) {
        *link = added;
    } else {
        uint64_t hash = hash_bytes(0, &node, sizeof node);
        struct index_probe probe = index_probe(&experiment->unlisted_nodes, hash);
        for (uint32_t id; index_next(&experiment->unlisted_nodes, &probe, &id);)
            if (is_same_node(&nodes[id], &node))
                return id;
        index_add(&experiment->unlisted_nodes, hash, added);
    }
    vec_push(&experiment->nodes, node);
    return added;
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
    return find_node(experiment,
                     (struct node){parent, .scope = intern(&experiment->scopes, scope)});
}

uint32_t experiment_line_in(struct experiment *experiment, uint32_t node)
{
    const struct db_scope *outer = scope_of_node(experiment, node);
    struct db_scope scope = {
        .kind = CONTEXT_LINE, .module = outer->module, .function = function_of(experiment, node)};
    if (outer->kind == CONTEXT_LINE)
        return node;
    return find_node(experiment, (struct node){node, .scope = intern(&experiment->scopes, scope)});
}

static uint32_t find_scope(struct parser *parser, const struct element *element,
                           struct db_scope scope)
{
    struct known_scope *known = known_scope_of(parser, element);
    const struct db_scope *last = &known->scope;
    if (!known->id || last->entry_addr != scope.entry_addr || last->kind != scope.kind ||
        last->name != scope.name || last->module != scope.module || last->file != scope.file ||
        last->line != scope.line || last->function != scope.function)
        *known = (struct known_scope){scope, intern(&parser->experiment->scopes, scope)};
    return known->id;
}

void tree_begin(struct parser *parser)
{
    parser->has_tree = true;
    parser->known_scopes = alloc_zeroed(KNOWN_SCOPES, sizeof *parser->known_scopes);
    parser->tree_depth = parser->depth;
    uint32_t scope =
        intern(&parser->experiment->scopes, (struct db_scope){.function = DATABASE_NONE});
    vec_push(&parser->experiment->nodes, (struct node){DATABASE_NONE, .scope = scope});
    vec_push(&parser->experiment->rows, (struct row){1, TOP_NODE});
    vec_push(&parser->levels, (struct level){.node = TOP_NODE, .has_own_node = true});
}

static void refuse(struct parser *parser, const struct element *element, const char *cause)
{
    if (!parser->has_fault)
        error_set(&parser->fault, "line %d: damaged (%s); copy it again", element->xml_line, cause);
    parser->has_fault = true;
}

/* What an id refers to; `otherwise` if it is absent. */
static uint32_t look_up(struct parser *parser, const struct element *element, uint32_t id,
                        const struct index *table, uint32_t otherwise)
{
    uint32_t found = id == DATABASE_NONE ? otherwise : id_map_find(table, id);
    if (found != DATABASE_NONE)
        return found;
    refuse(parser, element, "an id is not in the tables");
    return otherwise;
}

/* Without the " [libx.so]" of a function that has no source, and any symbol version. */
static uint32_t bare_name(struct draft *draft, struct procedure *procedure, uint32_t module)
{
    if (procedure->bare_in_module == module)
        return procedure->bare_name;
    char *name = alloc_text(strtab_get(&draft->strings, procedure->name));
    const char *base = path_base(strtab_get(&draft->strings, module));
    if (!text_starts_with(name, DATABASE_UNKNOWN_PROCEDURE)) {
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
    procedure->bare_name = draft_text(draft, *name ? name : DATABASE_UNKNOWN_PROCEDURE);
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

static void enter_frame(struct parser *parser, const struct element *element, struct level *level)
{
    enum context_kind kind = element->tag == TAG_FRAME ? CONTEXT_FUNCTION : CONTEXT_INLINE;
    struct experiment *experiment = parser->experiment;
    struct node node = {level->node, .call_file = level->call_line ? level->file : 0,
                        .call_line = level->call_line};
    uint32_t place = look_up(parser, element, element->name, &parser->procedure_ids, DATABASE_NONE);
    level->module = look_up(parser, element, element->module, &parser->modules, level->module);
    level->file = look_up(parser, element, element->file, &parser->files, 0);
    if (parser->has_fault)
        return;
    struct procedure *procedure = &parser->procedures.at[place];
    if (kind == CONTEXT_INLINE &&
        (!procedure->name ||
         !strcmp(strtab_get(&experiment->draft->strings, procedure->name), "<inline>"))) {
        level->call_line =
            procedure->name ? 0 : element->line; /* it only says where its children are */
        return;
    }
    struct db_scope scope = {.kind = kind, .function = DATABASE_NONE};
    scope.name = bare_name(experiment->draft, procedure, level->module);
    if (!procedure->is_placeholder) {
        scope.entry_addr = kind == CONTEXT_FUNCTION ? procedure->entry_addr : 0;
        scope.module = our_module(experiment->draft, level->module);
        scope.file = level->file;
        scope.line = level->file ? element->line : 0;
    }
    if (node.parent == TOP_NODE && scope.module)
        node.parent = level->added_root =
            experiment_placeholder(experiment, TOP_NODE, "<program root>");
    if (!node.call_file)
        node.call_line = 0;
    node.scope = level->function = find_scope(parser, element, scope);
    level->node = find_node(experiment, node);
    level->has_own_node = true;
    level->scope_module = scope.module;
    level->file = scope.file;
    level->call_line = 0;
}

/* A loop or a statement. */
static void enter_code(struct parser *parser, const struct element *element, struct level *level)
{
    enum context_kind kind = level->is_line ? CONTEXT_LINE : CONTEXT_LOOP;
    struct experiment *experiment = parser->experiment;
    struct db_scope scope = {
        .kind = kind, .module = level->scope_module, .function = level->function};
    if (kind == CONTEXT_LOOP) {
        level->file = look_up(parser, element, element->file, &parser->files, level->file);
        scope.entry_addr = strtoull(element->value, NULL, 16);
    }
    scope.line = level->file ? element->line : 0;
    scope.file = scope.line ? level->file : 0;
    level->node = find_node(
        experiment, (struct node){level->node, .scope = find_scope(parser, element, scope)});
    level->has_own_node = true;
    level->call_line = 0;
}

static void add_value(struct parser *parser, const struct element *element,
                      const struct level *level)
{
    uint32_t place = look_up(parser, element, element->name, &parser->column_ids, DATABASE_NONE);
    if (place >= COLUMN_UNUSED)
        return;
    struct column *column = &parser->experiment->columns.at[place];
    if (!level->has_own_node && !column->is_self)
        return;
    double value = number_read_double(element->value);
    if (!isfinite(value) || value < 0)
        return refuse(parser, element, "a cost is negative or no number");
    vec_push(&column->values, (struct node_value){level->node, value});
    if (level->added_root != TOP_NODE && !column->is_self)
        vec_push(&column->values, (struct node_value){level->added_root, value});
}

static void note_ids(struct experiment *experiment, const struct element *element,
                     const struct level *level)
{
    if (experiment->file_columns.count && level->has_own_node)
        vec_push(&experiment->rows, (struct row){element->id, level->node});
    if (experiment->file_columns.count && level->added_root != TOP_NODE)
        vec_push(&experiment->rows, (struct row){element->id, level->added_root});
    uint32_t id = experiment->trace_header_bytes ? element->trace_id : 0;
    if (id && id_map_find(&experiment->traced_nodes, id) == DATABASE_NONE)
        id_map_add(&experiment->traced_nodes, id, level->node);
}

void tree_add(struct parser *parser, const struct element *element)
{
    if (element->tag == TAG_UNKNOWN || element->depth > parser->levels.count)
        return refuse(parser, element, "an element is unknown, or lies within a value");
    parser->levels.count = element->depth;
    struct level level = parser->levels.at[element->depth - 1];
    if (element->tag == TAG_VALUE)
        return add_value(parser, element, &level);
    if (level.is_line || (level.node == TOP_NODE && element->tag != TAG_FRAME))
        return refuse(parser, element, "an element is out of place");
    level.has_own_node = false;
    level.added_root = TOP_NODE;
    level.is_line = element->tag == TAG_STATEMENT;
    if (element->tag == TAG_CALL)
        level.call_line = element->line;
    else if (element->tag == TAG_FRAME || element->tag == TAG_INLINED)
        enter_frame(parser, element, &level);
    else
        enter_code(parser, element, &level);
    note_ids(parser->experiment, element, &level);
    vec_push(&parser->levels, level);
}
