/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/staging.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <pthread.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/database/format.h"

#define FOLDER_PREFIX ".hpcprof-"
#define STALE_SECONDS 3600

/* Recursive, because running out of memory exits, and an exit handler may discard. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* Only `folder` is ever removed. It is private, as mkdtemp makes it; the database inside it has the
 * permissions that the user's umask gives. */
static struct {
    char *destination, *folder, *database;
    bool replace;
} staging;

static bool file_begins_with(const char *directory, const char *name, const char *mark)
{
    char *path = alloc_format("%s/%s", directory, name);
    struct mapping file;
    struct error ignored;
    bool found = false;
    if (mapping_open(&file, path, &ignored) == 0) {
        found = memmem(file.data, file.size < 4096 ? file.size : 4096, mark, strlen(mark));
        mapping_close(&file);
    }
    free(path);
    return found;
}

static bool is_database(const char *directory)
{
    return database_is_at(directory) ||
           file_begins_with(directory, DATABASE_XML, "HPCToolkitExperiment") ||
           file_begins_with(directory, "meta.db", "HPCTOOLKITmeta");
}

/* What Plumbline, HPCToolkit, hpcviewer or a file manager puts in a database. */
static bool belongs_in_database(const char *name)
{
    static const char *const patterns[] = {
        ".",          "..",           "plumbline.*", "experiment.*", "experiment-*.mdb",
        "src",        "*.metric-db",  "*.hpctrace",  "meta.db",      "profile.db",
        "cct.db",     "trace.db",     "summary.db",  "threads.db",   "metrics",
        "FORMATS.md", "callpath.xml", ".DS_Store"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

bool staging_is_part_of_database(const char *real_path)
{
    char *folder = alloc_text(real_path);
    bool is_part = false;
    for (char *slash; !is_part && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        is_part = belongs_in_database(slash + 1) && is_database(folder);
    }
    free(folder);
    return is_part;
}

static int check_holds_nothing_else(const char *path, struct error *err)
{
    DIR *directory = opendir(path);
    if (!directory)
        return error_set(err, "cannot read %s: %m", path);
    int rc = 0;
    for (const struct dirent *entry; rc == 0 && (entry = readdir(directory));)
        if (!belongs_in_database(entry->d_name))
            rc = error_set(err,
                           "%s holds '%s', which is no part of a database, so it is not replaced; "
                           "move that away, or choose another name with -o",
                           path, entry->d_name);
    closedir(directory);
    return rc;
}

/* 1 if the destination is there and may be replaced, 0 if it is free. */
static int check_destination(const char *path, bool replace, struct error *err)
{
    struct stat status;
    if (lstat(path, &status) < 0)
        return errno == ENOENT ? 0 : error_set(err, "cannot create %s: %m", path);
    if (!is_database(path))
        return error_set(err,
                         "%s exists and is not a database, which is all that --force replaces; "
                         "choose another name with -o",
                         path);
    if (!replace)
        return error_set(err, "%s exists; replace it with --force, or choose another name with -o",
                         path);
    return check_holds_nothing_else(path, err) < 0 ? -1 : 1;
}

static int make_folders_above(const char *path, struct error *err)
{
    char *copy = alloc_text(path);
    int rc = files_make_directories(dirname(copy), err);
    free(copy);
    return rc;
}

static int make_folder(struct error *err)
{
    if (make_folders_above(staging.destination, err) < 0)
        return -1;
    char *copy = alloc_text(staging.destination);
    char *folder = alloc_format("%s/" FOLDER_PREFIX "XXXXXX", dirname(copy));
    free(copy);
    if (mkdtemp(folder)) {
        staging.folder = realpath(folder, NULL) ?: alloc_text(folder);
        staging.database = alloc_format("%s/new", staging.folder);
        free(folder);
        return files_make_directories(staging.database, err);
    }
    error_set(err, "cannot create %s: %m; choose another place with -o", staging.destination);
    free(folder);
    return -1;
}

int staging_begin(const char *destination, bool replace, struct error *err)
{
    int exists = check_destination(destination, replace, err);
    if (exists < 0)
        return -1;
    pthread_mutex_lock(&lock);
    staging.replace = replace;
    /* A link to a database stays, and leads to the new one. */
    staging.destination = exists ? realpath(destination, NULL) : alloc_text(destination);
    int rc = staging.destination ? make_folder(err) : error_set(err, "%s: %m", destination);
    if (rc < 0)
        staging_discard();
    pthread_mutex_unlock(&lock);
    return rc;
}

int staging_cannot_write(const char *name, struct error *err)
{
    pthread_mutex_lock(&lock);
    error_set(err, "cannot write %s/%s: %m", staging.destination, name);
    pthread_mutex_unlock(&lock);
    return -1;
}

char *staging_find_leftover(void)
{
    char *copy = alloc_text(staging.folder), *found = NULL;
    const char *parent = dirname(copy);
    DIR *directory = opendir(parent);
    struct stat status;
    for (const struct dirent *entry; directory && !found && (entry = readdir(directory));)
        if (fnmatch(FOLDER_PREFIX "??????", entry->d_name, 0) == 0 &&
            fstatat(dirfd(directory), entry->d_name, &status, 0) == 0 &&
            status.st_uid == getuid() && status.st_mtime < time(NULL) - STALE_SECONDS)
            found = alloc_format("%s/%s", parent, entry->d_name);
    if (directory)
        closedir(directory);
    free(copy);
    return found;
}

const char *staging_folder(void)
{
    return staging.folder;
}

int staging_join(const char *destination, const char *folder, struct error *err)
{
    pthread_mutex_lock(&lock);
    staging.destination = alloc_text(destination);
    staging.database = alloc_format("%s/new", folder);
    int rc = 0;
    if (access(staging.database, W_OK | X_OK) < 0)
        rc = error_set(err,
                       "cannot reach %s: %m; with -o, put the database on a file system that all "
                       "ranks share",
                       folder);
    pthread_mutex_unlock(&lock);
    return rc;
}

char *staging_path(const char *name)
{
    pthread_mutex_lock(&lock);
    char *path = alloc_format("%s/%s", staging.database, name);
    pthread_mutex_unlock(&lock);
    return path;
}

FILE *staging_create(const char *name, struct error *err)
{
    FILE *file = NULL;
    pthread_mutex_lock(&lock);
    char *path = staging_path(name);
    bool has_folders = strchr(name, '/') && !text_starts_with(name, "../");
    if ((!has_folders || make_folders_above(path, err) == 0) && !(file = fopen(path, "we")))
        staging_cannot_write(name, err);
    free(path);
    pthread_mutex_unlock(&lock);
    return file;
}

int staging_close(FILE *file, const char *name, struct error *err)
{
    bool failed = ferror(file);
    return fclose(file) != 0 || failed ? staging_cannot_write(name, err) : 0;
}

/* Leaves the old database inside the staging folder. */
static int replace_destination(void)
{
    if (renameat2(AT_FDCWD, staging.database, AT_FDCWD, staging.destination, RENAME_EXCHANGE) == 0)
        return 0;
    /* NFS and Lustre cannot exchange. */
    char *old = alloc_format("%s/old", staging.folder);
    int rc = rename(staging.destination, old);
    if (rc == 0 && (rc = rename(staging.database, staging.destination)) < 0) {
        int cause = errno;
        rename(old, staging.destination);
        errno = cause;
    }
    free(old);
    return rc;
}

static int move_to_destination(struct error *err)
{
    int exists = check_destination(staging.destination, staging.replace, err);
    if (exists < 0)
        return -1;
    if ((exists ? replace_destination() : rename(staging.database, staging.destination)) < 0)
        return error_set(err, "cannot create %s: %m", staging.destination);
    return 0;
}

int staging_commit(struct error *err)
{
    pthread_mutex_lock(&lock);
    int rc = move_to_destination(err);
    staging_discard();
    pthread_mutex_unlock(&lock);
    return rc;
}

void staging_discard(void)
{
    pthread_mutex_lock(&lock);
    struct error err;
    if (staging.folder && files_remove_tree(staging.folder, &err) < 0)
        say("%s", err.text);
    free(staging.destination);
    free(staging.folder);
    free(staging.database);
    staging.destination = staging.folder = staging.database = NULL;
    pthread_mutex_unlock(&lock);
}

void staging_abandon(void)
{
    pthread_mutex_lock(&lock);
    staging_discard();
}
