/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/preload.h"

#include <limits.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"

#define IO_RUNTIME_FILE "io/" RUNTIME_FILE
#define FULL_RUNTIME_FILE "io-memory/" RUNTIME_FILE

static void put_in_front(const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    char *value = alloc_format("%s%s%s", item, rest && *rest ? ":" : "", rest ?: "");
    setenv(variable, value, 1);
    free(value);
}

/* `file` is relative to the runtime's folder, and `name` is its last part. */
static int preload(const char *file, const char *name, struct error *err)
{
    char *relative = alloc_format(RUNTIME_DIR_FROM_BIN "/%s", file);
    char *wanted = path_beside_self(relative);
    char path[PATH_MAX];
    int rc = realpath(wanted, path) ? 0 : error_set(err, "%s: %m; run `make install`", wanted);
    free(wanted);
    free(relative);
    if (rc < 0 || strstr(getenv("LD_PRELOAD") ?: "", name)) /* under another hpcrun */
        return rc;
    if (strpbrk(path, ":;"))
        return error_set(err, "the loader cannot take %s; install where no name has ':' or ';'",
                         path);
    /* The loader splits LD_PRELOAD at spaces, but not LD_LIBRARY_PATH. */
    bool spaced = strchr(path, ' ');
    put_in_front("LD_PRELOAD", spaced ? name : path);
    *strrchr(path, '/') = '\0';
    if (spaced)
        put_in_front("LD_LIBRARY_PATH", path);
    return 0;
}

/* Hooks on malloc and on I/O are each in copies of the runtime that only their runs load. */
static const char *runtime_file(const struct settings *settings)
{
    if (settings->memory.tracking != TRACK_NONE)
        return settings->io ? FULL_RUNTIME_FILE : "memory/" RUNTIME_FILE;
    return settings->io ? IO_RUNTIME_FILE : RUNTIME_FILE;
}

int preload_runtime(const struct settings *settings, bool uses_asan, struct error *err)
{
    const char *preloaded = getenv("LD_PRELOAD") ?: "", *file = runtime_file(settings);
    if (strstr(preloaded, "/" RUNTIME_FILE) && !strstr(preloaded, file) &&
        !strstr(preloaded, FULL_RUNTIME_FILE))
        return error_set(err, "cannot measure %s inside another hpcrun; ask the outer one too",
                         settings->io && !strstr(preloaded, IO_RUNTIME_FILE) ? "I/O" : "memory");
    if (settings->pthread_wait && preload(MUTEXES_FILE, MUTEXES_FILE, err) < 0)
        return -1;
    if (uses_asan) /* which otherwise refuses to come after a preloaded library */
        put_in_front("ASAN_OPTIONS", "verify_asan_link_order=0");
    return preload(file, RUNTIME_FILE, err);
}
