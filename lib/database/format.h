/* SPDX-License-Identifier: BSD-3-Clause */
/* format.h - the database's binary files, for the writer and the reader alone.
 * docs/formats/database.md gives the bytes. Files hold these numbers, so only append. */
#pragma once

#include <stdio.h>

#include "lib/base/cursor.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/database/database.h"

#define DATABASE_VERSION 1

#define DATABASE_VALUES "plumbline.values"
#define DATABASE_SAMPLES "plumbline.samples"
#define DATABASE_SLICES "plumbline.slices"
#define DATABASE_SOURCES "src/"
#define DATABASE_CHANGED_SOURCE " [changed since the build]" /* after its path in the XML */

#define INDEX_MAGIC "PLUMBIDX"
#define VALUES_MAGIC "PLUMBVAL"
#define SAMPLES_MAGIC "PLUMBSMP"
#define SLICES_MAGIC "PLUMBSLC"

struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t section_count; /* 0 in the file of values */
};

struct section_header {
    uint32_t id, item_size;
    uint64_t offset, count;
    uint64_t checksum;
};

#define SECTION_ALIGNMENT 8
#define SECTION_SUMMARY 1

struct index_summary {
    uint32_t title, run_id, world_size, reserved;
    uint64_t input_bytes;
    uint64_t xml_bytes;
    uint64_t values_checksum;
};

/* X(id, field) for each array of `struct database` that is a section of the index. */
#define INDEX_ARRAYS(X)                                                                            \
    X(2, strings)                                                                                  \
    X(3, metrics)                                                                                  \
    X(4, scopes)                                                                                   \
    X(5, contexts)                                                                                 \
    X(6, processes)                                                                                \
    X(7, threads)                                                                                  \
    X(8, quality)                                                                                  \
    X(9, sources)                                                                                  \
    X(10, inclusive)                                                                               \
    X(11, tables)                                                                                  \
    X(12, cells)                                                                                   \
    X(13, timelines)

#define SECTION_ENUMERATOR(id, field) SECTION_##field = (id),
enum {
    INDEX_ARRAYS(SECTION_ENUMERATOR) SECTION_END
};

#define INDEX_SECTION_COUNT (SECTION_END - SECTION_SUMMARY)
#define INDEX_HEADERS_SIZE                                                                         \
    (sizeof(struct file_header) + INDEX_SECTION_COUNT * sizeof(struct section_header))

/* Continues the checksum of the file of values over one thread's part. */
static inline uint64_t values_checksum(uint64_t so_far, const struct db_value *values, size_t count)
{
    return hash_bytes(so_far, values, count * sizeof *values);
}

struct database_files {
    char *directory; /* with no links in it */
    struct mapping index, values, timeline[TIMELINE_KINDS];
    _Atomic bool (*is_checked)[TIMELINE_KINDS]; /* by thread */
    uint64_t *lines;                            /* from database_mark_lines */
    struct draft *draft; /* in place of all those, if the database was imported */
};

/* Maps a file of the directory, unless it is a link that leads outside. The error names it. */
int database_map_file(struct mapping *out, const char *directory, const char *name,
                      struct error *err);

void database_write_header(FILE *out, const char *magic, uint32_t section_count);

/* Maps the files of the timeline. The error names the file. */
int database_open_timeline(struct database *db, const char *directory, struct error *err);

/* The reader's steps. Each gives only the cause as its error; the caller names the file. */

/* Each points `db` into the bytes of a file, and verifies all that it finds there. */
int database_decode_index(struct database *db, struct index_summary *summary, struct mapping file,
                          struct error *err);
int database_damaged(struct error *err, const char *how);
int database_read_header(struct file_header *header, struct cursor *bytes, const char *magic,
                         struct error *err);
int database_decode_timeline(struct database *db, enum timeline_kind kind, struct mapping file,
                             struct error *err);
int database_decode_values(struct database *db, const struct index_summary *summary,
                           struct mapping file, struct error *err);

/* Whether all that database.h promises is so: of everything but the values, and then of those. */
int database_check_index(const struct database *db, struct error *err);
int database_check_values(const struct database *db, struct error *err);

/* A bit for each context, set for a line. Values and samples lie all over the tree, and this stays
 * in the cache where the contexts would not. The caller frees it. */
uint64_t *database_mark_lines(const struct database *db);

static inline bool is_marked(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> index % 64 & 1;
}
