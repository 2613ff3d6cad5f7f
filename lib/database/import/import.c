/* SPDX-License-Identifier: BSD-3-Clause */
/* import.c - runs the steps of an import, and makes a database of what they found. */
#include "lib/database/import/import.h"

#include <math.h>

#include "lib/database/format.h"
#include "lib/database/import/importer.h"
#include "lib/database/preorder.h"
#include "lib/database/values.h"

#define USUAL_RATE_HZ 200
#define MAX_COST 1e100                 /* so that its square is a number too */
#define MAX_TOTALS (UINT64_C(1) << 31) /* metrics times contexts */

/* hpcprof keeps frames with nothing in them, such as those that made threads. */
static void give_leaves_lines(struct experiment *experiment)
{
    for (uint32_t node = TOP_NODE + 1; node < experiment->nodes.count; node++)
        if (experiment->nodes.at[node].first_child == TOP_NODE)
            experiment_line_in(experiment, node);
}

/* Returns each node's context. The caller frees that. */
static uint32_t *add_contexts(struct draft *draft, const struct experiment *experiment)
{
    size_t count = experiment->nodes.count;
    uint32_t *parents = alloc_to_fill(count, sizeof *parents);
    for (uint32_t node = 0; node < count; node++)
        parents[node] = experiment->nodes.at[node].parent;
    struct preorder order = preorder_number(parents, NULL, count);
    uint32_t *contexts = order.position;
    draft->contexts.at = alloc_to_fill(count, sizeof *draft->contexts.at);
    draft->contexts.count = count - 1;
    contexts[TOP_NODE] = DATABASE_NONE;
    for (size_t i = TOP_NODE + 1; i < count; i++) {
        const struct node *node = &experiment->nodes.at[i];
        uint32_t context = --contexts[i];
        draft->contexts.at[context] =
            (struct db_context){contexts[node->parent], context + order.subtree_size[i],
                                node->scope, node->call_file, node->call_line};
    }
    free(order.subtree_size);
    free(parents);

    for (uint32_t i = 0; i < experiment->scopes.count; i++) {
        vec_push(&draft->scopes, experiment->scopes.at[i]);
        if (draft->scopes.at[i].function == DATABASE_NONE)
            draft->scopes.at[i].function = i;
    }
    return contexts;
}

/* Keeps those with a cost, and the one that the samples have. Returns their new places. */
static uint32_t *drop_empty_metrics(struct importer *importer)
{
    struct draft *draft = importer->draft;
    uint32_t *places = alloc_zeroed(draft->metrics.count, sizeof *places), kept = 0;
    for (uint32_t i = 0; i < draft->metrics.count; i++) {
        places[i] = kept;
        if (importer->totals[i] || i == importer->traced_metric)
            draft->metrics.at[kept++] = draft->metrics.at[i];
    }
    draft->metrics.count = kept ?: 1;
    if (importer->traced_metric != DATABASE_NONE)
        importer->traced_metric = places[importer->traced_metric];
    return places;
}

/* The first metric has most of them, and already in order. */
static void sort_values(struct db_value *values, size_t count)
{
    size_t ordered = count > 0;
    while (ordered < count && value_key(&values[ordered - 1]) <= value_key(&values[ordered]))
        ordered++;
    size_t left = count - ordered;
    struct db_value *rest = alloc_resize(NULL, left, sizeof *rest);
    values_sort(memcpy(rest, values + ordered, left * sizeof *rest), left);
    while (left) {
        bool moves_up = ordered && value_key(&values[ordered - 1]) > value_key(&rest[left - 1]);
        values[--count] = moves_up ? values[--ordered] : rest[--left];
    }
    free(rest);
}

/* Sorts each thread's values, and sums those that several columns gave to one place. */
static void order_values(struct draft *draft)
{
    size_t kept = 0;
    for (size_t t = 0; draft->values.count && t < draft->threads.count; t++) {
        struct db_thread *thread = &draft->threads.at[t];
        struct db_value *values = draft->values.at + thread->first_value;
        sort_values(values, thread->value_count);
        thread->first_value = kept;
        for (size_t i = 0; i < thread->value_count; i++)
            if (i && value_key(&draft->values.at[kept - 1]) == value_key(&values[i]))
                draft->values.at[kept - 1].value += values[i].value;
            else
                draft->values.at[kept++] = values[i];
        thread->value_count = kept - thread->first_value;
    }
    draft->values.count = kept;
}

static void renumber(struct importer *importer)
{
    struct draft *draft = importer->draft;
    give_leaves_lines(&importer->experiment);
    uint32_t *contexts = add_contexts(draft, &importer->experiment);
    uint32_t *metrics = drop_empty_metrics(importer);
    for (size_t i = 0; i < draft->values.count; i++) {
        draft->values.at[i].context = contexts[draft->values.at[i].context];
        draft->values.at[i].metric = metrics[draft->values.at[i].metric];
    }
    for (size_t i = 0; i < draft->samples.count; i++) {
        draft->samples.at[i].context = contexts[draft->samples.at[i].context];
        draft->samples.at[i].metric = (uint8_t)importer->traced_metric;
    }
    order_values(draft);
    free(contexts);
    free(metrics);
}

