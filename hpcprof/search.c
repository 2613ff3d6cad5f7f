/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/search.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/files.h"
#include "lib/database/database.h"

static void add_path(path_list *list, char *path)
{
    vec_push(list, path);
}

void path_list_free(path_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->at[i]);
    vec_free(list);
}

static void list_files_below(path_list *files, char *folder)
{
    char *roots[] = {folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    if (!walk)
        return;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        /* Hidden folders hold version control, and databases hold copies of other builds. */
        if (entry->fts_info == FTS_D && entry->fts_level > 0 &&
            (entry->fts_name[0] == '.' || database_is_at(entry->fts_path)))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            add_path(files, alloc_text(entry->fts_path));
    }
    fts_close(walk);
}

static int compare_base_names(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    return strcmp(path_base(a), path_base(b)) ?: strcmp(a, b);
}

static void add_include(struct search *search, const char *option)
{
    const char *last = path_base(option);
    bool recursive = strcmp(last, "+") == 0 || strcmp(last, "*") == 0;
    char *folder =
        recursive ? alloc_format("%.*s.", (int)(last - option), option) : alloc_text(option);
    struct stat status;
    if (stat(folder, &status) < 0 || !S_ISDIR(status.st_mode))
        say("warning: -I %s names no directory", option);
    else if (recursive)
        list_files_below(&search->listed_files, folder);
    else
        add_path(&search->folders, alloc_text(folder));
    free(folder);
}

void search_init(struct search *out, const struct options *options)
{
    *out = (struct search){.options = options};
    for (size_t i = 0; i < options->include_dirs.count; i++)
        add_include(out, options->include_dirs.at[i]);
    vec_sort(&out->listed_files, compare_base_names);
}

void search_free(struct search *search)
{
    path_list_free(&search->folders);
    path_list_free(&search->listed_files);
}

static bool ends_in_components(const char *path, const char *tail)
{
    size_t length = strlen(path), tail_length = strlen(tail);
    return length > tail_length && path[length - tail_length - 1] == '/' &&
           strcmp(path + length - tail_length, tail) == 0;
}

static int compare_base_name(const void *path, const void *base)
{
    return strcmp(path_base(*(char *const *)path), base);
}

/* The one listed file that ends in `tail`. Between two, a guess could show the wrong source. */
static const char *find_listed(const path_list *files, const char *tail)
{
    const char *base = path_base(tail), *found = NULL;
    size_t low = lower_bound(base, files->at, files->count, sizeof *files->at, compare_base_name);
    for (; low < files->count && strcmp(path_base(files->at[low]), base) == 0; low++) {
        if (!ends_in_components(files->at[low], tail))
            continue;
        if (found && !files_are_same(found, files->at[low]))
            return NULL;
        found = files->at[low];
    }
    return found;
}

static size_t count_components(const char *tail)
{
    size_t count = 1;
    for (; (tail = strchr(tail, '/')); tail++)
        count++;
    return count;
}

static void add_by_tails(path_list *candidates, const struct search *search, const char *path,
                         size_t min_components)
{
    for (const char *tail = path; tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        if (count_components(tail) < min_components)
            break;
        for (size_t i = 0; i < search->folders.count; i++)
            add_path(candidates, alloc_format("%s/%s", search->folders.at[i], tail));
        const char *listed = find_listed(&search->listed_files, tail);
        if (listed)
            add_path(candidates, alloc_text(listed));
    }
}

path_list search_candidates(const struct search *search, const char *path, size_t min_components)
{
    path_list candidates = {0};
    const struct path_rules *rules = &search->options->rules;
    for (size_t i = 0; i < rules->list.count; i++) {
        char *moved = path_rule_apply(&rules->list.at[i], path);
        if (moved)
            add_path(&candidates, moved);
    }
    /* A relative path is from where the binary was built, not from where we run. */
    if (path[0] == '/')
        add_path(&candidates, alloc_text(path));
    add_by_tails(&candidates, search, path, min_components);
    return candidates;
}
