/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/bulk.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/database/format.h"
#include "lib/database/staging.h"

#define BYTES_READ_AT_ONCE (256 * 1024)

static const struct {
    const char *name, *magic;
    size_t start;
} kinds[BULK_KINDS] = {
    [BULK_SAMPLES] = {DATABASE_SAMPLES, SAMPLES_MAGIC, sizeof(struct file_header)},
    [BULK_SLICES] = {DATABASE_SLICES, SLICES_MAGIC, sizeof(struct file_header)},
    [BULK_VALUES] = {DATABASE_VALUES, VALUES_MAGIC, sizeof(struct file_header)},
    [BULK_ROWS] = {DATABASE_INDEX, INDEX_MAGIC, INDEX_HEADERS_SIZE},
};

int bulk_create(enum bulk_kind kind, uint64_t size, struct error *err)
{
    FILE *out = staging_create(kinds[kind].name, err);
    if (!out)
        return -1;
    database_write_header(out, kinds[kind].magic, 0);
    /* An NFS client that extends a file writes zeros over the rest of that page. */
    if (ftruncate(fileno(out), (off_t)(kinds[kind].start + size)) == 0)
        return staging_close(out, kinds[kind].name, err);
    staging_cannot_write(kinds[kind].name, err);
    fclose(out);
    return -1;
}

int bulk_open(struct bulk *out, enum bulk_kind kind, bool for_writing, struct error *err)
{
    char *path = staging_path(kinds[kind].name);
    /* Not both, or an NFS client would read whole pages and write them back over another's. */
    *out = (struct bulk){kind, open(path, (for_writing ? O_WRONLY : O_RDONLY) | O_CLOEXEC)};
    int rc = out->fd < 0 ? staging_cannot_write(kinds[kind].name, err) : 0;
    free(path);
    return rc;
}

int bulk_write(const struct bulk *bulk, uint64_t offset, const void *bytes, size_t size,
               struct error *err)
{
    if (files_write_at(bulk->fd, bytes, size, kinds[bulk->kind].start + offset))
        return 0;
    return staging_cannot_write(kinds[bulk->kind].name, err);
}

int bulk_read(const struct bulk *bulk, uint64_t offset, void *bytes, size_t size, struct error *err)
{
    ptrdiff_t got = files_read_at(bulk->fd, bytes, size, kinds[bulk->kind].start + offset);
    if (got == (ptrdiff_t)size)
        return 0;
    errno = got < 0 ? errno : EIO;
    return staging_cannot_write(kinds[bulk->kind].name, err);
}

int bulk_close(struct bulk *bulk, int rc, struct error *err)
{
    if (bulk->fd >= 0 && close(bulk->fd) < 0 && rc == 0)
        return staging_cannot_write(kinds[bulk->kind].name, err);
    return rc;
}

/* As hash_bytes would give for these whole words. */
static int find_checksum(uint64_t *out, const struct bulk *bulk, uint32_t section, uint64_t offset,
                         uint64_t size, struct error *err)
{
    void *buffer = alloc_resize(NULL, BYTES_READ_AT_ONCE, 1);
    uint64_t hash = hash_begin(section, size);
    int rc = 0;
    for (uint64_t done = 0, part; rc == 0 && done < size; done += part) {
        part = size - done < BYTES_READ_AT_ONCE ? size - done : BYTES_READ_AT_ONCE;
        rc = bulk_read(bulk, offset + done, buffer, part, err);
        hash = hash_words(hash, buffer, part / sizeof hash);
    }
    free(buffer);
    *out = hash_mix(hash, 0);
    return rc;
}

int bulk_check_rows(struct bulk_rows *rows, struct error *err)
{
    uint64_t cell_bytes = rows->cell_count * sizeof(union db_cell);
    struct bulk bulk;
    int rc = bulk_open(&bulk, BULK_ROWS, false, err)
                 ?: find_checksum(&rows->cells_checksum, &bulk, SECTION_cells, 0, cell_bytes, err)
                 ?: find_checksum(&rows->quality_checksum, &bulk, SECTION_quality, cell_bytes,
                                  rows->quality_count * sizeof(struct db_quality), err);
    return bulk_close(&bulk, rc, err);
}
