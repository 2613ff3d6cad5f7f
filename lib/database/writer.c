/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/writer.h"

#include "lib/database/format.h"
#include "lib/database/metric_db.h"
#include "lib/database/staging.h"
#include "lib/database/xml.h"

struct database_writer {
    const struct database *db;
    struct database_options options;
    struct layout layout;
    struct tally sums;
    struct spread spread;        /* only with statistics */
    struct metric_db *metric_db; /* or NULL */
    VEC(struct db_thread) threads;
    FILE *values;
    uint64_t value_count, values_checksum;
};

void database_write_header(FILE *out, const char *magic, uint32_t section_count)
{
    struct file_header header = {.version = DATABASE_VERSION, .section_count = section_count};
    memcpy(header.magic, magic, sizeof header.magic);
    fwrite(&header, sizeof header, 1, out);
}

struct database_writer *database_writer_begin(const struct database *db,
                                              const struct database_options *options,
                                              struct error *err)
{
    struct database_writer *writer = alloc_zeroed(1, sizeof *writer);
    writer->db = db;
    writer->options = *options;
    layout_build(&writer->layout, db);
    tally_init(&writer->sums, db, &writer->layout);
    if (options->statistics)
        spread_init(&writer->spread, db, &writer->layout);
    if ((options->metric_db && !(writer->metric_db = metric_db_begin(db, &writer->layout, err))) ||
        !(writer->values = staging_create(DATABASE_VALUES, err))) {
        database_writer_free(writer);
        return NULL;
    }
    database_write_header(writer->values, VALUES_MAGIC, 0);
    return writer;
}

void database_writer_free(struct database_writer *writer)
{
    if (writer->values)
        fclose(writer->values);
    if (writer->metric_db)
        metric_db_free(writer->metric_db);
    spread_free(&writer->spread);
    tally_free(&writer->sums);
    layout_free(&writer->layout);
    vec_free(&writer->threads);
    free(writer);
}

size_t database_writer_combine(const struct database_writer *writer, struct db_value *values,
                               size_t count)
{
    if (count)
        qsort(values, count, sizeof *values, database_compare_values);
    size_t kept = 0;
    for (size_t i = 0; i < count;) {
        struct db_value sum = values[i];
        double ticks = 0;
        for (; i < count && database_compare_values(&sum, &values[i]) == 0; i++)
            ticks += tally_to_ticks(&writer->sums, &values[i]);
        sum.value = ticks / writer->sums.ticks_per_unit[sum.metric];
        if (ticks > 0)
            values[kept++] = sum;
    }
    return kept;
}

static int close_values(struct database_writer *writer, struct error *err)
{
    FILE *file = writer->values;
    writer->values = NULL;
    return staging_close(file, DATABASE_VALUES, err);
}

int database_writer_add_thread(struct database_writer *writer, const struct db_value *values,
                               size_t count, struct error *err)
{
    size_t index = writer->threads.count;
    struct db_thread thread = writer->db->threads.at[index];
    thread.first_value = writer->value_count;
    thread.value_count = count;
    vec_push(&writer->threads, thread);

    writer->value_count += count;
    writer->values_checksum = values_checksum(writer->values_checksum, values, count);
    if (count && fwrite(values, sizeof *values, count, writer->values) != count)
        return close_values(writer, err);

    tally_add(&writer->sums, values, count);
    if (writer->options.statistics)
        spread_add_thread(&writer->spread, values, count);
    return writer->metric_db ? metric_db_add_thread(writer->metric_db, index, values, count, err)
                             : 0;
}

struct section {
    uint32_t id, item_size;
    const void *items;
    size_t count;
};

static void write_sections(FILE *out, const struct section *sections, uint32_t count)
{
    static const char padding[SECTION_ALIGNMENT];
    database_write_header(out, INDEX_MAGIC, count);
    uint64_t offset = sizeof(struct file_header) + count * sizeof(struct section_header);
    for (const struct section *section = sections; section < sections + count; section++) {
        size_t size = section->count * section->item_size;
        struct section_header header = {section->id, section->item_size, offset, section->count,
                                        hash_bytes(section->id, section->items, size)};
        fwrite(&header, sizeof header, 1, out);
        offset += size + -size % SECTION_ALIGNMENT;
    }
    for (const struct section *section = sections; section < sections + count; section++) {
        size_t size = section->count * section->item_size;
        if (size)
            fwrite(section->items, 1, size, out);
        fwrite(padding, 1, -size % SECTION_ALIGNMENT, out);
    }
}

static double *inclusive_by_context(const struct database_writer *writer)
{
    size_t context_count = writer->db->contexts.count, metric_count = writer->db->metrics.count;
    double *inclusive = alloc_zeroed(metric_count * context_count, sizeof *inclusive);
    for (size_t metric = 0; metric < metric_count; metric++)
        for (size_t i = 0; i < context_count; i++)
            inclusive[metric * context_count + i] =
                tally_value(&writer->sums, writer->layout.node_of_context[i], metric, false);
    return inclusive;
}

static int write_index(const struct database_writer *writer, uint64_t xml_bytes, struct error *err)
{
    FILE *out = staging_create(DATABASE_INDEX, err);
    if (!out)
        return -1;
    struct database db = *writer->db;
    double *inclusive = inclusive_by_context(writer);
    db.inclusive.at = inclusive;
    db.inclusive.count = db.metrics.count * db.contexts.count;
    db.threads.at = writer->threads.at;
    db.threads.count = writer->threads.count;
    struct index_summary summary = {.title = db.title,
                                    .run_id = db.run_id,
                                    .world_size = db.world_size,
                                    .input_bytes = db.input_bytes,
                                    .xml_bytes = xml_bytes,
                                    .values_checksum = writer->values_checksum};
#define SECTION(id, field) {id, sizeof *db.field.at, db.field.at, db.field.count},
    const struct section sections[] = {{SECTION_SUMMARY, sizeof summary, &summary, 1},
                                       INDEX_ARRAYS(SECTION)};
#undef SECTION
    write_sections(out, sections, COUNT_OF(sections));
    free(inclusive);
    return staging_close(out, DATABASE_INDEX, err);
}

int database_writer_finish(struct database_writer *writer, size_t *xml_depth, struct error *err)
{
    if (close_values(writer, err) < 0 ||
        (writer->metric_db && metric_db_finish(writer->metric_db, err) < 0))
        return -1;
    tally_sum(&writer->sums, EXCLUSIVE_AS_HPCVIEWER);

    FILE *out = staging_create(DATABASE_XML, err);
    if (!out)
        return -1;
    struct xml_content content = {writer->db, &writer->options, &writer->layout, &writer->sums,
                                  &writer->spread};
    *xml_depth = xml_write(out, &content);
    uint64_t xml_bytes = (uint64_t)ftello(out);
    if (staging_close(out, DATABASE_XML, err) < 0)
        return -1;
    return write_index(writer, xml_bytes, err);
}
