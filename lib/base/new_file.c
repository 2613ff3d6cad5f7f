/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/new_file.h"

#include <inttypes.h>
#include <stdbool.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"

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
