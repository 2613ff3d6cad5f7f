/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/layout.h"

#include "lib/base/children.h"
#include "lib/database/preorder.h"

struct builder {
    struct layout *layout;
    struct children wrappers; /* by item: the nodes that several contexts share */
};

static bool is_procedure(enum element element)
{
    return element == ELEMENT_FRAME || element == ELEMENT_INLINED;
}

static uint32_t find_item(struct layout *layout, uint32_t parent, enum element element,
                          uint32_t scope, uint32_t file, uint32_t line)
{
    uint32_t within = is_procedure(element) ? DATABASE_NONE : layout->nodes.at[parent].item;
    return intern(&layout->items, (struct layout_item){element, within, scope, file, line});
}

static uint32_t add_node(struct layout *layout, uint32_t parent, uint32_t item)
{
    uint32_t node = (uint32_t)layout->nodes.count;
    uint32_t procedure =
        is_procedure(layout->items.at[item].element) ? node : layout->nodes.at[parent].procedure;
    vec_push(&layout->nodes, (struct layout_node){parent, item, procedure});
    return node;
}

static const struct layout_item *procedure_of(const struct layout *layout, uint32_t node)
{
    return layout_item_of(layout, layout->nodes.at[node].procedure);
}

static uint32_t find_wrapper(struct builder *builder, uint32_t parent, enum element element,
                             uint32_t file, uint32_t line)
{
    struct layout *layout = builder->layout;
    uint32_t function = procedure_of(layout, parent)->scope;
    uint32_t item = find_item(layout, parent, element, function, file, line);
    uint32_t node = children_find(&builder->wrappers, parent, item, (uint32_t)layout->nodes.count);
    return node < layout->nodes.count ? node : add_node(layout, parent, item);
}

/* Where a statement or call in `file` goes. hpcviewer gives it the procedure's file and Hatchet the
 * loop's, so it stays where it is only if both are right. */
static uint32_t parent_for_file(struct builder *builder, uint32_t parent, uint32_t file)
{
    const struct layout *layout = builder->layout;
    if (!file || (file == layout_item_of(layout, parent)->file &&
                  file == procedure_of(layout, parent)->file))
        return parent;
    return find_wrapper(builder, parent, ELEMENT_ELSEWHERE, file, 0);
}

static uint32_t file_or_enclosing(const struct layout *layout, uint32_t parent, uint32_t file)
{
    return file ? file : layout_item_of(layout, parent)->file;
}

static uint32_t add_context(struct builder *builder, const struct database *db,
                            const struct db_context *context, uint32_t parent)
{
    struct layout *layout = builder->layout;
    const struct db_scope *scope = &db->scopes.at[context->scope];
    enum element element = ELEMENT_FRAME;
    uint32_t file = scope->file;
    if (scope->kind == CONTEXT_LINE) {
        element = ELEMENT_STATEMENT;
        parent = parent_for_file(builder, parent, file);
    } else if (scope->kind == CONTEXT_LOOP) {
        element = ELEMENT_LOOP;
        file = file_or_enclosing(layout, parent, file);
    } else if (scope->kind == CONTEXT_INLINE) {
        element = ELEMENT_INLINED;
        uint32_t call_file = file_or_enclosing(layout, parent, context->call_file);
        parent = add_node(layout, parent,
                          find_item(layout, parent, ELEMENT_INLINED_CALL, context->scope, call_file,
                                    context->call_line));
    } else if (context->parent != DATABASE_NONE) {
        parent = parent_for_file(builder, parent, context->call_file);
        parent =
            find_wrapper(builder, parent, ELEMENT_CALL, context->call_file, context->call_line);
    }
    return add_node(layout, parent,
                    find_item(layout, parent, element, context->scope, file, scope->line));
}

/* Statements come before their siblings, as Hatchet gives them the last file that it saw. */
static struct preorder document_order(const struct layout *layout)
{
    size_t count = layout->nodes.count, filled = 0;
    uint32_t *parents = alloc_to_fill(count, sizeof *parents);
    uint32_t *sequence = alloc_to_fill(count, sizeof *sequence);
    for (uint32_t node = 0; node < count; node++) {
        parents[node] = layout->nodes.at[node].parent;
        if (layout_item_of(layout, node)->element == ELEMENT_STATEMENT)
            sequence[filled++] = node;
    }
    for (uint32_t node = 0; node < count; node++)
        if (layout_item_of(layout, node)->element != ELEMENT_STATEMENT)
            sequence[filled++] = node;
    struct preorder order = preorder_number(parents, sequence, count);
    free(parents);
    free(sequence);
    return order;
}

static void put_in_document_order(struct layout *layout, size_t context_count)
{
    struct preorder order = document_order(layout);
    struct layout_node *sorted = alloc_to_fill(layout->nodes.count, sizeof *sorted);
    sorted[0] = layout->nodes.at[0];
    for (size_t i = 1; i < layout->nodes.count; i++) {
        const struct layout_node *node = &layout->nodes.at[i];
        sorted[order.position[i]] = (struct layout_node){order.position[node->parent], node->item,
                                                         order.position[node->procedure]};
    }
    free(layout->nodes.at);
    layout->nodes.at = sorted;
    layout->nodes.capacity = layout->nodes.count;
    for (size_t i = 0; i < context_count; i++)
        layout->node_of_context[i] = order.position[layout->node_of_context[i]];
    preorder_free(&order);
}

void layout_build(struct layout *out, const struct database *db)
{
    *out = (struct layout){.node_of_context = alloc_zeroed(db->contexts.count, sizeof(uint32_t))};
    uint32_t root = intern(&out->items, (struct layout_item){.element = ELEMENT_ROOT});
    vec_push(&out->nodes, (struct layout_node){.parent = DATABASE_NONE, .item = root});

    struct builder builder = {.layout = out};
    for (size_t i = 0; i < db->contexts.count; i++) {
        const struct db_context *context = &db->contexts.at[i];
        uint32_t parent =
            context->parent == DATABASE_NONE ? 0 : out->node_of_context[context->parent];
        out->node_of_context[i] = add_context(&builder, db, context, parent);
    }
    children_free(&builder.wrappers);
    put_in_document_order(out, db->contexts.count);
}

void layout_free(struct layout *layout)
{
    intern_free(&layout->items);
    vec_free(&layout->nodes);
    free(layout->node_of_context);
}
