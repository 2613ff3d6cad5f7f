/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/export/export.h"

#include <inttypes.h>
#include <string.h>

#include "hpcview/export/costs.h"
#include "hpcview/model/stacks.h"
#include "lib/base/strtab.h"
#include "lib/base/text.h"

/* Gives each node, in place of its name, the offset in `names` of one that can't break a line. */
static void clean_names(const struct database *db, stack_tree *tree, struct strtab *names)
{
    uint32_t *cleaned = alloc_zeroed(db->strings.count, sizeof *cleaned);
    for (size_t i = 0; i < tree->count; i++) {
        uint32_t name = tree->at[i].name;
        if (!cleaned[name]) {
            char *text = text_printable(name ? database_text(db, name) : "?");
            for (char *at = text; (at = strchr(at, ';'));)
                *at = ':';
            cleaned[name] = strtab_add(names, text);
            free(text);
        }
        tree->at[i].name = cleaned[name];
    }
    free(cleaned);
}

int export_folded(FILE *out, const struct profile *profile, struct error *err)
{
    (void)err;
    double seconds_per_unit = profile_seconds_per_unit(profile);
    double scale = seconds_per_unit ? seconds_per_unit * 1e6 : 1;
    stack_tree tree = stacks_merge(profile);
    struct strtab names = {0};
    clean_names(profile->db, &tree, &names);

    VEC(uint32_t) path = {0};
    double carried = 0;
    for (uint32_t leaf = 0; leaf < tree.count && !ferror(out); leaf++) {
        uint64_t value = tree.at[leaf].self ? costs_round(&carried, tree.at[leaf].self * scale) : 0;
        if (!value)
            continue;
        for (uint32_t node = leaf; node != DATABASE_NONE; node = tree.at[node].parent)
            vec_push(&path, tree.at[node].name);
        while (path.count) {
            fputs_unlocked(strtab_get(&names, path.at[--path.count]), out);
            putc_unlocked(path.count ? ';' : ' ', out);
        }
        fprintf(out, "%" PRIu64 "\n", value);
    }
    vec_free(&path);
    strtab_free(&names);
    vec_free(&tree);
    return 0;
}
