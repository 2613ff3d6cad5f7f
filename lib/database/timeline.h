/* SPDX-License-Identifier: BSD-3-Clause */
/* timeline.h - each thread's samples and named intervals, in order of time.
 * Times are nanoseconds since the Unix epoch, lined up as lib/measurement/clock.h says.
 * Cost:    the files are mapped, and a thread's part is checked when it is first asked for.
 * Threads: any number may read at once. */
#pragma once

#include <stdio.h>

#include "lib/database/database.h"

#define SAMPLE_NO_CPU UINT16_MAX

/* On a thinned timeline, it also stands for the samples near it that were left out. */
struct db_sample {
    uint64_t time_ns;
    double value;
    uint32_t context; /* a line */
    uint16_t cpu;
    uint8_t metric, in_kernel;
};

#define SLICE_OPEN (-1)

/* One of the program's intervals. A thread's are in order of start, the outer ones first. */
struct db_slice {
    uint64_t start_ns;
    int64_t duration_ns; /* 0 for a mark; SLICE_OPEN if it never ended */
    uint32_t name;
    uint32_t parent; /* counts within the thread's; or DATABASE_NONE */
    uint32_t depth;
    uint32_t reserved;
};

typedef DB_ARRAY(struct db_sample) db_samples;
typedef DB_ARRAY(struct db_slice) db_slices;

/* Both are empty for a thread or a database with none, and fail if the file is damaged. */
int database_samples(db_samples *out, const struct database *db, size_t thread, struct error *err);
int database_slices(db_slices *out, const struct database *db, size_t thread, struct error *err);

/* Those taken from `start_ns` until before `end_ns`. */
db_samples samples_between(db_samples samples, uint64_t start_ns, uint64_t end_ns);

/* UINT64_MAX if it never ended. */
static inline uint64_t slice_end_ns(const struct db_slice *slice)
{
    return slice->duration_ns < 0 ? UINT64_MAX : slice->start_ns + (uint64_t)slice->duration_ns;
}

/* Of all threads. */
uint64_t database_record_count(const struct database *db, enum timeline_kind kind);

/* When the first process started, and when the last was last seen. */
uint64_t database_start_ns(const struct database *db);
uint64_t database_end_ns(const struct database *db);

/* What the index says of a thread's records, which follow `first` others in their file. */
struct db_extent timeline_extent(enum timeline_kind kind, uint64_t first, const void *records,
                                 size_t count);

/* Writes one of the two files into the staging directory, if it comes to hold anything. Set `kind`,
 * add every thread in turn, and close it even after a failure. */
struct timeline_writer {
    enum timeline_kind kind;
    FILE *file;
    uint64_t count;
};

int timeline_writer_add(struct timeline_writer *writer, struct db_timeline *thread,
                        const void *records, size_t count, struct error *err);
int timeline_writer_close(struct timeline_writer *writer, struct error *err);
