/* SPDX-License-Identifier: BSD-3-Clause */
/* costs.c - finds each thread's costs of lines. They follow from the inclusive values alone, which
 * mean the same in every release, and which still count the subtrees that hpcprof pruned. */
#include <math.h>

#include "lib/database/format.h"
#include "lib/database/import/import.h"
#include "lib/database/import/importer.h"

/* A smaller share of a value may come from rounding: to six digits in the XML, or in a sum. */
#define XML_ROUNDING 1e-5
#define SUM_ROUNDING 1e-9
/* The threads account for a metric if they come this close to its total. */
#define TOTAL_TOLERANCE 1e-4

static struct account *touch(struct balance *balance, uint32_t node)
{
    if (!balance->is_touched[node]) {
        vec_push(&balance->touched, node);
        balance->accounts[node] = (struct account){0};
        balance->is_touched[node] = true;
    }
    return &balance->accounts[node];
}

static void add_value(struct importer *importer, const struct column *column, uint32_t node,
                      double value)
{
    uint32_t parent = importer->experiment.nodes.at[node].parent;
    struct account *account = touch(&importer->balance, node);
    account->inclusive += value * column->scale;
    account->own += value * column->scale;
    if (!column->is_self && parent != DATABASE_NONE)
        touch(&importer->balance, parent)->own -= value * column->scale;
}

static void add_column(struct importer *importer, const struct column *column)
{
    for (size_t i = 0; i < column->values.count; i++)
        add_value(importer, column, column->values.at[i].node, column->values.at[i].value);
}

static double own_cost(const struct balance *balance, uint32_t node, double rounding)
{
    struct account account = balance->accounts[node];
    return account.own > rounding * account.inclusive ? account.own : 0;
}

/* Appends the costs to the draft's values, still by node, and clears the balance. */
static void settle(struct importer *importer, uint32_t metric, double rounding)
{
    struct balance *balance = &importer->balance;
    for (size_t i = 0; i < balance->touched.count; i++) {
        uint32_t node = balance->touched.at[i];
        double cost = own_cost(balance, node, rounding);
        if (cost) {
            vec_push(&importer->draft->values, (struct db_value){node, metric, cost});
            importer->totals[metric] += cost;
        }
        balance->is_touched[node] = false;
    }
    balance->touched.count = 0;
}

/* Returns what is wrong with the file, or NULL. */
static const char *read_file(struct importer *importer, uint32_t group, struct cursor bytes)
{
    const struct experiment *experiment = &importer->experiment;
    uint64_t row_count = cursor_big_endian(&bytes, 4), width = cursor_big_endian(&bytes, 4);
    if (bytes.failed || row_count * width > bytes.left / sizeof(double))
        return "cut short";
    if (row_count * width * sizeof(double) != bytes.left)
        return "too long";
    for (size_t c = 0; c < experiment->file_columns.count; c++) {
        const struct column *column = &experiment->file_columns.at[c];
        for (size_t i = 0; column->group == group && i < experiment->rows.count; i++) {
            struct row row = experiment->rows.at[i];
            if (row.id - UINT64_C(1) >= row_count || column->position >= width)
                return "it has fewer rows or columns than " DATABASE_XML;
            struct cursor cell = cursor_over(
                bytes.at + ((row.id - 1) * width + column->position) * sizeof(double), 8);
            union {
                uint64_t bits;
                double value;
            } number = {cursor_big_endian(&cell, 8)};
            if (!isfinite(number.value) || number.value < 0)
                return "a cost is negative or no number";
            if (number.value)
                add_value(importer, column, row.node, number.value);
        }
        settle(importer, column->metric, SUM_ROUNDING);
    }
    return NULL;
}

static int add_file(struct importer *importer, const struct part *part, struct error *err)
{
    struct mapping file;
    struct cursor bytes;
    int rc = part_open(&bytes, &file, part, importer->directory, err);
    const char *fault = rc == 0 ? read_file(importer, part->group, bytes) : NULL;
    mapping_close(&file);
    return fault ? part_damaged(part, importer->directory, fault, err) : rc;
}

