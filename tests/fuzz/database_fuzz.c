/* SPDX-License-Identifier: BSD-3-Clause */
/* The database's reader. The input is an index, whose checksums are mended so that changes reach
 * the checks; its last bytes serve as the values. What is accepted is walked as a viewer would. */
#include <assert.h>

#include "lib/base/alloc.h"
#include "lib/database/format.h"
#include "lib/database/tally.h"
#include "lib/database/timeline.h"

static void mend_checksums(unsigned char *bytes, size_t size)
{
    struct section_header *sections = (struct section_header *)(bytes + sizeof(struct file_header));
    for (size_t i = 0; i < 16 && sizeof(struct file_header) + (i + 1) * sizeof *sections <= size;
         i++) {
        uint64_t length = sections[i].count * sections[i].item_size;
        if (i < ((struct file_header *)bytes)->section_count && sections[i].offset <= size &&
            length <= size - sections[i].offset)
            sections[i].checksum = hash_bytes(sections[i].id, bytes + sections[i].offset, length);
    }
}

static void walk_tree(const struct database *db)
{
    for (size_t i = 0; i < db->contexts.count; i++) {
        const struct db_context *context = &db->contexts.at[i];
        const struct db_scope *scope = &db->scopes.at[context->scope];
        assert(context->parent < i || context->parent == DATABASE_NONE);
        assert(strlen(database_text(db, db->scopes.at[scope->function].name)) < db->strings.count);
        for (size_t child = i + 1; child < context->end; child = db->contexts.at[child].end)
            assert(db->contexts.at[child].parent == i && scope->kind != CONTEXT_LINE);
    }
    for (size_t i = 0; i < db->threads.count; i++)
        assert(db->processes.at[db->threads.at[i].process].rank < (int64_t)db->world_size);
}

static void sum_values(const struct database *db)
{
    struct layout layout;
    struct tally tally;
    layout_build(&layout, db);
    tally_init(&tally, db, &layout);
    for (size_t i = 0; i < db->threads.count; i++)
        tally_add(&tally, db->values.at + db->threads.at[i].first_value,
                  db->threads.at[i].value_count);
    tally_sum(&tally, EXCLUSIVE_AS_HPCVIEWER);
    tally_free(&tally);
    layout_free(&layout);
}

static void try_values(struct database *db, const struct index_summary *summary,
                       const uint8_t *data, size_t size)
{
    const struct db_thread *last =
        db->threads.count ? &db->threads.at[db->threads.count - 1] : NULL;
    size_t length = last ? (last->first_value + last->value_count) * sizeof(struct db_value) : 0;
    length = length < size ? length : size;
    struct file_header header = {VALUES_MAGIC, DATABASE_VERSION, 0};
    unsigned char *bytes = alloc_zeroed(sizeof header + length, 1);
    memcpy(mempcpy(bytes, &header, sizeof header), data + size - length, length);
    struct error err;
    database_decode_values(db, summary, (struct mapping){bytes, sizeof header + length}, &err);
    if (database_check_values(db, &err) == 0) /* whatever the checksum */
        sum_values(db);
    free(bytes);
}

/* The first thread's records are the input's last bytes, under a checksum that fits. */
static void try_timeline(struct database db, enum timeline_kind kind, const uint8_t *data,
                         size_t size)
{
    size_t record_size =
        kind == TIMELINE_SAMPLES ? sizeof(struct db_sample) : sizeof(struct db_slice);
    size_t count = size % 4, length = count * record_size;
    struct db_timeline timeline = {0};
    timeline.extents[kind] =
        (struct db_extent){0, count, hash_bytes(kind, data + size - length, length)};
    _Atomic bool is_checked[TIMELINE_KINDS] = {0};
    db.files = &(struct database_files){
        .directory = "fuzz", .is_checked = &is_checked, .lines = database_mark_lines(&db)};
    db.timelines.at = &timeline;
    db.timelines.count = 1;
    void *records = memcpy(alloc_zeroed(length, 1), data + size - length, length);
    db.timeline_records[kind] = records;
    db_samples samples;
    db_slices slices;
    struct error err;
    database_samples(&samples, &db, 0, &err);
    for (size_t i = 0; i < samples.count; i++)
        assert(samples.at[i].context < db.contexts.count &&
               samples.at[i].metric < db.metrics.count);
    database_slices(&slices, &db, 0, &err);
    for (size_t i = 0; i < slices.count; i++)
        assert(slices.at[i].name < db.strings.count && slices.at[i].depth <= i);
    free(records);
    free(db.files->lines);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned char *bytes = memcpy(alloc_zeroed(size, 1), data, size);
    if (size >= sizeof(struct file_header))
        mend_checksums(bytes, size);
    struct database db = {0};
    struct index_summary summary;
    struct error err;
    if (database_decode_index(&db, &summary, (struct mapping){bytes, size}, &err) == 0) {
        walk_tree(&db);
        try_values(&db, &summary, data, size);
        try_timeline(db, TIMELINE_SAMPLES, data, size);
        try_timeline(db, TIMELINE_SLICES, data, size);
    }
    free(bytes);
    return 0;
}
