/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/writer.h"

#include "lib/base/progress.h"
#include "lib/database/format.h"
#include "lib/database/metric_db.h"
#include "lib/database/staging.h"
#include "lib/database/values.h"
#include "lib/database/xml.h"

#define VALUES_READ_AT_ONCE 16384

struct database_writer {
    const struct database *db;
    const struct database_options *options;
    struct layout layout;
    struct tally sums;
    struct spread spread;        /* only with statistics */
    struct metric_db *metric_db; /* or NULL */
    VEC(struct db_thread) threads;
    FILE *values;
    uint64_t value_count, values_checksum, xml_bytes;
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
    writer->options = options;
    layout_build(&writer->layout, db);
    tally_init(&writer->sums, db, &writer->layout);
    if (options->statistics)
        spread_init(&writer->spread, db, &writer->layout);
    if (options->metric_db && !(writer->metric_db = metric_db_begin(db, &writer->layout, err))) {
        database_writer_free(writer);
        return NULL;
    }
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
    values_sort(values, count);
    size_t kept = 0;
    for (size_t i = 0; i < count;) {
        struct db_value sum = values[i];
        double ticks = 0;
        for (; i < count && value_key(&values[i]) == value_key(&sum); i++)
            ticks += tally_to_ticks(&writer->sums, &values[i]);
        sum.value = ticks / writer->sums.ticks_per_unit[sum.metric];
        if (ticks > 0)
            values[kept++] = sum;
    }
    return kept;
}

static int open_values(struct database_writer *writer, struct error *err)
{
    if (writer->values)
        return 0;
    if (!(writer->values = staging_create(DATABASE_VALUES, err)))
        return -1;
    database_write_header(writer->values, VALUES_MAGIC, 0);
    return 0;
}

static int close_values(struct database_writer *writer, struct error *err)
{
    FILE *file = writer->values;
    writer->values = NULL;
    return staging_close(file, DATABASE_VALUES, err);
}

typedef int thread_taker(struct database_writer *writer, size_t thread,
                         const struct db_value *values, size_t count, struct error *err);

/* In the order of the threads, as the last bit of a sum depends on it. */
static int add_to_sums(struct database_writer *writer, size_t index, const struct db_value *values,
                       size_t count, struct error *err)
{
    (void)err;
    struct db_thread thread = writer->db->threads.at[index];
    thread.first_value = writer->value_count;
    thread.value_count = count;
    vec_push(&writer->threads, thread);
    writer->value_count += count;
    writer->values_checksum = values_checksum(writer->values_checksum, values, count);
    tally_add(&writer->sums, values, count);
    if (writer->options->statistics)
        spread_add_thread(&writer->spread, values, count);
    return 0;
}

static int add_to_metric_db(struct database_writer *writer, size_t thread,
                            const struct db_value *values, size_t count, struct error *err)
{
    return writer->metric_db ? metric_db_add_thread(writer->metric_db, thread, values, count, err)
                             : 0;
}

int database_writer_add_thread(struct database_writer *writer, const struct db_value *values,
                               size_t count, struct error *err)
{
    if (open_values(writer, err) < 0)
        return -1;
    if (count && fwrite(values, sizeof *values, count, writer->values) != count)
        return close_values(writer, err);
    size_t thread = writer->threads.count;
    return add_to_sums(writer, thread, values, count, err)
               ?: add_to_metric_db(writer, thread, values, count, err);
}

/* Hands over each of these threads in turn, with the values that bulk.h has written for it. */
static int read_back(struct database_writer *writer, size_t first, size_t end, thread_taker *take,
                     struct error *err)
{
    const struct db_thread *threads = writer->db->threads.at;
    VEC(struct db_value) values = {0};
    struct bulk bulk;
    int rc = bulk_open(&bulk, BULK_VALUES, false, err);
    progress_expect(end - first);
    for (size_t next = first; rc == 0 && first < end;) {
        uint64_t start = threads[first].first_value;
        for (values.count = 0; next < end && values.count < VALUES_READ_AT_ONCE; next++)
            values.count += threads[next].value_count;
        vec_reserve(&values, values.count + 1);
        rc = bulk_read(&bulk, start * sizeof *values.at, values.at,
                       values.count * sizeof *values.at, err);
        progress_advance(next - first);
        for (; rc == 0 && first < next; first++)
            rc = take(writer, first, values.at + (threads[first].first_value - start),
                      threads[first].value_count, err);
    }
    vec_free(&values);
    return bulk_close(&bulk, rc, err);
}

int database_writer_add_metric_db(struct database_writer *writer, size_t first_thread,
                                  size_t end_thread, struct error *err)
{
    return writer->metric_db ? read_back(writer, first_thread, end_thread, add_to_metric_db, err)
                             : 0;
}

struct section {
    struct section_header header; /* with an offset if it is in the file already */
    const void *items;
};

