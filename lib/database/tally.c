/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/tally.h"

void tally_init(struct tally *out, const struct database *db, const struct layout *layout)
{
    *out = (struct tally){
        .layout = layout,
        .metric_count = db->metrics.count,
        .ticks_per_unit = alloc_zeroed(db->metrics.count, sizeof(double)),
        .ticks = alloc_zeroed(2 * layout->nodes.count * db->metrics.count, sizeof(double)),
        .is_touched = alloc_zeroed(layout->nodes.count, sizeof(bool)),
    };
    for (size_t i = 0; i < db->metrics.count; i++) {
        bool is_time = strcmp(database_text(db, db->metrics.at[i].unit), "seconds") == 0;
        out->ticks_per_unit[i] = is_time ? 1e9 : 1;
    }
}

void tally_free(struct tally *tally)
{
    free(tally->ticks_per_unit);
    free(tally->ticks);
    vec_free(&tally->touched);
    free(tally->is_touched);
}

static void touch_path(struct tally *tally, uint32_t node)
{
    size_t first = tally->touched.count;
    for (; node != DATABASE_NONE && !tally->is_touched[node];
         node = tally->layout->nodes.at[node].parent) {
        tally->is_touched[node] = true;
        vec_push(&tally->touched, node);
    }
    for (size_t end = tally->touched.count; first + 1 < end; first++) {
        uint32_t child = tally->touched.at[first];
        tally->touched.at[first] = tally->touched.at[--end];
        tally->touched.at[end] = child;
    }
}

void tally_add(struct tally *tally, const struct db_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t node = tally->layout->node_of_context[values[i].context];
        touch_path(tally, node);
        tally->ticks[tally_cell(tally, node, values[i].metric)] +=
            tally_to_ticks(tally, &values[i]);
    }
}

/* Adds the inclusive values of `from` to those of `to`. */
static void add_to(struct tally *tally, uint32_t from, uint32_t to, bool exclusive)
{
    const double *source = &tally->ticks[tally_cell(tally, from, 0)];
    double *target = &tally->ticks[tally_cell(tally, to, 0) + exclusive];
    for (size_t i = 0; i < tally->metric_count; i++)
        target[2 * i] += source[2 * i];
}

static void charge_statement(struct tally *tally, uint32_t statement, enum exclusive_rule rule)
{
    const struct layout *layout = tally->layout;
    uint32_t owner = layout->nodes.at[statement].parent;
    add_to(tally, statement, statement, true);
    add_to(tally, statement, owner, true);
    if (rule == EXCLUSIVE_AS_HATCHET)
        return;
    if (layout_item_of(layout, owner)->element == ELEMENT_ELSEWHERE) {
        owner = layout->nodes.at[owner].parent;
        add_to(tally, statement, owner, true);
    }
    if (layout->nodes.at[owner].procedure != owner)
        add_to(tally, statement, layout->nodes.at[owner].procedure, true);
}

void tally_sum(struct tally *tally, enum exclusive_rule rule)
{
    for (size_t i = tally->touched.count; i-- > 1;) { /* the first is the root */
        uint32_t node = tally->touched.at[i];
        if (layout_item_of(tally->layout, node)->element == ELEMENT_STATEMENT)
            charge_statement(tally, node, rule);
        add_to(tally, node, tally->layout->nodes.at[node].parent, false);
    }
}

void tally_clear(struct tally *tally)
{
    for (size_t i = 0; i < tally->touched.count; i++) {
        uint32_t node = tally->touched.at[i];
        tally->is_touched[node] = false;
        memset(&tally->ticks[tally_cell(tally, node, 0)], 0,
               2 * tally->metric_count * sizeof *tally->ticks);
    }
    tally->touched.count = 0;
}
