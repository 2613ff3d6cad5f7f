/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/measurement/writer.h"

#include "lib/base/hash.h"

/* No record, nor any one item of a list, can exceed RECORD_ROOM. */
enum {
    MAX_TEXT = 4096,
    RECORD_ROOM = 3 * MAX_TEXT + 1024,
};

static void put_bytes(struct measurement_writer *out, const void *bytes, size_t size)
{
    memcpy(out->buffer + out->used, bytes, size);
    out->used += size;
}

static void put_number(struct measurement_writer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        out->buffer[out->used++] = (unsigned char)(value | 0x80);
    out->buffer[out->used++] = (unsigned char)value;
}

static void put_text(struct measurement_writer *out, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    if (length)
        put_bytes(out, text, length < MAX_TEXT ? length : MAX_TEXT);
    put_number(out, 0);
}

static void close_record(struct measurement_writer *out)
{
    if (!out->open_type)
        return;
    struct record_header header = {.type = out->open_type};
    unsigned char *start = out->buffer + out->record_start;
    header.size = (uint32_t)(out->used - out->record_start - sizeof header);
    header.checksum = hash_bytes(header.type, start + sizeof header, header.size);
    memcpy(start, &header, sizeof header);
    out->open_type = 0;
}

void measurement_write_out(struct measurement_writer *out)
{
    close_record(out);
    if (out->used)
        out->sink(out->buffer, out->used);
    out->used = 0;
}

static bool is_nearly_full(const struct measurement_writer *out)
{
    return sizeof out->buffer - out->used < RECORD_ROOM;
}

static void open_record(struct measurement_writer *out, enum record_type type)
{
    close_record(out);
    if (is_nearly_full(out))
        measurement_write_out(out);
    out->open_type = type;
    out->record_start = out->used;
    out->used += sizeof(struct record_header);
}

static void continue_list(struct measurement_writer *out, enum record_type type, uint64_t list)
{
    if (out->open_type == type && out->open_list == list && !is_nearly_full(out))
        return;
    open_record(out, type);
    out->open_list = list;
    memset(out->last_row, 0, sizeof out->last_row);
    put_number(out, list);
}

void measurement_write_identity(struct measurement_writer *out,
                                const struct measurement_identity *identity)
{
    uint32_t version = MEASUREMENT_VERSION;
    out->used = 0;
    out->open_type = 0;
    put_bytes(out, MEASUREMENT_MAGIC, sizeof MEASUREMENT_MAGIC - 1);
    put_bytes(out, &version, sizeof version);

    open_record(out, RECORD_PROCESS);
    put_number(out, identity->job_key);
    put_number(out, identity->launch_key);
    put_number(out, identity->launch_ns);
    put_number(out, identity->start_ns);
    put_number(out, (uint32_t)identity->rank + 1);
    put_number(out, identity->world_size);
    put_number(out, identity->pid);
    put_number(out, identity->parent_pid);
    put_number(out, identity->origin);
    put_number(out, identity->links_mpi);
    put_text(out, identity->host);
    put_text(out, identity->executable);
    put_text(out, identity->command);
    put_number(out, identity->start_monotonic_ns);
    put_number(out, identity->is_traced);
}

void measurement_write_metric(struct measurement_writer *out,
                              const struct measurement_metric *metric)
{
    open_record(out, RECORD_METRIC);
    put_text(out, metric->name);
    put_number(out, metric->unit);
    put_number(out, metric->asked_microhz);
    put_number(out, metric->asked_period);
    put_number(out, metric->total);
}

void measurement_write_module(struct measurement_writer *out, uint32_t id,
                              const struct measurement_module *module)
{
    open_record(out, RECORD_MODULE);
    put_number(out, id);
    put_number(out, module->kind);
    put_number(out, module->size);
    put_number(out, module->mtime_ns);
    put_number(out, module->main_addr);
    put_text(out, module->path);
    put_text(out, module->build_id);
    put_text(out, module->copy);
}

void measurement_write_node(struct measurement_writer *out, uint32_t thread, uint32_t node,
                            uint32_t parent, uint32_t module, uint64_t file_addr)
{
    continue_list(out, RECORD_NODES, thread);
    put_number(out, node - parent);
    put_number(out, module);
    put_number(out, file_addr);
}

void measurement_write_thread(struct measurement_writer *out, const struct thread_record *thread)
{
    open_record(out, RECORD_THREAD);
    put_number(out, thread->number);
    put_number(out, thread->tid);
    put_number(out, thread->origin_node);
    put_number(out, thread->last_node);
    put_number(out, thread->cpu_ns);
    put_text(out, thread->name);
    put_number(out, thread->metric_count);
    for (uint32_t i = 0; i < thread->metric_count; i++)
        put_number(out, thread->totals[i]);
}

void measurement_write_cost(struct measurement_writer *out, uint32_t thread, uint32_t node,
                            uint32_t metric, uint64_t samples, uint64_t value)
{
    continue_list(out, RECORD_COSTS, thread);
    put_number(out, node);
    put_number(out, metric);
    put_number(out, samples);
    put_number(out, value);
}

void measurement_write_status(struct measurement_writer *out,
                              const struct measurement_status *status)
{
    open_record(out, RECORD_STATUS);
    put_number(out, status->state);
    put_number(out, (uint32_t)status->code);
    put_number(out, status->elapsed_ns);
    put_number(out, status->user_ns);
    put_number(out, status->system_ns);
    put_number(out, status->peak_rss_bytes);
    put_number(out, COUNT_KINDS);
    for (int i = 0; i < COUNT_KINDS; i++)
        put_number(out, status->counts[i]);
}

void measurement_write_table(struct measurement_writer *out, const struct table_spec *table)
{
    open_record(out, RECORD_TABLE);
    put_text(out, table->name);
    put_text(out, table->columns);
}

void measurement_write_row(struct measurement_writer *out, const struct table_spec *table,
                           uint32_t thread, const uint64_t *cells)
{
    continue_list(out, RECORD_ROWS, (uint64_t)table->number << 32 | thread);
    for (uint32_t i = 0; i < table->column_count; i++) {
        char kind = table->kinds[i];
        uint64_t cell = kind == COLUMN_DELTA ? cells[i] - out->last_row[i] : cells[i];
        out->last_row[i] = cells[i];
        if (kind == COLUMN_TEXT)
            put_text(out, (const char *)cell);
        else if (kind == COLUMN_SIGNED || kind == COLUMN_DELTA)
            put_number(out, cell << 1 ^ -(cell >> 63));
        else
            put_number(out, cell);
    }
}
