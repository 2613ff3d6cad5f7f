/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/modules.h"

#include "hpcview/model/openmp.h"
#include "lib/base/files.h"
#include "lib/base/intern.h"

static int compare_costs(const void *left, const void *right)
{
    const struct module_cost *a = left, *b = right;
    return COMPARE(b->self, a->self) ?: COMPARE(a->path, b->path);
}

module_costs modules_costs(const struct profile *profile)
{
    const struct database *db = profile->db;
    struct {
        double self;
        bool is_used;
    } *scopes = alloc_zeroed(db->scopes.count, sizeof *scopes);
    bool *is_waiting = openmp_waiting_contexts(profile);
    for (uint32_t context = 0; context < db->contexts.count; context++)
        if (profile->frame[context] == context && profile->inclusive[context]) {
            uint32_t scope = db->contexts.at[context].scope;
            scopes[scope].is_used = true;
            scopes[scope].self += is_waiting[context] ? 0 : profile->self[context];
        }
    module_costs costs = {0};
    INTERNED(uint32_t) paths = {0};
    vec_reserve(&costs, 1);
    for (size_t i = 0; i < db->scopes.count; i++) {
        if (!scopes[i].is_used)
            continue;
        uint32_t place = intern(&paths, db->scopes.at[i].module);
        if (place >= costs.count)
            vec_push(&costs, (struct module_cost){db->scopes.at[i].module, 0});
        costs.at[place].self += scopes[i].self;
    }
    intern_free(&paths);
    free(is_waiting);
    free(scopes);
    vec_sort(&costs, compare_costs);
    return costs;
}

bool module_is_program(const struct database *db, uint32_t path)
{
    const char *name = path_base(database_text(db, path));
    for (size_t i = 0; path && i < db->processes.count; i++)
        if ((!i || db->processes.at[i].name != db->processes.at[i - 1].name) &&
            strcmp(name, database_text(db, db->processes.at[i].name)) == 0)
            return true;
    return false;
}

void modules_hide(struct profile *profile, const uint32_t *paths, size_t count)
{
    const struct database *db = profile->db;
    bool *is_inside = alloc_zeroed(db->scopes.count, sizeof *is_inside);
    for (size_t scope = 0; scope < db->scopes.count; scope++)
        for (size_t i = 0; i < count && !is_inside[scope]; i++)
            is_inside[scope] = paths[i] && db->scopes.at[scope].module == paths[i];
    profile->is_hidden = alloc_zeroed(db->contexts.count, sizeof *profile->is_hidden);
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        const struct db_context *at = &db->contexts.at[context];
        if (at->parent == DATABASE_NONE || !is_inside[at->scope] ||
            !is_inside[db->contexts.at[at->parent].scope])
            continue;
        uint32_t entry = profile->frame[at->parent];
        if (profile->frame[context] == context)
            profile->self[entry] += profile->self[context];
        profile->frame[context] = entry;
        profile->is_hidden[context] = true;
    }
    free(is_inside);
}
