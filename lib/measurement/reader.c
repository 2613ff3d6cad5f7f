/* SPDX-License-Identifier: BSD-3-Clause */
/* Decodes the records of a measurement file. */
#include "lib/measurement/reader.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/cursor.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"

#define MAX_BYTES_READ (4 << 20)
#define USUAL_IDENTITY_BYTES 1024

struct parser {
    struct measurement *out;
    char *binaries_dir;
    struct raw_threads raw;
    struct index thread_index;
};

static uint32_t read_below(struct cursor *in, uint64_t limit)
{
    uint64_t value = cursor_uleb(in);
    if (value < limit)
        return (uint32_t)value;
    cursor_fail(in);
    return 0;
}

static uint32_t read_u32(struct cursor *in)
{
    return read_below(in, (uint64_t)UINT32_MAX + 1);
}

bool measurement_next_record(struct cursor *file, uint32_t *type, struct cursor *payload)
{
    struct cursor rest = *file;
    struct record_header header;
    cursor_copy(&rest, &header, sizeof header);
    const void *bytes = cursor_take(&rest, header.size);
    if (rest.failed || header.checksum != hash_bytes(header.type, bytes, header.size))
        return false;
    *type = header.type;
    *payload = cursor_over(bytes, header.size);
    *file = rest;
    return true;
}

static int parse_identity(struct measurement_identity *out, struct cursor *file, struct error *err)
{
    size_t magic_size = sizeof MEASUREMENT_MAGIC - 1;
    const void *magic = cursor_take(file, magic_size);
    uint64_t version = cursor_uint(file, 4);
    if (magic && memcmp(magic, MEASUREMENT_MAGIC, magic_size) != 0)
        return error_set(err, "not a Plumbline measurement; measure again with this hpcrun");
    if (version > MEASUREMENT_VERSION) {
        error_set(err, "measurement format %lu is newer than this Plumbline's (%d); upgrade it",
                  version, MEASUREMENT_VERSION);
        return MEASUREMENT_TOO_NEW;
    }
    uint32_t type;
    struct cursor in;
    if (!measurement_next_record(file, &type, &in) || type != RECORD_PROCESS)
        return error_set(err, "cut short or damaged before its first record ends");

    out->job_key = cursor_uleb(&in);
    out->launch_key = cursor_uleb(&in);
    out->launch_ns = cursor_uleb(&in);
    out->start_ns = cursor_uleb(&in);
    out->rank = (int32_t)read_below(&in, MEASUREMENT_MAX_RANKS + 1) - 1;
    out->world_size = read_below(&in, MEASUREMENT_MAX_RANKS + 1);
    out->pid = read_u32(&in);
    out->parent_pid = read_u32(&in);
    out->origin = read_below(&in, ORIGIN_KINDS);
    out->links_mpi = cursor_uleb(&in);
    out->host = alloc_text(cursor_text(&in));
    out->executable = alloc_text(cursor_text(&in));
    out->command = alloc_text(cursor_text(&in));
    out->start_monotonic_ns = cursor_uleb(&in);
    out->is_traced = cursor_uleb(&in);
    if (!in.failed)
        return 0;
    measurement_identity_free(out);
    return error_set(err, "its first record is malformed");
}

static void parse_metric(struct measurement *out, struct cursor *in)
{
    struct measurement_metric metric = {.name = alloc_text(cursor_text(in))};
    metric.unit = read_below(in, UNIT_KINDS);
    metric.asked_microhz = cursor_uleb(in);
    metric.asked_period = cursor_uleb(in);
    metric.total = read_below(in, TOTAL_KINDS);
    vec_push(&out->metrics, metric);
    if (out->metrics.count > MEASUREMENT_MAX_METRICS)
        cursor_fail(in);
}

static char *path_of_copy(const struct parser *parser, const char *name)
{
    return *name && !strchr(name, '/') ? alloc_format("%s/%s", parser->binaries_dir, name) : NULL;
}

static void parse_module(struct parser *parser, struct cursor *in)
{
    uint32_t id = read_below(in, MEASUREMENT_MAX_MODULE + 1);
    struct measurement_module module = {.kind = read_below(in, MODULE_KINDS)};
    module.size = cursor_uleb(in);
    module.mtime_ns = cursor_uleb(in);
    module.main_addr = cursor_uleb(in);
    module.path = alloc_text(cursor_text(in));
    module.build_id = alloc_text(cursor_text(in));
    module.copy = path_of_copy(parser, cursor_text(in));
    if (!id || !*module.path || module.build_id[strspn(module.build_id, "0123456789abcdef")])
        cursor_fail(in);
    while (parser->raw.module_by_id.count <= id)
        vec_push(&parser->raw.module_by_id, MEASUREMENT_NONE);
    parser->raw.module_by_id.at[id] = (uint32_t)parser->out->modules.count;
    vec_push(&parser->out->modules, module);
}

