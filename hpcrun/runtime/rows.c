/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/rows.h"

#include <string.h>

#include "hpcrun/runtime/thread.h"

static struct table_spec tables[MEASUREMENT_MAX_TABLES];
static uint32_t table_count;

const struct table_spec *rows_declare(const char *name, const char *columns)
{
    struct table_spec *table = &tables[table_count];
    *table = (struct table_spec){.number = table_count++, .name = name, .columns = columns};
    for (const char *colon = columns; (colon = strchr(colon, ':'));)
        table->kinds[table->column_count++] = *++colon;
    return table;
}

void rows_add(struct thread *thread, const struct table_spec *table, const uint64_t *cells)
{
    struct rows *rows = &thread->rows;
    if (ROWS_WORDS - rows_waiting(rows) <= table->column_count)
        return thread_count(thread, COUNT_DROPPED_ROWS, 1);
    uint32_t head = rows->head;
    rows->words[head++ % ROWS_WORDS] = table->number;
    for (uint32_t i = 0; i < table->column_count; i++)
        rows->words[head++ % ROWS_WORDS] = cells[i];
    atomic_store_explicit(&rows->head, head, memory_order_release);
}

void rows_write_declarations(struct measurement_writer *out)
{
    for (uint32_t i = 0; i < table_count; i++)
        measurement_write_table(out, &tables[i]);
}

/* One pass for each table, since a record holds the rows of one. */
void rows_write(struct measurement_writer *out, struct rows *rows, uint32_t thread_number,
                uint32_t head)
{
    uint64_t seen = 0, done = 0, cells[TABLE_MAX_COLUMNS];
    for (uint32_t tail = rows->tail; tail != head;) {
        const struct table_spec *chosen = NULL;
        for (uint32_t at = tail; at != head;) {
            const struct table_spec *table = &tables[rows->words[at++ % ROWS_WORDS]];
            seen |= 1ull << table->number;
            if (!chosen && !(done >> table->number & 1))
                chosen = table;
            for (uint32_t i = 0; table == chosen && i < table->column_count; i++)
                cells[i] = rows->words[(at + i) % ROWS_WORDS];
            if (table == chosen)
                measurement_write_row(out, table, thread_number, cells);
            at += table->column_count;
        }
        done |= chosen ? 1ull << chosen->number : 0;
        if (done == seen)
            break;
    }
    atomic_store_explicit(&rows->tail, head, memory_order_release);
}
