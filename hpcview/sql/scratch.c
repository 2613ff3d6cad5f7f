/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/sql/scratch.h"

#include <stdlib.h>
#include <string.h>

#include "hpcview/sql/budget.h"

struct scratch_file {
    sqlite3_file base;
    char *bytes;
    sqlite3_int64 size, capacity;
};

static int file_truncate(sqlite3_file *base, sqlite3_int64 size)
{
    struct scratch_file *file = (struct scratch_file *)base;
    if (size && size > file->capacity) { /* pages that are not yet written cost nothing */
        char *larger = realloc(file->bytes, 2 * (size_t)size);
        if (!larger)
            return SQLITE_IOERR_NOMEM;
        file->bytes = larger;
        file->capacity = 2 * size;
    }
    if (!budget_take(size - file->size))
        return SQLITE_IOERR_NOMEM;
    if (size > file->size)
        memset(file->bytes + file->size, 0, (size_t)(size - file->size));
    file->size = size;
    return SQLITE_OK;
}

static int file_close(sqlite3_file *base)
{
    file_truncate(base, 0);
    free(((struct scratch_file *)base)->bytes);
    return SQLITE_OK;
}

static int file_read(sqlite3_file *base, void *out, int size, sqlite3_int64 offset)
{
    const struct scratch_file *file = (struct scratch_file *)base;
    sqlite3_int64 found = offset + size <= file->size ? size : file->size - offset;
    if (found < size)
        memset(out, 0, (size_t)size);
    if (found > 0)
        memcpy(out, file->bytes + offset, (size_t)found);
    return found < size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int file_write(sqlite3_file *base, const void *data, int size, sqlite3_int64 offset)
{
    struct scratch_file *file = (struct scratch_file *)base;
    int rc = offset + size > file->size ? file_truncate(base, offset + size) : SQLITE_OK;
    if (rc == SQLITE_OK)
        memcpy(file->bytes + offset, data, (size_t)size);
    return rc;
}

static int file_size(sqlite3_file *base, sqlite3_int64 *size)
{
    *size = ((struct scratch_file *)base)->size;
    return SQLITE_OK;
}

/* For syncing and locking. */
static int file_ignore(sqlite3_file *base, int level)
{
    (void)base, (void)level;
    return SQLITE_OK;
}

static int file_control(sqlite3_file *base, int request, void *argument)
{
    (void)base, (void)request, (void)argument;
    return SQLITE_NOTFOUND;
}

static int file_traits(sqlite3_file *base)
{
    (void)base;
    return 0;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *out, int flags, int *granted)
{
    (void)vfs;
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = file_close,
                                               .xRead = file_read,
                                               .xWrite = file_write,
                                               .xTruncate = file_truncate,
                                               .xSync = file_ignore,
                                               .xFileSize = file_size,
                                               .xLock = file_ignore,
                                               .xUnlock = file_ignore,
                                               .xFileControl = file_control,
                                               .xDeviceCharacteristics = file_traits};
    *(struct scratch_file *)out = (struct scratch_file){.base.pMethods = name ? NULL : &methods};
    if (granted)
        *granted = flags;
    return name ? SQLITE_CANTOPEN : SQLITE_OK;
}

/* SQLite asks for this before it does anything else with a name. */
static int refuse_path(sqlite3_vfs *vfs, const char *name, int size, char *out)
{
    (void)vfs, (void)name, (void)size, (void)out;
    return SQLITE_CANTOPEN;
}

void scratch_install(void)
{
    static sqlite3_vfs vfs;
    vfs = *sqlite3_vfs_find(NULL); /* for its clock and random numbers */
    vfs.zName = SCRATCH_VFS;
    vfs.szOsFile = sizeof(struct scratch_file);
    vfs.xOpen = open_file;
    vfs.xFullPathname = refuse_path;
    sqlite3_vfs_register(&vfs, false);
}
