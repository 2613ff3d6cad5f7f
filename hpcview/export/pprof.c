/* SPDX-License-Identifier: BSD-3-Clause */
/* pprof.c - pprof's format: a protobuf, compressed with gzip. Its ids count from 1. */
#include <zlib.h>

#include "hpcview/export/costs.h"
#include "hpcview/export/export.h"
#include "hpcview/export/packing.h"
#include "hpcview/export/pprof.pb-c.h"
#include "lib/base/strtab.h"
#include "lib/base/text.h"

#define GZIP_WINDOW (MAX_WBITS + 16)

struct writer {
    FILE *out;
    const struct database *db;
    z_stream gzip;
    packed_bytes bytes;
    struct paths paths;
    struct costs costs;
    struct strtab texts;
    INTERNED(uint32_t) strings; /* in `texts` */
    frame_list locations;
    bool *is_location; /* by frame */
};

static void write_bytes(struct writer *writer, int flush)
{
    unsigned char block[1 << 14];
    writer->gzip.next_in = writer->bytes.at;
    writer->gzip.avail_in = (uInt)writer->bytes.count;
    do {
        writer->gzip.next_out = block;
        writer->gzip.avail_out = sizeof block;
        deflate(&writer->gzip, flush);
        fwrite(block, 1, sizeof block - writer->gzip.avail_out, writer->out);
    } while (!writer->gzip.avail_out);
    writer->bytes.count = 0;
}

static void write_part(struct writer *writer, Pprof__Profile part)
{
    part.base.descriptor = &pprof__profile__descriptor;
    if (packing_add(&writer->bytes, &part.base, 0))
        write_bytes(writer, Z_NO_FLUSH);
}

static uint32_t add_text(struct writer *writer, const char *text)
{
    char *printable = text_printable(text);
    size_t count = writer->strings.count;
    uint32_t index = intern(&writer->strings, strtab_add(&writer->texts, printable));
    if (index == count)
        write_part(writer, (Pprof__Profile){.n_string_table = 1, .string_table = &printable});
    free(printable);
    return index;
}

static uint32_t add_string(struct writer *writer, uint32_t offset)
{
    return add_text(writer, database_text(writer->db, offset));
}

static void write_header(struct writer *writer)
{
    static const char *const units[] = {
        [COST_NANOSECONDS] = "nanoseconds", [COST_BYTES] = "bytes", [COST_COUNT] = "count"};
    const struct database *db = writer->db;
    add_text(writer, ""); /* the format wants it first */
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = add_string(writer, db->metrics.at[writer->costs.metric].name);
    type.unit = add_text(writer, units[writer->costs.unit]);
    uint64_t comment = add_text(writer, export_title(writer->paths.profile).text);
    uint64_t start_ns = selection_start_ns(db), end_ns = selection_end_ns(db);
    write_part(writer, (Pprof__Profile){.sample_type = &type,
                                        .time_nanos = start_ns,
                                        .duration_nanos = end_ns > start_ns ? end_ns - start_ns : 0,
                                        .n_comment = 1,
                                        .comment = &comment});
}

/* A location takes in the frames that its own is inlined in. */
static void list_locations(struct writer *writer, uint32_t stack)
{
    const struct paths *paths = &writer->paths;
    writer->locations.count = 0;
    for (bool is_host = false; stack != DATABASE_NONE; stack = paths->stacks.at[stack].caller) {
        uint32_t frame = paths->stacks.at[stack].frame;
        if (!is_host) {
            vec_push(&writer->locations, frame + 1);
            writer->is_location[frame] = true;
        }
        is_host = paths->frames.at[frame].host != DATABASE_NONE;
    }
}

static Pprof__Label make_label(struct writer *writer, const char *key, const char *value)
{
    Pprof__Label label = PPROF__LABEL__INIT;
    label.key = add_text(writer, key);
    label.str = add_text(writer, value);
    return label;
}