static struct raw_thread *find_thread(struct parser *parser, uint32_t number)
{
    if (number == MEASUREMENT_ORIGINS)
        return &parser->raw.origins;
    uint64_t hash = hash_mix(0, number);
    struct index_probe probe = index_probe(&parser->thread_index, hash);
    for (uint32_t id; index_next(&parser->thread_index, &probe, &id);)
        if (parser->raw.threads.at[id].record.number == number)
            return &parser->raw.threads.at[id];
    index_add(&parser->thread_index, hash, (uint32_t)parser->raw.threads.count);
    vec_push(&parser->raw.threads, (struct raw_thread){.record.number = number});
    return &parser->raw.threads.at[parser->raw.threads.count - 1];
}

static void parse_thread(struct parser *parser, struct cursor *in)
{
    struct raw_thread *thread = find_thread(parser, read_u32(in));
    struct thread_record *record = &thread->record;
    record->tid = read_u32(in);
    record->origin_node = read_below(in, parser->raw.origins.nodes.count + 1);
    record->last_node = read_below(in, thread->nodes.count + 1);
    record->cpu_ns = cursor_uleb(in);
    const char *name = cursor_text(in);
    if (*name) /* the name of a thread that has gone cannot be read again */
        snprintf(record->name, sizeof record->name, "%s", name);
    record->metric_count = read_below(in, parser->out->metrics.count + 1);
    for (uint32_t i = 0; i < record->metric_count; i++)
        record->totals[i] = cursor_uleb(in);
}

static void parse_nodes(struct parser *parser, struct cursor *in)
{
    struct raw_thread *thread = find_thread(parser, read_u32(in));
    while (in->left) {
        uint32_t number = (uint32_t)thread->nodes.count + 1;
        struct measurement_node node = {.parent = number - read_below(in, number + 1)};
        uint32_t id = read_u32(in);
        node.module = raw_module_index(&parser->raw, id);
        node.file_addr = id ? cursor_uleb(in) : read_below(in, PLACEHOLDER_KINDS);
        if (node.parent == number || (id && (node.module == MEASUREMENT_NONE || !node.parent)))
            cursor_fail(in);
        vec_push(&thread->nodes, node);
    }
}

/* Each flush adds to the same costs, so they are summed here to keep memory to the tree's size. */
static struct measurement_cost *find_cost(struct raw_thread *thread, uint32_t node, uint32_t metric)
{
    uint32_t *link = &thread->first_cost.at[node];
    for (; *link; link = &thread->next_cost.at[*link - 1])
        if (thread->costs.at[*link - 1].metric == metric)
            return &thread->costs.at[*link - 1];
    *link = (uint32_t)thread->costs.count + 1;
    vec_push(&thread->next_cost, 0);
    vec_push(&thread->costs, (struct measurement_cost){.node = node, .metric = metric});
    return &thread->costs.at[thread->costs.count - 1];
}

static void parse_costs(struct parser *parser, struct cursor *in)
{
    struct raw_thread *thread = find_thread(parser, read_u32(in));
    raw_thread_link_nodes(thread);
    while (in->left) {
        uint32_t node = read_below(in, thread->nodes.count + 1);
        uint32_t metric = read_below(in, parser->out->metrics.count);
        struct measurement_cost *cost = find_cost(thread, node, metric);
        cost->samples += cursor_uleb(in);
        cost->value += (double)cursor_uleb(in);
    }
}

static void parse_status(struct measurement_status *out, struct cursor *in)
{
    out->state = read_below(in, STATE_KINDS);
    out->code = (int32_t)read_u32(in);
    out->elapsed_ns = cursor_uleb(in);
    out->user_ns = cursor_uleb(in);
    out->system_ns = cursor_uleb(in);
    out->peak_rss_bytes = cursor_uleb(in);
    uint64_t count = cursor_uleb(in);
    for (uint64_t i = 0; i < count && i < COUNT_KINDS; i++)
        out->counts[i] = cursor_uleb(in);
}

static void parse_table(struct measurement *out, struct cursor *in)
{
    struct measurement_table table;
    table_parse_declaration(&table, in);
    vec_push(&out->tables, table);
    if (out->tables.count > MEASUREMENT_MAX_TABLES)
        cursor_fail(in);
}

static void parse_rows(struct parser *parser, struct cursor *in)
{
    uint64_t list = cursor_uleb(in), table = list >> 32;
    if (table >= parser->out->tables.count || (uint32_t)list == MEASUREMENT_ORIGINS)
        return cursor_fail(in);
    find_thread(parser, (uint32_t)list);
    table_parse_rows(&parser->out->tables.at[table], (uint32_t)list, in);
}

