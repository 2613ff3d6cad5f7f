/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/measurement/reader.h"

void table_parse_declaration(struct measurement_table *out, struct cursor *in)
{
    *out = (struct measurement_table){.name = alloc_text(cursor_text(in))};
    for (const char *at = cursor_text(in); *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, ": ");
        if (at[length] != ':' || !at[length + 1] || !strchr("uidtnom", at[length + 1]) ||
            out->column_count == TABLE_MAX_COLUMNS)
            return cursor_fail(in);
        out->column_names[out->column_count] = alloc_format("%.*s", (int)length, at);
        out->kinds[out->column_count++] = at[length + 1];
        at += length + 2;
    }
    if (!out->column_count)
        cursor_fail(in);
}

void table_parse_rows(struct measurement_table *table, uint32_t thread_number, struct cursor *in)
{
    static const uint64_t zeros[TABLE_MAX_COLUMNS];
    size_t width = table->column_count;
    struct cursor bytes = *in; /* a copy, which storing a cell cannot change */
    /* A cell takes at least a byte. A record is small, so this is never much too much. */
    vec_reserve(&table->cells, table->cells.count + bytes.left + width);
    vec_reserve(&table->threads, table->threads.count + bytes.left / width + 1);
    for (const uint64_t *last = zeros; bytes.left; table->cells.count += width) {
        uint64_t *row = table->cells.at + table->cells.count;
        for (size_t i = 0; i < width; i++) {
            char kind = table->kinds[i];
            uint64_t cell = kind == COLUMN_TEXT ? strtab_add(&table->texts, cursor_text(&bytes))
                                                : cursor_uleb(&bytes);
            if (kind == COLUMN_SIGNED || kind == COLUMN_DELTA)
                cell = (cell >> 1) ^ -(cell & 1);
            row[i] = kind == COLUMN_DELTA ? last[i] + cell : cell;
        }
        table->threads.at[table->threads.count++] = thread_number;
        last = row;
    }
    *in = bytes;
}

/* A row may be written before the nodes of another thread that it names, and the file cut there. */
static uint32_t resolve_node(const struct raw_threads *raw, uint32_t thread, uint64_t number)
{
    if (thread == MEASUREMENT_NONE || number > raw->threads.at[thread].nodes.count)
        return MEASUREMENT_NONE;
    return raw->threads.at[thread].placed[number];
}

static int compare_number(const void *number, const void *thread)
{
    return COMPARE(*(const uint32_t *)number, ((const struct raw_thread *)thread)->record.number);
}

static uint32_t thread_index(const struct raw_threads *raw, uint32_t number)
{
    const struct raw_thread *found =
        bsearch(&number, raw->threads.at, raw->threads.count, sizeof *found, compare_number);
    return found ? (uint32_t)(found - raw->threads.at) : MEASUREMENT_NONE;
}

static uint64_t resolve_cell(const struct raw_threads *raw, char kind, uint32_t thread,
                             uint64_t cell)
{
    if (kind == COLUMN_MODULE)
        return raw_module_index(raw, cell);
    if (kind == COLUMN_OTHER_NODE)
        return resolve_node(raw, thread_index(raw, cell >> 32), (uint32_t)cell);
    return resolve_node(raw, thread, cell);
}

void table_resolve(struct measurement_table *table, const struct raw_threads *raw)
{
    uint32_t *threads = table->threads.at;
    size_t count = table->threads.count, width = table->column_count;
    for (size_t row = 0; row < count;) {
        uint32_t number = threads[row], thread = thread_index(raw, number);
        for (; row < count && threads[row] == number; row++)
            threads[row] = thread;
    }
    for (size_t i = 0; i < width; i++) {
        char kind = table->kinds[i];
        if (kind != COLUMN_NODE && kind != COLUMN_OTHER_NODE && kind != COLUMN_MODULE)
            continue;
        for (size_t row = 0; row < count; row++) {
            uint64_t *cell = &table->cells.at[row * width + i];
            *cell = resolve_cell(raw, kind, threads[row], *cell);
        }
    }
}

void table_free(struct measurement_table *table)
{
    free(table->name);
    for (uint32_t i = 0; i < table->column_count; i++)
        free(table->column_names[i]);
    vec_free(&table->threads);
    vec_free(&table->cells);
    strtab_free(&table->texts);
}

static bool starts_with_columns(const struct measurement_table *table, const char *columns)
{
    for (uint32_t i = 0; *columns; i++) {
        size_t length = strcspn(columns, ":");
        if (i == table->column_count || strlen(table->column_names[i]) != length ||
            memcmp(table->column_names[i], columns, length) != 0 ||
            table->kinds[i] != columns[length + 1])
            return false;
        columns += length + 2;
        columns += strspn(columns, " ");
    }
    return true;
}

const struct measurement_table *measurement_find_table(const struct measurement *measurement,
                                                       const char *name, const char *columns)
{
    for (size_t i = 0; i < measurement->tables.count; i++) {
        const struct measurement_table *table = &measurement->tables.at[i];
        if (strcmp(table->name, name) == 0 && starts_with_columns(table, columns))
            return table;
    }
    return NULL;
}
