/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/profile.h"

#include <string.h>

#include "hpcview/model/openmp.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/base/index.h"
#include "lib/base/text.h"
#include "lib/measurement/format.h"

int profile_find_metric(const struct database *db, const char *name, uint32_t *metric,
                        struct error *err)
{
    if (!db->metrics.count)
        return error_set(err, "the database has no metric: nothing was measured");
    *metric = name ? metric_meant(db, name) : 0;
    if (*metric != DATABASE_NONE)
        return 0;
    char *known = alloc_text(metric_name(db, 0));
    for (size_t i = 1; i < db->metrics.count; i++) {
        char *longer = alloc_format("%s, %s", known, metric_name(db, i));
        free(known);
        known = longer;
    }
    error_set(err, "no metric '%s' here; this run measured %s (hpcrun -e chooses what to measure)",
              name, known);
    free(known);
    return -1;
}

struct source_key {
    uint64_t addr;
    uint32_t kind, name, module, file, line, reserved;
};

static struct source_key source_key(const struct database *db, size_t index)
{
    const struct db_scope *scope = &db->scopes.at[index];
    return (struct source_key){
        .addr = scope->kind == CONTEXT_LOOP && !scope->line ? scope->entry_addr : 0,
        .kind = scope->kind == CONTEXT_INLINE ? CONTEXT_FUNCTION : scope->kind,
        .name = db->scopes.at[scope->function].name,
        .module = scope->module,
        .file = scope->file,
        .line = scope->line,
    };
}

uint32_t *profile_find_sources(const struct database *db)
{
    uint32_t *source = alloc_zeroed(db->scopes.count, sizeof *source);
    struct index seen = {0};
    for (uint32_t scope = 0; scope < db->scopes.count; scope++) {
        struct source_key key = source_key(db, scope);
        uint64_t hash = hash_bytes(0, &key, sizeof key);
        struct index_probe probe = index_probe(&seen, hash);
        source[scope] = scope;
        for (uint32_t earlier; source[scope] == scope && index_next(&seen, &probe, &earlier);) {
            struct source_key other = source_key(db, earlier);
            if (!memcmp(&key, &other, sizeof key))
                source[scope] = earlier;
        }
        if (source[scope] == scope)
            index_add(&seen, hash, scope);
    }
    index_free(&seen);
    return source;
}

void profile_init(struct profile *out, const struct database *db, uint32_t metric)
{
    size_t count = db->contexts.count;
    *out = (struct profile){
        .db = db,
        .metric = metric,
        .total = metric_total(db, metric),
        .inclusive = metric_costs(db, metric),
        .self = alloc_zeroed(count, sizeof *out->self),
        .frame = alloc_zeroed(count, sizeof *out->frame),
        .source = profile_find_sources(db),
    };
    for (uint32_t context = 0; context < count; context++) {
        uint32_t parent = db->contexts.at[context].parent;
        bool is_root = parent == DATABASE_NONE;
        out->frame[context] =
            is_root || context_is_frame(db, context) ? context : out->frame[parent];
    }
    for (size_t context = count; context--;) {
        if (context_scope(db, context)->kind == CONTEXT_LINE)
            out->self[context] = out->inclusive[context];
        if (out->frame[context] != context)
            out->self[db->contexts.at[context].parent] += out->self[context];
    }
}

void profile_free(struct profile *profile)
{
    free(profile->self);
    free(profile->frame);
    free(profile->source);
    free(profile->is_hidden);
}

bool *contexts_within(const struct database *db, const bool *scopes)
{
    bool *marks = alloc_zeroed(db->contexts.count, sizeof *marks);
    for (size_t context = 0; context < db->contexts.count; context++) {
        const struct db_context *at = &db->contexts.at[context];
        if (scopes[at->scope]) {
            memset(marks + context, true, at->end - context);
            context = at->end - 1;
        }
    }
    return marks;
}

bool name_is_plain_root(const char *name)
{
    return !strcmp(name, "<program root>") || !strcmp(name, "<thread root>");
}

bool context_is_plain_root(const struct database *db, uint32_t context)
{
    return db->contexts.at[context].parent == DATABASE_NONE &&
           name_is_plain_root(context_name(db, context));
}

const char *scope_kind_name(const struct db_scope *scope)
{
    static const char *const kinds[] = {[CONTEXT_FUNCTION] = "function",
                                        [CONTEXT_INLINE] = "inline",
                                        [CONTEXT_LOOP] = "loop",
                                        [CONTEXT_LINE] = "line"};
    return kinds[scope->kind];
}