static void parse_record(struct parser *parser, uint32_t type, struct cursor *in)
{
    switch (type) {
    case RECORD_METRIC:
        return parse_metric(parser->out, in);
    case RECORD_MODULE:
        return parse_module(parser, in);
    case RECORD_THREAD:
        return parse_thread(parser, in);
    case RECORD_NODES:
        return parse_nodes(parser, in);
    case RECORD_COSTS:
        return parse_costs(parser, in);
    case RECORD_STATUS:
        return parse_status(&parser->out->status, in);
    case RECORD_TABLE:
        return parse_table(parser->out, in);
    case RECORD_ROWS:
        return parse_rows(parser, in);
    default: /* an addition that needs no new version */
        return;
    }
}

static int parse_records(struct parser *parser, struct cursor file, size_t size, struct error *err)
{
    size_t offset = size - file.left;
    uint32_t type;
    for (struct cursor in; measurement_next_record(&file, &type, &in); offset = size - file.left) {
        parse_record(parser, type, &in);
        if (in.failed)
            return error_set(err, "byte %zu: a record of type %u is malformed", offset, type);
    }
    parser->out->ignored_bytes = file.left;
    if (file.left) /* whatever an earlier status said, the end is not known */
        parser->out->status.state = STATE_UNFINISHED;
    return 0;
}

static int raw_thread_compare(const void *a, const void *b)
{
    return COMPARE(((const struct raw_thread *)a)->record.number,
                   ((const struct raw_thread *)b)->record.number);
}

static void free_raw_thread(struct raw_thread *thread)
{
    vec_free(&thread->nodes);
    vec_free(&thread->costs);
    vec_free(&thread->first_cost);
    vec_free(&thread->next_cost);
    free(thread->placed);
}

int measurement_parse(struct measurement *out, const void *bytes, size_t size, const char *path,
                      struct error *err)
{
    *out = (struct measurement){0};
    struct cursor file = cursor_over(bytes, size);
    if (parse_identity(&out->identity, &file, err) < 0)
        return -1;

    char *folder = alloc_text(path);
    struct parser parser = {out, .binaries_dir =
                                     alloc_format("%s/" MEASUREMENT_BINARIES, dirname(folder))};
    find_thread(&parser, 0); /* it takes the time that belongs to no thread */
    int rc = parse_records(&parser, file, size, err);
    if (rc == 0) {
        vec_sort(&parser.raw.threads, raw_thread_compare);
        measurement_join_paths(out, &parser.raw);
        measurement_name_kernel(out);
        measurement_name_generated(out);
        measurement_calibrate(out, &parser.raw);
        for (size_t i = 0; i < out->tables.count; i++)
            table_resolve(&out->tables.at[i], &parser.raw);
        timeline_find_rows(out);
    } else {
        measurement_free(out);
    }
    free_raw_thread(&parser.raw.origins);
    for (size_t i = 0; i < parser.raw.threads.count; i++)
        free_raw_thread(&parser.raw.threads.at[i]);
    vec_free(&parser.raw.threads);
    vec_free(&parser.raw.module_by_id);
    index_free(&parser.thread_index);
    free(parser.binaries_dir);
    free(folder);
    return rc;
}

/* The first bytes of a file. A small one is read, as unmapping it would interrupt every thread. */
struct contents {
    struct mapping bytes;
    bool is_mapped;
};

static int contents_open(struct contents *out, const char *path, size_t wanted, struct error *err)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_regular = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    size_t size = is_regular && (size_t)status.st_size < wanted ? (size_t)status.st_size : wanted;
    void *bytes = is_regular && size <= MAX_BYTES_READ ? alloc_resize(NULL, size, 1) : NULL;
    ptrdiff_t got = bytes ? files_read_at(fd, bytes, size, 0) : -1;
    if (fd >= 0)
        close(fd);
    *out = (struct contents){{bytes, (size_t)got}, .is_mapped = got < 0};
    if (!out->is_mapped)
        return 0;
    free(bytes);
    return mapping_open(&out->bytes, path, err); /* which also words any fault */
}

static void contents_close(struct contents *contents)
{
    if (contents->is_mapped)
        mapping_close(&contents->bytes);
    else
        free((void *)contents->bytes.data);
}

int measurement_load(struct measurement *out, const char *path, struct error *err)
{
    struct contents file;
    if (contents_open(&file, path, SIZE_MAX, err) < 0)
        return -1;
    int rc = measurement_parse(out, file.bytes.data, file.bytes.size, path, err);
    contents_close(&file);
    return rc < 0 ? error_prefix(err, "%s", path) : 0;
}

static int read_identity(struct measurement_identity *out, const char *path, size_t wanted,
                         struct error *err)
{
    struct contents file;
    if (contents_open(&file, path, wanted, err) < 0)
        return -1;
    struct cursor in = cursor_over(file.bytes.data, file.bytes.size);
    int rc = parse_identity(out, &in, err);
    contents_close(&file);
    if (rc < 0)
        error_prefix(err, "%s", path);
    return rc;
}

int measurement_read_identity(struct measurement_identity *out, const char *path, struct error *err)
{
    return read_identity(out, path, USUAL_IDENTITY_BYTES, err) == 0
               ? 0
               : read_identity(out, path, SIZE_MAX, err);
}
