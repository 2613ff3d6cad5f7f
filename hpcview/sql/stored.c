/* SPDX-License-Identifier: BSD-3-Clause */
/* The tables of lib/database/tables.h, as SQL sees them. */
#include <pthread.h>
#include <string.h>

#include "hpcview/sql/table.h"
#include "lib/database/tables.h"

struct stored_table {
    struct sql_table base;
    enum table_id id;
    char kinds[TABLE_MAX_WIDTH];
    char *names;
    struct sql_column columns[TABLE_MAX_WIDTH];
};

static struct stored_table stored[TABLE_COUNT];

static void *open_rows(const struct sql_table *table, const struct database *db)
{
    struct table_rows *rows = alloc_zeroed(1, sizeof *rows);
    *rows = database_table(db, ((const struct stored_table *)table)->id);
    return rows;
}

static size_t count_rows(const struct sql_scan *scan)
{
    return ((const struct table_rows *)scan->shared)->count;
}

static struct sql_cell read_cell(const struct sql_scan *scan, int column)
{
    union db_cell cell = table_cell(*(struct table_rows *)scan->shared, scan->row, column);
    if (cell.integer == CELL_NULL)
        return sql_null();
    switch (((const struct stored_table *)scan->table)->kinds[column]) {
    case 'r':
        return sql_real(cell.real);
    case 't':
        return sql_string(scan, cell.integer);
    case 'm':
        return sql_metric(scan, cell.integer);
    default:
        return sql_integer(cell.integer);
    }
}

static struct sql_column describe_column(const char *name, char kind)
{
    if (kind == 'r')
        return (struct sql_column){name, SQLITE_FLOAT, LOOKUP_NONE};
    if (kind == 't' || kind == 'm')
        return (struct sql_column){name, SQLITE_TEXT, LOOKUP_MANY};
    return (struct sql_column){name, SQLITE_INTEGER, strcmp(name, "id") ? LOOKUP_SOME : LOOKUP_FEW};
}

static void describe_tables(void)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        struct stored_table *table = &stored[id];
        size_t width = table_kinds(table->kinds, table_schemas[id].columns);
        char *rest = table->names = alloc_text(table_schemas[id].columns);
        for (size_t i = 0; i < width; i++) {
            table->columns[i] = describe_column(strsep(&rest, ":"), table->kinds[i]);
            strsep(&rest, " ");
        }
        table->id = id;
        table->base = (struct sql_table){
            table_schemas[id].name, table->columns, width, count_rows, read_cell, open_rows,
            .close = free};
    }
}

const struct sql_table *sql_table_at(size_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_tables);
    const struct sql_table *const *computed = sql_tables;
    for (; *computed && index; index--)
        computed++;
    return *computed ?: index < TABLE_COUNT ? &stored[index].base : NULL;
}
