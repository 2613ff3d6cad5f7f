/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/selection.h"

#include <math.h>
#include <string.h>

#include "hpcview/model/health.h"
#include "hpcview/model/intervals.h"
#include "hpcview/model/selection_request.h"
#include "lib/database/values.h"

static int keep_interval(struct selected_samples *selected, const struct database *db,
                         size_t thread, struct error *err)
{
    struct interval_walk walk;
    int rc = interval_walk_begin(&walk, db, thread, err);
    selected->room.count = 0;
    for (size_t i = 0; rc == 0 && i < selected->samples.count; i++) {
        interval_walk_to(&walk, selected->samples.at[i].time_ns);
        for (size_t open = 0; open < walk.open.count; open++)
            if (walk.open.at[open].name == db->selection->interval)
                vec_push(&selected->room, selected->samples.at[i]);
    }
    selected->samples = (db_samples){selected->room.at, selected->room.count};
    interval_walk_free(&walk);
    return rc;
}

int selection_samples(struct selected_samples *out, const struct database *db, size_t thread,
                      struct error *err)
{
    const struct selection *selection = db->selection;
    out->samples = (db_samples){0};
    if (selection_has_thread(db, thread) && database_samples(&out->samples, db, thread, err) < 0)
        return -1;
    if (!selection)
        return 0;
    out->samples = samples_between(out->samples, selection->start_ns, selection->end_ns);
    return selection->interval && out->samples.count ? keep_interval(out, db, thread, err) : 0;
}

/* `inclusive` is all zeros until the threads are done, so it serves to sum each. */
static void add_samples(struct selection *selection, db_samples samples)
{
    size_t first = selection->values.count, context_count = selection->db.contexts.count;
    for (size_t i = 0; i < samples.count; i++) {
        const struct db_sample *sample = &samples.at[i];
        double *sum = &selection->inclusive[sample->metric * context_count + sample->context];
        if (!*sum && sample->value)
            vec_push(&selection->values, (struct db_value){sample->context, sample->metric, 0});
        *sum += sample->value;
        selection->metrics[sample->metric].samples++;
    }
    for (size_t i = first; i < selection->values.count; i++) {
        struct db_value *value = &selection->values.at[i];
        double *sum = &selection->inclusive[value->metric * context_count + value->context];
        value->value = *sum;
        *sum = 0;
    }
    values_sort(selection->values.at + first, selection->values.count - first);
}

static int narrow_values(struct selection *selection, struct error *err)
{
    const struct database *whole = selection->whole;
    struct selected_samples selected = {0};
    int rc = 0;
    vec_reserve(&selection->values, 1);
    for (size_t t = 0; rc == 0 && t < whole->threads.count; t++) {
        const struct db_thread *from = &whole->threads.at[t];
        selection->threads[t].first_value = selection->values.count;
        if (selection->is_by_time) {
            rc = selection_samples(&selected, &selection->db, t, err);
            add_samples(selection, selected.samples);
            selection->is_thinned |= selected.samples.count && whole->timelines.at[t].is_thinned;
        } else {
            for (size_t i = 0; selection->has_thread[t] && i < from->value_count; i++)
                vec_push(&selection->values, whole->values.at[from->first_value + i]);
        }
        selection->threads[t].value_count =
            selection->values.count - selection->threads[t].first_value;
    }
    vec_free(&selected.room);
    return rc;
}

static void sum_up(struct selection *selection)
{
    const struct database *whole = selection->whole;
    size_t count = whole->contexts.count;
    for (size_t i = 0; i < selection->values.count; i++) {
        const struct db_value *value = &selection->values.at[i];
        selection->inclusive[value->metric * count + value->context] += value->value;
    }
    for (size_t metric = 0; metric < whole->metrics.count; metric++) {
        double *inclusive = selection->inclusive + metric * count, total = 0;
        double whole_total = metric_total(whole, metric);
        for (size_t context = count; context--;) {
            uint32_t parent = whole->contexts.at[context].parent;
            *(parent == DATABASE_NONE ? &total : &inclusive[parent]) += inclusive[context];
        }
        /* Samples are not counted by thread, so they are shared out as the cost is. */
        if (!selection->is_by_time && whole_total)
            selection->metrics[metric].samples = (uint64_t)ceil(
                (double)whole->metrics.at[metric].samples * fmin(total / whole_total, 1));
    }
}

static void select_all(struct selection *out, const struct database *whole)
{
    *out = (struct selection){.db = *whole, .whole = whole, .end_ns = UINT64_MAX};
    out->db.selection = out;
}

static int narrow(struct selection *out, struct error *err)
{
    const struct database *whole = out->whole;
    out->db.threads.at = out->threads = alloc_zeroed(whole->threads.count, sizeof *out->threads);
    out->db.metrics.at = out->metrics = alloc_zeroed(whole->metrics.count, sizeof *out->metrics);
    out->db.inclusive.at = out->inclusive = alloc_zeroed(whole->inclusive.count, sizeof(double));
    for (size_t i = 0; i < whole->metrics.count; i++) {
        out->metrics[i] = whole->metrics.at[i];
        out->metrics[i].samples = 0;
    }
    for (size_t i = 0; i < whole->threads.count; i++)
        out->threads[i] = whole->threads.at[i];
    if (narrow_values(out, err) < 0)
        return -1;
    out->db.values.at = out->values.at;
    out->db.values.count = out->values.count;
    sum_up(out);
    return 0;
}

int selection_make(struct selection *out, const struct database *whole,
                   const struct selection_request *request, struct error *err)
{
    select_all(out, whole);
    return selection_read_request(out, request, err) < 0 ? -1 : narrow(out, err);
}

void selection_of_threads(struct selection *out, const struct database *whole, bool *has_thread)
{
    select_all(out, whole);
    out->has_thread = has_thread;
    out->has_process = alloc_zeroed(whole->processes.count, sizeof *out->has_process);
    memset(out->has_process, true, whole->processes.count);
    narrow(out, &(struct error){0}); /* only reading a timeline can fail */
}

void selection_free(struct selection *selection)
{
    free(selection->description);
    free(selection->has_thread);
    free(selection->has_process);
    vec_free(&selection->values);
    free(selection->threads);
    free(selection->metrics);
    free(selection->inclusive);
}

uint64_t selection_start_ns(const struct database *db)
{
    uint64_t start_ns = database_start_ns(db);
    return db->selection && db->selection->start_ns > start_ns ? db->selection->start_ns : start_ns;
}

uint64_t selection_end_ns(const struct database *db)
{
    uint64_t end_ns = database_end_ns(db);
    return db->selection && db->selection->end_ns < end_ns ? db->selection->end_ns : end_ns;
}

int selection_check_metric(const struct database *db, uint32_t metric, struct error *err)
{
    if (db->selection && !db->selection->is_by_time && health_has_sums_only(db, metric))
        return error_set(err,
                         "the database has %s only as sums over all threads, so --ranks and "
                         "--threads cannot select from it; they need its *.metric-db files",
                         metric_name(db, metric));
    if (!db->selection || !db->selection->is_by_time || db->metrics.at[metric].samples)
        return 0;
    for (size_t thread = 0; thread < db->threads.count; thread++) {
        db_samples samples;
        if (database_samples(&samples, db, thread, err) < 0)
            return -1;
        for (size_t i = 0; i < samples.count; i++)
            if (samples.at[i].metric == metric)
                return 0;
    }
    return error_set(
        err, "%s was recorded without times, so --from, --to and --interval cannot select from it",
        metric_name(db, metric));
}
