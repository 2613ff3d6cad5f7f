/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/timeline.h"

#include <math.h>
#include <stdatomic.h>

#include "lib/base/alloc.h"
#include "lib/database/format.h"
#include "lib/database/staging.h"

#define LATEST_NS (INT64_MAX / 2) /* so that a time and a duration can be added */

static bool samples_are_sound(const struct database *db, const void *records, size_t count)
{
    const struct db_sample *samples = records;
    for (size_t i = 0; i < count; i++) {
        const struct db_sample *sample = &samples[i];
        if (sample->context >= db->contexts.count || sample->metric >= db->metrics.count ||
            !is_marked(db->files->lines, sample->context) || !isfinite(sample->value) ||
            sample->value < 0 || sample->time_ns > LATEST_NS ||
            (i && sample->time_ns < sample[-1].time_ns))
            return false;
    }
    return true;
}

static bool slices_are_sound(const struct database *db, const void *records, size_t count)
{
    const struct db_slice *slices = records;
    for (size_t i = 0; i < count; i++) {
        const struct db_slice *slice = &slices[i];
        bool nests = slice->parent == DATABASE_NONE
                         ? slice->depth == 0
                         : slice->parent < i && slice->depth == slices[slice->parent].depth + 1;
        if (!nests || slice->name >= db->strings.count || slice->start_ns > LATEST_NS ||
            slice->duration_ns < SLICE_OPEN || slice->duration_ns > LATEST_NS ||
            (i && slice->start_ns < slice[-1].start_ns))
            return false;
    }
    return true;
}

static const struct {
    const char *name, *magic;
    size_t record_size;
    bool (*are_sound)(const struct database *db, const void *records, size_t count);
} kinds[TIMELINE_KINDS] = {
    [TIMELINE_SAMPLES] = {DATABASE_SAMPLES, SAMPLES_MAGIC, sizeof(struct db_sample),
                          samples_are_sound},
    [TIMELINE_SLICES] = {DATABASE_SLICES, SLICES_MAGIC, sizeof(struct db_slice), slices_are_sound},
};

uint64_t database_record_count(const struct database *db, enum timeline_kind kind)
{
    if (!db->timelines.count)
        return 0;
    const struct db_extent *last = &db->timelines.at[db->timelines.count - 1].extents[kind];
    return last->first + last->count;
}

int database_decode_timeline(struct database *db, enum timeline_kind kind, struct mapping file,
                             struct error *err)
{
    struct cursor bytes = cursor_over(file.data, file.size);
    struct file_header header;
    if (database_read_header(&header, &bytes, kinds[kind].magic, err) < 0)
        return -1;
    uint64_t used = 0, room = bytes.left / kinds[kind].record_size;
    for (size_t i = 0; i < db->timelines.count; i++) {
        const struct db_extent *extent = &db->timelines.at[i].extents[kind];
        if (extent->first != used || extent->count > room - used)
            return database_damaged(err, "cut short");
        used += extent->count;
    }
    db->timeline_records[kind] = bytes.at;
    return 0;
}

static bool has_records(const struct database *db, enum timeline_kind kind)
{
    for (size_t i = 0; i < db->timelines.count; i++)
        if (db->timelines.at[i].extents[kind].count || db->timelines.at[i].extents[kind].first)
            return true;
    return false;
}

int database_open_timeline(struct database *db, const char *directory, struct error *err)
{
    db->files->is_checked = alloc_zeroed(db->timelines.count, sizeof *db->files->is_checked);
    int rc = 0;
    for (enum timeline_kind kind = 0; rc == 0 && kind < TIMELINE_KINDS; kind++) {
        if (!has_records(db, kind))
            continue;
        char *path = alloc_format("%s/%s", directory, kinds[kind].name);
        rc = database_map_file(&db->files->timeline[kind], directory, kinds[kind].name, err);
        if (rc == 0 && database_decode_timeline(db, kind, db->files->timeline[kind], err) < 0)
            rc = error_prefix(err, "%s", path);
        free(path);
    }
    return rc;
}

static int find_records(const void **out, size_t *count, const struct database *db,
                        enum timeline_kind kind, size_t thread, struct error *err)
{
    *out = NULL;
    *count = 0;
    const struct db_extent *extent =
        db->timelines.count ? &db->timelines.at[thread].extents[kind] : NULL;
    if (!extent || !extent->count)
        return 0;
    size_t size = kinds[kind].record_size;
    const void *records = (const char *)db->timeline_records[kind] + extent->first * size;
    if (db->files && !db->files->draft && !db->files->is_checked[thread][kind]) {
        if (hash_bytes(kind, records, extent->count * size) != extent->checksum ||
            !kinds[kind].are_sound(db, records, extent->count)) {
            database_damaged(err, "a thread's records are not as they were written");
            return error_prefix(err, "%s/%s", db->files->directory, kinds[kind].name);
        }
        db->files->is_checked[thread][kind] = true;
    }
    *out = records;
    *count = extent->count;
    return 0;
}

int database_samples(db_samples *out, const struct database *db, size_t thread, struct error *err)
{
    const void *records;
    int rc = find_records(&records, &out->count, db, TIMELINE_SAMPLES, thread, err);
    out->at = records;
    return rc;
}

int database_slices(db_slices *out, const struct database *db, size_t thread, struct error *err)
{
    const void *records;
    int rc = find_records(&records, &out->count, db, TIMELINE_SLICES, thread, err);
    out->at = records;
    return rc;
}

static size_t count_before(db_samples samples, size_t low, uint64_t time_ns)
{
    for (size_t high = samples.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (samples.at[middle].time_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

db_samples samples_between(db_samples samples, uint64_t start_ns, uint64_t end_ns)
{
    if (!samples.count)
        return samples;
    size_t first = count_before(samples, 0, start_ns);
    return (db_samples){samples.at + first, count_before(samples, first, end_ns) - first};
}

uint64_t database_start_ns(const struct database *db)
{
    uint64_t start_ns = db->processes.count ? UINT64_MAX : 0;
    for (size_t i = 0; i < db->processes.count; i++)
        if (db->processes.at[i].start_ns < start_ns)
            start_ns = db->processes.at[i].start_ns;
    return start_ns;
}

uint64_t database_end_ns(const struct database *db)
{
    uint64_t end_ns = 0;
    for (size_t i = 0; i < db->processes.count; i++)
        if (db->processes.at[i].start_ns + db->processes.at[i].elapsed_ns > end_ns)
            end_ns = db->processes.at[i].start_ns + db->processes.at[i].elapsed_ns;
    return end_ns;
}

struct db_extent timeline_extent(enum timeline_kind kind, uint64_t first, const void *records,
                                 size_t count)
{
    return (struct db_extent){first, count,
                              hash_bytes(kind, records, count * kinds[kind].record_size)};
}

int timeline_writer_add(struct timeline_writer *writer, struct db_timeline *thread,
                        const void *records, size_t count, struct error *err)
{
    enum timeline_kind kind = writer->kind;
    size_t size = count * kinds[kind].record_size;
    thread->extents[kind] = timeline_extent(kind, writer->count, records, count);
    writer->count += count;
    if (count && !writer->file) {
        if (!(writer->file = staging_create(kinds[kind].name, err)))
            return -1;
        database_write_header(writer->file, kinds[kind].magic, 0);
    }
    if (count && fwrite(records, 1, size, writer->file) != size)
        return timeline_writer_close(writer, err);
    return 0;
}

int timeline_writer_close(struct timeline_writer *writer, struct error *err)
{
    FILE *file = writer->file;
    writer->file = NULL;
    return file ? staging_close(file, kinds[writer->kind].name, err) : 0;
}
