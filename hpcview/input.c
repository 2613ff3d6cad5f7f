/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/input.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hpcview/model/health.h"
#include "lib/base/files.h"
#include "lib/base/progress.h"
#include "lib/database/import/import.h"
#include "lib/measurement/runs.h"

/* What a place for the database of a run holds. */
enum place {
    PLACE_FREE,
    PLACE_CURRENT,
    PLACE_OUTGROWN,
    PLACE_UNUSABLE, /* read-only, or taken by something else */
};

static int run_hpcprof(const char *measurements, const char *database, bool force,
                       struct error *err)
{
    progress_end(); /* hpcprof shows its own */
    char *program = path_beside_self("hpcprof");
    const char *argv[8] = {program, "-q", "-o", database};
    size_t argc = 4;
    if (force)
        argv[argc++] = "--force";
    argv[argc++] = "--";
    argv[argc] = measurements;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t pid;
    int status = 0, rc = 0;
    int failure = posix_spawn(&pid, program, &actions, NULL, (char *const *)argv, environ);
    if (failure)
        rc = error_set(err, "cannot run %s: %s", program, strerror(failure));
    else if (waitpid(pid, &status, 0) == pid && status)
        rc = error_set(err, "hpcprof could not merge %s%s%s", measurements,
                       WIFSIGNALED(status) ? ": " : "",
                       WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
    posix_spawn_file_actions_destroy(&actions);
    free(program);
    return rc;
}

static bool parent_is_writable(const char *path)
{
    char *copy = alloc_text(path);
    bool writable = access(dirname(copy), W_OK | X_OK) == 0;
    free(copy);
    return writable;
}

/* Leaves `db` open if the place is current. */
static enum place inspect_place(struct database *db, const char *path, const struct run *run,
                                uint64_t bytes)
{
    struct stat status;
    struct error ignored;
    if (lstat(path, &status) < 0)
        return parent_is_writable(path) ? PLACE_FREE : PLACE_UNUSABLE;
    if (database_open(db, path, &ignored) < 0)
        return PLACE_UNUSABLE;
    bool same_run = !strcmp(database_text(db, db->run_id), run->id);
    if (same_run && db->input_bytes == bytes)
        return PLACE_CURRENT;
    /* If files have gone since, the database is the only record of them. */
    bool outgrown = same_run && db->input_bytes < bytes;
    database_close(db);
    return outgrown && parent_is_writable(path) && access(path, W_OK) == 0 ? PLACE_OUTGROWN
                                                                           : PLACE_UNUSABLE;
}

static bool keeps_sources;
static VEC(char *) temporary_folders;

static void remove_temporary_folders(void)
{
    for (size_t i = 0; i < temporary_folders.count; i++) {
        files_remove_tree(temporary_folders.at[i], &(struct error){0});
        free(temporary_folders.at[i]);
    }
    vec_free(&temporary_folders);
}

void input_keep_sources(void)
{
    keeps_sources = true;
    atexit(remove_temporary_folders);
}

/* No signal handler can remove a tree, least of all one that hpcprof is still writing. So a child
 * waits until all have closed the returned descriptor, as they do however they end. -1 if it
 * cannot. */
static int remove_when_abandoned(const char *folder)
{
    int ends[2];
    if (pipe(ends) < 0)
        return -1;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (fork() == 0) {
        close(ends[1]);
        if (read(ends[0], &(char){0}, 1) == 0)
            files_remove_tree(folder, &(struct error){0});
        _exit(0);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    return ends[1];
}

/* The files are usually removed at once, and live on as long as they are mapped. */
static int open_temporary(struct database *out, const char *measurements, struct error *err)
{
    const char *base = getenv("TMPDIR");
    char *folder = alloc_format("%s/hpcview-XXXXXX", base && *base ? base : "/tmp");
    if (!mkdtemp(folder)) {
        error_set(err, "cannot create %s: %m; set TMPDIR", folder);
        free(folder);
        return -1;
    }
    vec_push(&temporary_folders, folder);
    int lifeline = remove_when_abandoned(folder);
    char *database = alloc_format("%s/database", folder);
    int rc = run_hpcprof(measurements, database, false, err) ?: database_open(out, database, err);
    free(database);
    if (!keeps_sources)
        remove_temporary_folders();
    if (lifeline >= 0 && keeps_sources)
        fcntl(lifeline, F_SETFD, FD_CLOEXEC); /* a browser may outlive the viewer */
    else if (lifeline >= 0)
        close(lifeline);
    return rc;
}

static int open_newest_run(struct database *out, const char *measurements,
                           const struct run_list *list, struct error *err)
{
    const struct run *run = &list->runs.at[0];
    uint64_t bytes = database_input_bytes(measurements);
    char *path = database_default_name(measurements);
    enum place place = inspect_place(out, path, run, bytes);
    if (place == PLACE_UNUSABLE) {
        char *usual = path;
        path = alloc_format("%s-%s", usual, run->id);
        place = inspect_place(out, path, run, bytes);
        free(usual);
    }
    int rc = 0;
    if (place == PLACE_UNUSABLE) {
        say("cannot keep a database beside %s, so it is merged anew each time; "
            "hpcprof -o keeps one elsewhere",
            measurements);
        rc = open_temporary(out, measurements, err);
    } else if (place != PLACE_CURRENT) {
        say("merging the measurements into %s", path);
        rc = run_hpcprof(measurements, path, place == PLACE_OUTGROWN, err);
        if (rc == 0)
            rc = database_open(out, path, err);
    } else if (list->runs.count > 1) {
        say("%s holds %zu runs; this is the newest, %s (hpcprof --run chooses another)",
            measurements, list->runs.count, run->id);
    }
    free(path);
    return rc;
}

static bool holds(const char *directory, const char *name)
{
    char *path = alloc_format("%s/%s", directory, name);
    struct stat status;
    bool found = lstat(path, &status) == 0;
    free(path);
    return found;
}

static int open_xml(struct database *out, const char *path, struct error *err)
{
    if (database_is_at(path))
        say("%s/" DATABASE_INDEX " is missing, so only what HPCToolkit's format holds is shown; "
            "run hpcprof again to see it all",
            path);
    if (database_import(out, path, err) < 0)
        return -1;
    struct health health = health_read(out);
    text_list metrics = health_texts(&health, QUALITY_THREADS_MISSING);
    if (metrics.count)
        say("the threads' files in %s lack part of %s, which goes to " IMPORT_ALL_THREADS
            "; some *.metric-db files may be missing",
            path, metrics.at[0]);
    vec_free(&metrics);
    health_free(&health);
    return 0;
}

static int open_directory(struct database *out, const char *path, struct error *err)
{
    if (holds(path, DATABASE_INDEX))
        return database_open(out, path, err);
    if (holds(path, "meta.db"))
        return error_set(err,
                         "%s/meta.db: this database is in the binary format of HPCToolkit 2022.10 "
                         "and later, which cannot be read; only its XML format can. Open it in "
                         "hpcviewer, or measure the program again with this hpcrun",
                         path);
    if (holds(path, DATABASE_XML))
        return open_xml(out, path, err);
    if (database_is_at(path))
        return database_open(out, path, err); /* which names what is missing */
    struct run_list list;
    if (run_list_scan(&list, path, err) < 0)
        return -1;
    int rc = open_newest_run(out, path, &list, err);
    run_list_free(&list);
    return rc;
}

static bool is_database_file(const char *path)
{
    static const char *const names[] = {DATABASE_XML, DATABASE_INDEX, "meta.db",
                                        "profile.db", "cct.db",       "trace.db"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(path_base(path), names[i]))
            return true;
    return false;
}

int input_open(struct database *out, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return error_set(err, "%s: %m; name a database or a measurements directory", path);
    if (S_ISDIR(status.st_mode))
        return open_directory(out, path, err);
    if (!is_database_file(path)) /* one process must not pass for its run */
        return open_temporary(out, path, err);
    char *copy = alloc_text(path);
    int rc = open_directory(out, dirname(copy), err);
    free(copy);
    return rc;
}