bool scope_is_mpi(const struct database *db, const struct db_scope *scope)
{
    const char *name = database_text(db, scope->name);
    const char *module = database_text(db, scope->module);
    return scope->kind == CONTEXT_FUNCTION &&
           (!strncmp(name, "MPI_", 4) || !strncmp(name, "PMPI_", 5) || path_is_mpi_library(module));
}

bool scope_starts_or_ends_mpi(const struct database *db, const struct db_scope *scope)
{
    const char *name = database_text(db, scope->name);
    name += *name == 'P';
    return !strcmp(name, "MPI_Init") || !strcmp(name, "MPI_Init_thread") ||
           !strcmp(name, "MPI_Finalize");
}

bool scope_is_kernel(const struct database *db, const struct db_scope *scope)
{
    return !strcmp(database_text(db, scope->module), KERNEL_MODULE_PATH);
}

bool scope_is_unnamed(const struct database *db, const struct db_scope *scope)
{
    return text_starts_with(database_text(db, scope->name), UNKNOWN_PROCEDURE);
}

static int compare_spots(const void *left, const void *right)
{
    const struct hot_spot *a = left, *b = right;
    if (a->cost.self != b->cost.self)
        return COMPARE(b->cost.self, a->cost.self);
    if (a->cost.inclusive != b->cost.inclusive)
        return COMPARE(b->cost.inclusive, a->cost.inclusive);
    return COMPARE(a->context, b->context);
}

static bool context_is_loop(const struct database *db, uint32_t context)
{
    return context_scope(db, context)->kind == CONTEXT_LOOP;
}

static hot_spots collect_spots(const struct profile *profile, const double *self,
                               bool (*is_wanted)(const struct database *, uint32_t))
{
    const struct database *db = profile->db;
    hot_spots spots = {0};
    uint32_t *place_plus_one = alloc_zeroed(db->scopes.count, sizeof *place_plus_one);
    vec_reserve(&spots, 1);
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        if (!profile->inclusive[context] || !is_wanted(db, context))
            continue;
        uint32_t source = profile_source(profile, context);
        if (!place_plus_one[source]) {
            vec_push(&spots, (struct hot_spot){context, source, .always_inlined = true});
            place_plus_one[source] = spots.count;
        }
        struct hot_spot *spot = &spots.at[place_plus_one[source] - 1];
        spot->always_inlined &= context_scope(db, context)->kind == CONTEXT_INLINE;
        tally_add(&spot->cost, profile, context, self[context]);
    }
    free(place_plus_one);
    vec_sort(&spots, compare_spots);
    return spots;
}

hot_spots profile_functions(const struct profile *profile)
{
    bool *waiting = openmp_waiting_contexts(profile);
    double *work = alloc_zeroed(profile->db->contexts.count, sizeof *work);
    for (size_t context = 0; context < profile->db->contexts.count; context++)
        work[context] = waiting[context] ? 0 : profile->self[context];
    hot_spots functions = collect_spots(profile, work, context_is_frame);
    free(work);
    free(waiting);
    return functions;
}

hot_spots profile_loops(const struct profile *profile)
{
    const struct database *db = profile->db;
    double *body = alloc_zeroed(db->contexts.count, sizeof *body);
    for (size_t context = db->contexts.count; context--;) {
        uint32_t kind = context_scope(db, context)->kind, parent = db->contexts.at[context].parent;
        if (kind == CONTEXT_LINE)
            body[context] = profile->inclusive[context];
        if ((kind == CONTEXT_LINE || kind == CONTEXT_INLINE) && parent != DATABASE_NONE)
            body[parent] += body[context];
    }
    hot_spots loops = collect_spots(profile, body, context_is_loop);
    free(body);
    return loops;
}

hot_spots profile_mpi_calls(const struct profile *profile)
{
    const struct database *db = profile->db;
    bool *is_mpi = alloc_zeroed(db->scopes.count, sizeof *is_mpi);
    for (size_t i = 0; i < db->scopes.count; i++)
        is_mpi[i] = scope_is_mpi(db, &db->scopes.at[i]);
    double *entered = alloc_zeroed(db->contexts.count, sizeof *entered);
    for (uint32_t context = 0; context < db->contexts.count; context++)
        if (is_mpi[db->contexts.at[context].scope]) {
            entered[context] = profile->inclusive[context];
            context = db->contexts.at[context].end - 1;
        }
    hot_spots calls = collect_spots(profile, entered, context_is_frame);
    while (calls.count && !calls.at[calls.count - 1].cost.self)
        calls.count--;
    free(entered);
    free(is_mpi);
    return calls;
}
