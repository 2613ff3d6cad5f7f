/* SPDX-License-Identifier: BSD-3-Clause */
/* paths.c - where a database and its source copies are, and what it was made from. */
#include <dirent.h>
#include <fnmatch.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/database/format.h"
#include "lib/measurement/format.h"

bool database_is_at(const char *directory)
{
    char *index = alloc_format("%s/" DATABASE_INDEX, directory);
    char *values = alloc_format("%s/" DATABASE_VALUES, directory);
    bool found = access(index, F_OK) == 0 || access(values, F_OK) == 0;
    free(index);
    free(values);
    return found;
}

bool database_names_path_root(const char *name)
{
    return !strcmp(name, "<program root>") || !strcmp(name, "<thread root>") ||
           !strcmp(name, "<partial call paths>");
}

char *database_module_label(const char *path)
{
    return path[0] == '[' ? alloc_text(path) : alloc_format("[%s]", path_base(path));
}

static int compare_source(const void *file, const void *source)
{
    return COMPARE(*(const uint32_t *)file, ((const struct db_source *)source)->file);
}

const struct db_source *database_find_source(const struct database *db, uint32_t file)
{
    if (!db->sources.count)
        return NULL;
    return bsearch(&file, db->sources.at, db->sources.count, sizeof *db->sources.at,
                   compare_source);
}

/* Neither ".." nor a link may lead out of a database that someone else made. NULL unless the name
 * leads into `folder` of the directory, which has no links in it. */
static char *path_within(const char *directory, const char *folder, const char *name)
{
    char *inside = alloc_format("%s/%s", strcmp(directory, "/") ? directory : "", folder);
    char *named = alloc_format("%s/%s", directory, name);
    char *path = realpath(named, NULL);
    if (path && !text_starts_with(path, inside)) {
        free(path);
        path = NULL;
    }
    free(named);
    free(inside);
    return path;
}

char *database_source_path(const struct database *db, uint32_t file)
{
    const struct db_source *source = database_find_source(db, file);
    if (!source || !source->copy)
        return NULL;
    return path_within(db->files->directory, DATABASE_SOURCES, database_text(db, source->copy));
}

int database_map_file(struct mapping *out, const char *directory, const char *name,
                      struct error *err)
{
    char *named = alloc_format("%s/%s", directory, name);
    char *resolved = realpath(directory, NULL);
    char *path = resolved ? path_within(resolved, "", name) : NULL;
    int rc = path || access(named, F_OK) != 0
                 ? mapping_open(out, named, err)
                 : error_set(err, "%s: a link that leads out of the database; use a copy (cp -rL)",
                             named);
    free(path);
    free(resolved);
    free(named);
    return rc;
}

/* The measurements directory, with a last component that is its name. */
static char *named_directory(const char *measurements)
{
    char *copy = alloc_text(measurements);
    struct stat status;
    bool is_file = stat(copy, &status) == 0 && S_ISREG(status.st_mode);
    char *directory = alloc_text(is_file ? dirname(copy) : copy);
    free(copy);
    for (size_t length = strlen(directory); length > 1 && directory[length - 1] == '/';)
        directory[--length] = '\0';
    const char *base = path_base(directory);
    bool is_dots = strcmp(base, ".") == 0 || strcmp(base, "..") == 0;
    char *resolved = is_dots ? realpath(directory, NULL) : NULL;
    if (!resolved)
        return directory;
    free(directory);
    return resolved;
}

char *database_default_name(const char *measurements)
{
    static const char word[] = "measurements";
    char *directory = named_directory(measurements);
    const char *last = NULL; /* the program's own name may hold the word too */
    for (const char *found = path_base(directory); (found = strstr(found, word)); found++)
        last = found;
    char *name = last ? alloc_format("%.*sdatabase%s", (int)(last - directory), directory,
                                     last + strlen(word))
                      : alloc_format("%s-database", directory);
    free(directory);
    return name;
}

uint64_t database_input_bytes(const char *measurements)
{
    struct stat status;
    DIR *directory = opendir(measurements);
    if (!directory)
        return stat(measurements, &status) == 0 ? (uint64_t)status.st_size : 0;
    uint64_t bytes = 0;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (fnmatch("*" MEASUREMENT_SUFFIX, entry->d_name, 0) == 0 &&
            fstatat(dirfd(directory), entry->d_name, &status, 0) == 0)
            bytes += (uint64_t)status.st_size;
    closedir(directory);
    return bytes;
}
