/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/sources.h"

#include "hpcprof/search.h"
#include "lib/base/files.h"
#include "lib/database/staging.h"

/* Files of one kind, of which a message names the first. */
struct mention {
    uint32_t first;
    size_t count;
};

struct copier {
    struct profile *profile;
    const struct options *options;
    struct search search;
    struct mention changed, doubtful, missing;
};

void source_files_add(struct source_files *sources, uint32_t file,
                      const struct measurement_module *module)
{
    uint32_t id = intern(&sources->names, file);
    if (id == sources->list.count)
        vec_push(&sources->list, (struct source_file){.file = file, .built_ns = UINT64_MAX});
    struct source_file *source = &sources->list.at[id];
    source->is_users |= module->kind == MODULE_FILE && !measurement_is_system_file(module->path);
    if (module->mtime_ns && module->mtime_ns < source->built_ns)
        source->built_ns = module->mtime_ns;
}

/* How well a file stands for the source; a higher one is better. */
enum standing {
    STANDING_ABSENT,
    STANDING_CHANGED,  /* the file that was compiled, modified since */
    STANDING_DOUBTFUL, /* found by -I or -R, and newer than the binary, as any plain copy is */
    STANDING_GOOD,
};

static enum standing judge(const char *candidate, const char *original, uint64_t built_ns)
{
    struct mapping file;
    struct error ignored;
    if (mapping_open(&file, candidate, &ignored) < 0)
        return STANDING_ABSENT;
    mapping_close(&file);
    if (files_mtime_ns(candidate) <= built_ns)
        return STANDING_GOOD;
    bool is_original = original[0] == '/' && files_are_same(candidate, original);
    return is_original ? STANDING_CHANGED : STANDING_DOUBTFUL;
}

/* Sets `*found`, which the caller frees, to an absolute path with no links or dots, or NULL. */
static enum standing find(char **found, const struct copier *copier,
                          const struct source_file *source)
{
    const char *original = profile_string(copier->profile, source->file);
    /* The user's malloc.c is not the C library's. */
    path_list candidates = search_candidates(&copier->search, original, source->is_users ? 1 : 2);
    enum standing best = STANDING_ABSENT;
    const char *chosen = NULL;
    for (size_t i = 0; i < candidates.count && best != STANDING_GOOD; i++) {
        enum standing standing = judge(candidates.at[i], original, source->built_ns);
        if (standing > best) {
            best = standing;
            chosen = candidates.at[i];
        }
    }
    *found = chosen ? realpath(chosen, NULL) : NULL;
    path_list_free(&candidates);
    return *found ? best : STANDING_ABSENT;
}

static int copy_file(const char *path, const char *name, struct error *err)
{
    struct mapping file;
    if (mapping_open(&file, path, err) < 0)
        return -1;
    FILE *out = staging_create(name, err);
    int rc = -1;
    if (out) {
        fwrite(file.data, 1, file.size, out);
        rc = staging_close(out, name, err);
    }
    mapping_close(&file);
    return rc;
}

static void add_mention(struct mention *mention, uint32_t file)
{
    if (!mention->count++)
        mention->first = file;
}

static void flag(struct copier *copier, uint32_t file, enum standing standing)
{
    struct profile *profile = copier->profile;
    add_mention(standing == STANDING_CHANGED ? &copier->changed : &copier->doubtful, file);
    char *path = alloc_text(profile_string(profile, file));
    profile_note(profile, "source_changed", path);
    free(path);
}

static int take_source(struct copier *copier, const struct source_file *source, struct error *err)
{
    char *path;
    enum standing standing = find(&path, copier, source);
    if (standing == STANDING_ABSENT) {
        if (source->is_users)
            add_mention(&copier->missing, source->file);
        return 0;
    }
    struct db_source record = {.file = source->file, .changed = standing != STANDING_GOOD};
    if (record.changed)
        flag(copier, source->file, standing);
    int rc = 0;
    if (standing != STANDING_CHANGED && !copier->options->no_source && !copier->options->dry_run) {
        char *name = alloc_format("src%s", path);
        record.copy = profile_text(copier->profile, name);
        rc = copy_file(path, name, err);
        free(name);
    }
    vec_push(&copier->profile->draft.sources, record);
    free(path);
    return rc;
}

static void say_mention(const struct copier *copier, const struct mention *mention,
                        const char *label, const char *what)
{
    char more[48] = "";
    if (mention->count > 1)
        snprintf(more, sizeof more, " and %zu more", mention->count - 1);
    if (mention->count)
        say("%s%s%s: %s", label, profile_string(copier->profile, mention->first), more, what);
}

static int compare_sources(const void *left, const void *right)
{
    return COMPARE(((const struct db_source *)left)->file, ((const struct db_source *)right)->file);
}

int source_files_copy(const struct source_files *sources, struct profile *profile,
                      const struct options *options, struct error *err)
{
    struct copier copier = {.profile = profile, .options = options};
    search_init(&copier.search, options);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < sources->list.count; i++)
        rc = take_source(&copier, &sources->list.at[i], err);
    search_free(&copier.search);
    vec_sort(&profile->draft.sources, compare_sources);

    say_mention(
        &copier, &copier.changed, "warning: ",
        "changed since the build, so not copied; give -I DIR for the version that was built");
    say_mention(&copier, &copier.doubtful, "warning: ",
                "what -I or -R found is newer than the binary, so its lines may not match");
    if (options->verbosity >= 0 && !options->no_source)
        say_mention(&copier, &copier.missing, "",
                    "source not found; if it has moved, give -I DIR or -R OLD=NEW");
    return rc;
}
