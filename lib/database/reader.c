/* SPDX-License-Identifier: BSD-3-Clause */
/* reader.c - maps a database's files and finds the arrays in them. */
#include <stdio.h>
#include <sys/stat.h>

#include "lib/base/alloc.h"
#include "lib/base/cursor.h"
#include "lib/database/checksum.h"
#include "lib/database/draft.h"
#include "lib/database/format.h"

#define REMEDY "run hpcprof again"

int database_damaged(struct error *err, const char *how)
{
    return error_set(err, "damaged (%s); " REMEDY, how);
}

int database_read_header(struct file_header *header, struct cursor *bytes, const char *magic,
                         struct error *err)
{
    cursor_copy(bytes, header, sizeof *header);
    if (bytes->failed)
        return database_damaged(err, "cut short");
    if (memcmp(header->magic, magic, sizeof header->magic) != 0 || header->version == 0)
        return database_damaged(err, "it does not begin as it should");
    if (header->version > DATABASE_VERSION)
        return error_set(err, "format version %u is newer than %d; use a newer Plumbline",
                         header->version, DATABASE_VERSION);
    return 0;
}

struct section_table {
    struct mapping file;
    const struct section_header *at;
    size_t count;
};

/* The section's items, or NULL. Sections that nobody asks for are from a later release. */
static const void *find_section(const struct section_table *table, uint32_t id, size_t item_size,
                                size_t *count, struct error *err)
{
    const struct section_header *section = table->at, *end = table->at + table->count;
    while (section < end && section->id != id)
        section++;
    const char *fault = NULL, *bytes = table->file.data;
    if (section == end)
        fault = "a section is missing";
    else if (section->item_size != item_size || section->offset % SECTION_ALIGNMENT)
        fault = "a section is misshapen";
    else if (section->offset > table->file.size ||
             section->count > (table->file.size - section->offset) / item_size)
        fault = "cut short";
    else if (!checksum_holds(section->checksum, id, bytes + section->offset,
                             section->count * item_size))
        fault = "wrong checksum";
    if (fault) {
        database_damaged(err, fault);
        return NULL;
    }
    *count = section->count;
    return bytes + section->offset;
}

static int decode_summary(struct database *db, struct index_summary *summary,
                          const struct section_table *table, struct error *err)
{
    size_t count;
    const struct index_summary *found =
        find_section(table, SECTION_SUMMARY, sizeof *summary, &count, err);
    if (!found)
        return -1;
    if (count != 1)
        return database_damaged(err, "no summary");
    *summary = *found;
    db->title = summary->title;
    db->run_id = summary->run_id;
    db->world_size = summary->world_size;
    db->input_bytes = summary->input_bytes;
    return 0;
}

int database_decode_index(struct database *db, struct index_summary *summary, struct mapping file,
                          struct error *err)
{
    struct cursor bytes = cursor_over(file.data, file.size);
    struct file_header header;
    if (database_read_header(&header, &bytes, INDEX_MAGIC, err) < 0)
        return -1;
    struct section_table table = {file, NULL, header.section_count};
    table.at = cursor_take(&bytes, table.count * sizeof *table.at);
    if (!table.at)
        return database_damaged(err, "cut short");
    if (decode_summary(db, summary, &table, err) < 0)
        return -1;
#define DECODE(id, field)                                                                          \
    db->field.at = find_section(&table, id, sizeof *db->field.at, &db->field.count, err);          \
    if (!db->field.at)                                                                             \
        return -1;
    INDEX_ARRAYS(DECODE)
#undef DECODE
    struct error cause;
    return database_check_index(db, &cause) < 0 ? database_damaged(err, cause.text) : 0;
}

int database_decode_values(struct database *db, const struct index_summary *summary,
                           struct mapping file, struct error *err)
{
    struct cursor bytes = cursor_over(file.data, file.size);
    struct file_header header;
    if (database_read_header(&header, &bytes, VALUES_MAGIC, err) < 0)
        return -1;
    if (header.section_count)
        return database_damaged(err, "it does not begin as it should");
    db->values.at = (const struct db_value *)bytes.at;
    db->values.count = bytes.left / sizeof *db->values.at;
    struct error cause;
    if (database_check_values(db, &cause) < 0)
        return database_damaged(err, cause.text);
    uint64_t checksum = 0;
    for (size_t i = 0; i < db->threads.count; i++) {
        const struct db_thread *thread = &db->threads.at[i];
        checksum =
            values_checksum(checksum, db->values.at + thread->first_value, thread->value_count);
    }
    return checksum == summary->values_checksum ? 0 : database_damaged(err, "wrong checksum");
}

static int blame(const char *directory, const char *name, struct error *err)
{
    return error_prefix(err, "%s/%s", directory, name);
}

/* We never read the XML, but a copy that lost part of it should be noticed while it can be redone.
 */
static int check_xml(const struct index_summary *summary, const char *directory, struct error *err)
{
    char *path = alloc_format("%s/" DATABASE_XML, directory);
    struct stat status;
    int rc = stat(path, &status) < 0 ? error_set(err, "%m") : 0;
    if (rc == 0 && (uint64_t)status.st_size != summary->xml_bytes)
        rc = database_damaged(err, "not the size at which it was written");
    free(path);
    return rc < 0 ? blame(directory, DATABASE_XML, err) : 0;
}

static int open_files(struct database *db, const char *directory, struct error *err)
{
    struct database_files *files = db->files;
    struct index_summary summary = {0};
    if (!(files->directory = realpath(directory, NULL)))
        return error_set(err, "%s: %m", directory);
    if (database_map_file(&files->index, directory, DATABASE_INDEX, err) < 0)
        return -1;
    if (database_decode_index(db, &summary, files->index, err) < 0)
        return blame(directory, DATABASE_INDEX, err);
    files->lines = database_mark_lines(db);
    if (database_map_file(&files->values, directory, DATABASE_VALUES, err) < 0)
        return -1;
    if (database_decode_values(db, &summary, files->values, err) < 0)
        return blame(directory, DATABASE_VALUES, err);
    return check_xml(&summary, directory, err) ?: database_open_timeline(db, directory, err);
}

int database_open(struct database *out, const char *directory, struct error *err)
{
    *out = (struct database){.files = alloc_zeroed(1, sizeof *out->files)};
    int rc = open_files(out, directory, err);
    if (rc < 0)
        database_close(out);
    return rc;
}

void database_close(struct database *db)
{
    if (db->files) {
        mapping_close(&db->files->index);
        mapping_close(&db->files->values);
        for (size_t kind = 0; kind < TIMELINE_KINDS; kind++)
            mapping_close(&db->files->timeline[kind]);
        free(db->files->is_checked);
        free(db->files->lines);
        if (db->files->draft)
            draft_free(db->files->draft);
        free(db->files->draft);
        free(db->files->directory);
        free(db->files);
    }
    *db = (struct database){0};
}