/* The XML's own columns for a thread serve only if it has no file, which has more digits. */
static int add_thread(struct importer *importer, size_t index, size_t *next_part, struct error *err)
{
    const struct experiment *experiment = &importer->experiment;
    struct db_thread *thread = &importer->draft->threads.at[index];
    thread->first_value = importer->draft->values.count;
    bool has_file = false;
    for (const struct part *part; import_next_part(importer, index, next_part, &part);) {
        has_file |= part->group != GROUP_OF_TRACES;
        if (part->group != GROUP_OF_TRACES && add_file(importer, part, err) < 0)
            return -1;
    }
    for (size_t i = 0; !has_file && i < experiment->columns.count; i++) {
        const struct column *column = &experiment->columns.at[i];
        if (column->is_of_thread &&
            !compare_thread_keys(&column->thread, &importer->keys.at[index])) {
            add_column(importer, column);
            settle(importer, column->metric, XML_ROUNDING);
        }
    }
    thread->value_count = importer->draft->values.count - thread->first_value;
    return 0;
}

/* Puts the metric's sums over threads into the balance. Returns their total, or -1 with none. */
static double add_sums(struct importer *importer, uint32_t metric)
{
    bool has_sums = false;
    for (size_t i = 0; i < importer->experiment.columns.count; i++) {
        const struct column *column = &importer->experiment.columns.at[i];
        if (column->metric == metric && !column->is_of_thread) {
            add_column(importer, column);
            has_sums = true;
        }
    }
    const struct balance *balance = &importer->balance;
    double total = 0;
    for (size_t i = 0; i < balance->touched.count; i++)
        total += own_cost(balance, balance->touched.at[i], XML_ROUNDING);
    return has_sums ? total : -1;
}

/* Gives IMPORT_ALL_THREADS whatever the sums have beyond the threads. */
static int add_remainder(struct importer *importer, uint32_t metric, struct error *err)
{
    struct draft *draft = importer->draft;
    double total = add_sums(importer, metric), found = importer->totals[metric];
    if (total >= 0 && found > total * (1 + TOTAL_TOLERANCE))
        return error_set(err,
                         "%s/" DATABASE_XML ": %s adds up to %.6g, but to %.6g in the threads' "
                         "files; remove any *.metric-db and *.mdb files of another database",
                         importer->directory,
                         strtab_get(&draft->strings, draft->metrics.at[metric].name), total, found);
    if (found >= total * (1 - TOTAL_TOLERANCE)) {
        settle(importer, metric, INFINITY);
        return 0;
    }
    uint32_t index = import_all_threads(importer);
    struct db_thread *thread = &draft->threads.at[index];
    for (size_t i = 0; i < thread->first_value; i++)
        if (draft->values.at[i].metric == metric)
            touch(&importer->balance, draft->values.at[i].context)->own -=
                draft->values.at[i].value;
    settle(importer, metric, XML_ROUNDING);
    thread->value_count = draft->values.count - thread->first_value;
    uint32_t name = draft_text(draft, found ? QUALITY_THREADS_MISSING : QUALITY_SUMS_ONLY);
    vec_push(&draft->quality,
             (struct db_quality){DATABASE_NONE, name, .text = draft->metrics.at[metric].name});
    return 0;
}

/* A cost that is left on anything but a line is that of children that are gone. */
static void move_to_lines(struct importer *importer)
{
    struct experiment *experiment = &importer->experiment;
    for (size_t i = 0; i < importer->draft->values.count; i++) {
        uint32_t *node = &importer->draft->values.at[i].context;
        if (scope_of_node(experiment, *node)->kind != CONTEXT_LINE)
            *node = experiment_line_in(experiment,
                                       experiment_placeholder(experiment, *node, "<pruned>"));
    }
}

int import_costs(struct importer *importer, struct error *err)
{
    size_t node_count = importer->experiment.nodes.count, next_part = 0;
    struct balance *balance = &importer->balance;
    balance->accounts = alloc_to_fill(node_count, sizeof *balance->accounts);
    balance->is_touched = alloc_zeroed(node_count, sizeof *balance->is_touched);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < importer->keys.count; i++)
        rc = add_thread(importer, i, &next_part, err);
    for (uint32_t metric = 0; rc == 0 && metric < importer->draft->metrics.count; metric++)
        rc = add_remainder(importer, metric, err);
    move_to_lines(importer);
    free(balance->accounts);
    free(balance->is_touched);
    vec_free(&balance->touched);
    return rc;
}
