/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/new_file.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"

/* Only ever added to, so that a signal handler can walk it. No name is used twice. */
static struct temporary {
    struct temporary *next;
    char *path;
} * _Atomic temporaries;

static void remember(const char *path)
{
    struct temporary *added = alloc_zeroed(1, sizeof *added);
    *added = (struct temporary){temporaries, alloc_text(path)};
    while (!atomic_compare_exchange_weak(&temporaries, &added->next, added))
        continue;
}

static void remove_temporaries(void)
{
    for (const struct temporary *at = temporaries; at; at = at->next)
        unlink(at->path);
}

static void end_by_signal(int number)
{
    remove_temporaries();
    raise(number);
}

void new_file_guard(void)
{
    static const int numbers[] = {NEW_FILE_SIGNALS};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction old, action = {.sa_handler = end_by_signal, .sa_flags = SA_RESETHAND};
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* nohup */
            sigaction(numbers[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
    atexit(remove_temporaries); /* running out of memory exits */
}

static void release(struct new_file *file)
{
    free(file->path);
    free(file->temporary_path);
    *file = (struct new_file){0};
}

int new_file_open(struct new_file *out, const char *path, struct error *err)
{
    struct stat status;
    char *linked = realpath(path, NULL); /* a link stays one */
    *out = (struct new_file){.path = linked ? linked : alloc_text(path)};
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        out->stream = fopen(path, "we");
    } else {
        uint64_t unique = 0; /* a pid is not, on a file system that hosts share */
        if (getentropy(&unique, sizeof unique) < 0)
            unique = getpid();
        out->temporary_path =
            alloc_format("%.*s.plumbline-%016" PRIx64, (int)(path_base(out->path) - out->path),
                         out->path, unique);
        remember(out->temporary_path);
        out->stream = fopen(out->temporary_path, "wxe");
        if (out->stream && exists) /* a private file stays private */
            fchmod(fileno(out->stream), status.st_mode & ACCESSPERMS);
    }
    if (out->stream)
        return 0;
    error_set(err, "cannot write %s: %m", path);
    release(out);
    return -1;
}

int new_file_commit(struct new_file *file, struct error *err)
{
    int rc = 0;
    bool failed = ferror(file->stream);
    if (fclose(file->stream) != 0 || failed ||
        (file->temporary_path && rename(file->temporary_path, file->path) < 0))
        rc = error_set(err, "cannot write %s: %m", file->path);
    if (rc < 0 && file->temporary_path)
        unlink(file->temporary_path);
    release(file);
    return rc;
}

void new_file_discard(struct new_file *file)
{
    fclose(file->stream);
    if (file->temporary_path)
        unlink(file->temporary_path);
    release(file);
}