static void sum_up(struct draft *draft)
{
    size_t count = draft->contexts.count;
    draft->inclusive.count = draft->metrics.count * count;
    draft->inclusive.at = alloc_zeroed(draft->inclusive.count, sizeof(double));
    for (size_t i = 0; i < draft->values.count; i++) {
        const struct db_value *value = &draft->values.at[i];
        draft->inclusive.at[value->metric * count + value->context] += value->value;
    }
    for (size_t metric = 0; metric < draft->metrics.count; metric++) {
        double *inclusive = draft->inclusive.at + metric * count;
        for (size_t context = count; context--;)
            if (inclusive[context] && draft->contexts.at[context].parent != DATABASE_NONE)
                inclusive[draft->contexts.at[context].parent] += inclusive[context];
    }
}

/* Only a trace counts samples, but sampling error is judged by them. This takes the least that the
 * database suggests: the smallest cost is at least one sample, time is usually sampled at 200 Hz,
 * and the attribute `es` has been seen to count each sample once for every thread. */
static void estimate_samples(struct importer *importer)
{
    struct draft *draft = importer->draft;
    struct {
        double total, smallest;
    } *costs = alloc_zeroed(draft->metrics.count, sizeof *costs);
    for (size_t i = 0; i < draft->values.count; i++) {
        const struct db_value *value = &draft->values.at[i];
        costs[value->metric].total += value->value;
        if (!costs[value->metric].smallest || value->value < costs[value->metric].smallest)
            costs[value->metric].smallest = value->value;
    }
    for (size_t i = 0; i < draft->metrics.count; i++) {
        struct db_metric *metric = &draft->metrics.at[i];
        if (i == importer->traced_metric && metric->samples)
            continue;
        double count = costs[i].total ? fmin(costs[i].total / costs[i].smallest, 0x1p53) : 0;
        if (!strcmp(strtab_get(&draft->strings, metric->unit), "seconds"))
            count = fmin(count, costs[i].total * USUAL_RATE_HZ);
        if (metric->samples)
            count = fmin(count, (double)metric->samples / fmax((double)importer->keys.count, 1));
        metric->samples = (uint64_t)ceil(count);
    }
    free(costs);
}

static int compare_sources(const void *left, const void *right)
{
    const struct db_source *a = left, *b = right;
    return COMPARE(a->file, b->file) ?: COMPARE(b->copy, a->copy);
}

static void order_sources(struct draft *draft)
{
    vec_sort(&draft->sources, compare_sources);
    size_t kept = 0;
    for (size_t i = 0; i < draft->sources.count; i++)
        if (!kept || draft->sources.at[kept - 1].file != draft->sources.at[i].file)
            draft->sources.at[kept++] = draft->sources.at[i];
    draft->sources.count = kept;
}

static int blame_xml(const struct importer *importer, struct error *err)
{
    return error_prefix(err, "%s/" DATABASE_XML, importer->directory);
}

static int read_xml(struct importer *importer, struct error *err)
{
    struct mapping file;
    if (database_map_file(&file, importer->directory, DATABASE_XML, err) < 0)
        return -1;
    int rc = experiment_parse(&importer->experiment, file.data, file.size, err);
    mapping_close(&file);
    if (rc == 0 && !importer->draft->metrics.count)
        rc = error_set(err, "it has no column of sums; run HPCToolkit's hpcprof with -M sum");
    return rc < 0 ? blame_xml(importer, err) : 0;
}

/* Costs that are each possible can still add up to infinity. */
static int check_sums(const struct importer *importer, struct error *err)
{
    size_t with_cost = 0;
    for (size_t i = 0; i < importer->draft->metrics.count; i++) {
        if (!(importer->totals[i] < MAX_COST))
            return error_set(err, "damaged (its costs are impossibly large); copy it again");
        with_cost += importer->totals[i] > 0;
    }
    if (with_cost * importer->experiment.nodes.count > MAX_TOTALS)
        return error_set(err, "its metrics times its contexts are more than 2 billion");
    return 0;
}

static int read_all(struct importer *importer, struct error *err)
{
    struct draft *draft = importer->draft;
    if (read_xml(importer, err) < 0 ||
        parts_find(&importer->parts, &importer->experiment, importer->directory, err) < 0)
        return -1;
    vec_push(&draft->quality,
             (struct db_quality){DATABASE_NONE, draft_text(draft, QUALITY_IMPORTED),
                                 .text = importer->experiment.version});
    importer->totals = alloc_zeroed(draft->metrics.count, sizeof *importer->totals);
    import_threads(importer);
    if (!importer->keys.count)
        import_all_threads(importer);
    if (import_costs(importer, err) < 0 || import_traces(importer, err) < 0)
        return -1;
    if (check_sums(importer, err) < 0)
        return blame_xml(importer, err);
    renumber(importer);
    sum_up(draft);
    estimate_samples(importer);
    order_sources(draft);
    return 0;
}

int database_import(struct database *out, const char *directory, struct error *err)
{
    struct draft *draft = alloc_zeroed(1, sizeof *draft);
    struct importer importer = {directory, draft, {.draft = draft}, .traced_metric = DATABASE_NONE};
    int rc = read_all(&importer, err);
    experiment_free(&importer.experiment);
    parts_free(&importer.parts);
    vec_free(&importer.keys);
    free(importer.totals);

    *out = draft_as_database(draft);
    out->files = alloc_zeroed(1, sizeof *out->files);
    out->files->draft = draft;
    if (rc == 0 && !(out->files->directory = realpath(directory, NULL)))
        rc = error_set(err, "%s: %m", directory);
    if (rc < 0)
        database_close(out);
    return rc;
}