/* Those that are not in the file go to its `end`. */
static void write_sections(FILE *out, struct section *sections, uint64_t end)
{
    static const char padding[SECTION_ALIGNMENT];
    fseeko(out, (off_t)end, SEEK_SET);
    for (struct section *section = sections; section < sections + INDEX_SECTION_COUNT; section++) {
        struct section_header *header = &section->header;
        if (header->offset)
            continue;
        size_t size = header->count * header->item_size;
        header->offset = end;
        header->checksum = hash_bytes(header->id, section->items, size);
        if (size)
            fwrite(section->items, 1, size, out);
        fwrite(padding, 1, -size % SECTION_ALIGNMENT, out);
        end += size + -size % SECTION_ALIGNMENT;
    }
    fseeko(out, 0, SEEK_SET);
    database_write_header(out, INDEX_MAGIC, INDEX_SECTION_COUNT);
    for (const struct section *at = sections; at < sections + INDEX_SECTION_COUNT; at++)
        fwrite(&at->header, sizeof at->header, 1, out);
}

/* Returns where it ends. */
static uint64_t locate_section(struct section *sections, uint32_t id, uint64_t offset,
                               uint64_t count, uint64_t checksum)
{
    struct section_header *header = &sections[id - SECTION_SUMMARY].header;
    *header = (struct section_header){id, header->item_size, offset, count, checksum};
    return offset + count * header->item_size;
}

static double *inclusive_by_context(const struct database_writer *writer)
{
    size_t context_count = writer->db->contexts.count, metric_count = writer->db->metrics.count;
    double *inclusive = alloc_zeroed(metric_count * context_count, sizeof *inclusive);
    for (size_t i = 0; i < context_count; i++)
        for (size_t metric = 0; metric < metric_count; metric++)
            inclusive[metric * context_count + i] =
                tally_value(&writer->sums, writer->layout.node_of_context[i], metric, false);
    return inclusive;
}

/* `rows` is NULL if they are in `db`. Closes the file. */
static int write_index(const struct database_writer *writer, FILE *out,
                       const struct bulk_rows *rows, struct error *err)
{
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
                                    .xml_bytes = writer->xml_bytes,
                                    .values_checksum = writer->values_checksum};
#define SECTION(id, field) {{id, sizeof *db.field.at, .count = db.field.count}, db.field.at},
    struct section sections[INDEX_SECTION_COUNT] = {
        {{SECTION_SUMMARY, sizeof summary, .count = 1}, &summary}, INDEX_ARRAYS(SECTION)};
#undef SECTION
    uint64_t end = INDEX_HEADERS_SIZE;
    if (rows) {
        end = locate_section(sections, SECTION_cells, end, rows->cell_count, rows->cells_checksum);
        end = locate_section(sections, SECTION_quality, end, rows->quality_count,
                             rows->quality_checksum);
    }
    write_sections(out, sections, end);
    free(inclusive);
    return staging_close(out, DATABASE_INDEX, err);
}

/* Once every thread is in the sums. */
static int write_summaries(struct database_writer *writer, const struct database *db,
                           size_t *xml_depth, struct error *err)
{
    if (writer->metric_db && metric_db_finish(writer->metric_db, err) < 0)
        return -1;
    tally_sum(&writer->sums, EXCLUSIVE_AS_HPCVIEWER);

    FILE *out = staging_create(DATABASE_XML, err);
    if (!out)
        return -1;
    struct xml_content content = {db, writer->options, &writer->layout, &writer->sums,
                                  &writer->spread};
    *xml_depth = xml_write(out, &content);
    writer->xml_bytes = (uint64_t)ftello(out);
    return staging_close(out, DATABASE_XML, err);
}

int database_writer_finish(struct database_writer *writer, size_t *xml_depth, struct error *err)
{
    if (open_values(writer, err) < 0 || close_values(writer, err) < 0 ||
        write_summaries(writer, writer->db, xml_depth, err) < 0)
        return -1;
    FILE *out = staging_create(DATABASE_INDEX, err);
    return out ? write_index(writer, out, NULL, err) : -1;
}

int database_writer_summarise_bulk(struct database_writer *writer, size_t *xml_depth,
                                   struct error *err)
{
    char *path = staging_path(DATABASE_INDEX);
    struct mapping index = {0}; /* the XML's formulas are in a table */
    progress_expect(writer->layout.nodes.count);
    int rc = read_back(writer, 0, writer->db->threads.count, add_to_sums, err)
                 ?: mapping_open(&index, path, err);
    if (rc == 0) {
        struct database db = *writer->db;
        db.cells.at = (const union db_cell *)((const char *)index.data + INDEX_HEADERS_SIZE);
        rc = write_summaries(writer, &db, xml_depth, err);
    }
    mapping_close(&index);
    free(path);
    return rc;
}

int database_writer_finish_bulk(struct database_writer *writer, const struct bulk_rows *rows,
                                struct error *err)
{
    char *path = staging_path(DATABASE_INDEX);
    FILE *out = fopen(path, "r+e");
    int rc = out ? write_index(writer, out, rows, err) : staging_cannot_write(DATABASE_INDEX, err);
    free(path);
    return rc;
}