/* The labels are texts, because pprof takes the number 0 for no label. */
static void write_samples(struct writer *writer, uint32_t thread)
{
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    Pprof__Label labels[2], *listed[] = {&labels[0], &labels[1]};
    costs_read_sums(&writer->costs, thread);
    if (thread != DATABASE_NONE && writer->costs.total) {
        const struct db_thread *about = &writer->db->threads.at[thread];
        int32_t rank = writer->db->processes.at[about->process].rank;
        labels[0] = make_label(writer, "rank", rank < 0 ? "none" : label_format("%d", rank).text);
        labels[1] = make_label(writer, "thread", label_format("%u", about->number).text);
        sample.n_label = COUNT_OF(labels);
        sample.label = listed;
    }
    for (size_t i = 0; i < writer->costs.list.count && !ferror(writer->out); i++) {
        list_locations(writer, writer->costs.list.at[i].stack);
        sample.n_location_id = writer->locations.count;
        sample.location_id = writer->locations.at;
        sample.n_value = 1;
        sample.value = &writer->costs.list.at[i].amount;
        write_part(writer, (Pprof__Profile){.sample = &sample});
    }
}

static void write_locations(struct writer *writer)
{
    const struct paths *paths = &writer->paths;
    VEC(Pprof__Line) lines = {0};
    Pprof__Line **listed = NULL;
    for (uint32_t frame = 0; frame < paths->frames.count; frame++) {
        if (!writer->is_location[frame])
            continue;
        lines.count = 0;
        for (uint32_t at = frame; at != DATABASE_NONE; at = paths->frames.at[at].host) {
            Pprof__Line line = PPROF__LINE__INIT;
            line.function_id = paths->frames.at[at].function + 1;
            line.line = paths->frames.at[at].line;
            vec_push(&lines, line);
        }
        listed = alloc_resize(listed, lines.count, sizeof(Pprof__Line *));
        for (size_t i = 0; i < lines.count; i++)
            listed[i] = &lines.at[i];
        Pprof__Location location = PPROF__LOCATION__INIT;
        location.id = frame + 1;
        location.mapping_id = paths->module_of.at[paths->frames.at[frame].function] + 1;
        location.n_line = lines.count;
        location.line = listed;
        write_part(writer, (Pprof__Profile){.location = &location});
    }
    vec_free(&lines);
    free(listed);
}

/* Given a system name, pprof would strip what is in angle brackets, which is all of a placeholder.
 */
static void write_functions(struct writer *writer)
{
    for (size_t i = 0; i < writer->paths.functions.count; i++) {
        const struct db_scope *scope = paths_function(&writer->paths, i);
        Pprof__Function function = PPROF__FUNCTION__INIT;
        function.id = i + 1;
        function.name = add_string(writer, scope->name);
        function.filename = add_string(writer, scope->file);
        function.start_line = scope->line;
        write_part(writer, (Pprof__Profile){.function = &function});
    }
}

/* The flags keep pprof from looking for the binaries. */
static void write_mappings(struct writer *writer)
{
    for (size_t i = 0; i < writer->paths.modules.count; i++) {
        Pprof__Mapping mapping = PPROF__MAPPING__INIT;
        mapping.id = i + 1;
        mapping.filename = add_string(writer, writer->paths.modules.at[i]);
        mapping.has_functions = mapping.has_filenames = true;
        mapping.has_line_numbers = mapping.has_inline_frames = true;
        write_part(writer, (Pprof__Profile){.mapping = &mapping});
    }
}

int export_pprof(FILE *out, const struct profile *profile, struct error *err)
{
    struct writer writer = {.out = out, .db = profile->db};
    if (deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY))
        return error_set(err, "cannot start compressing: out of memory");
    paths_init(&writer.paths, profile, true);
    costs_init(&writer.costs, &writer.paths, profile->metric);
    writer.is_location = alloc_zeroed(writer.paths.frames.count, sizeof *writer.is_location);
    write_header(&writer);
    if (costs_count_sums(&writer.costs) > COSTS_MOST_IN_FULL) {
        say("the threads are summed and have no tags, as apart they are more than pprof can open; "
            "--ranks selects fewer");
        write_samples(&writer, DATABASE_NONE);
    } else {
        for (uint32_t thread = 0; thread < writer.db->threads.count; thread++)
            write_samples(&writer, thread);
    }
    write_mappings(&writer);
    write_locations(&writer);
    write_functions(&writer);
    write_bytes(&writer, Z_FINISH);
    deflateEnd(&writer.gzip);
    free(writer.is_location);
    vec_free(&writer.bytes);
    vec_free(&writer.locations);
    intern_free(&writer.strings);
    strtab_free(&writer.texts);
    costs_free(&writer.costs);
    paths_free(&writer.paths);
    return 0;
}
