/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/tables.h"

#include <string.h>

#define EXPONENT_BITS 0x7ff0000000000000u /* of a double */

#define TABLE_SCHEMA(id, name, columns) {name, columns},
const struct table_schema table_schemas[TABLE_COUNT] = {DATABASE_TABLES(TABLE_SCHEMA)};

size_t table_kinds(char kinds[TABLE_MAX_WIDTH], const char *columns)
{
    size_t width = 0;
    for (const char *colon = columns; (colon = strchr(colon, ':'));) {
        if (width == TABLE_MAX_WIDTH || !*++colon)
            return 0;
        kinds[width++] = *colon;
    }
    return width;
}

struct table_rows database_table(const struct database *db, enum table_id id)
{
    const struct table_schema *schema = &table_schemas[id];
    for (const struct db_table *at = db->tables.at; at < db->tables.at + db->tables.count; at++) {
        const char *columns = database_text(db, at->columns);
        char kinds[TABLE_MAX_WIDTH];
        if (strcmp(database_text(db, at->name), schema->name) == 0 &&
            strncmp(columns, schema->columns, strnlen(columns, strlen(schema->columns))) == 0)
            return (struct table_rows){db->cells.at + at->first_cell, at->row_count,
                                       table_kinds(kinds, columns)};
    }
    return (struct table_rows){0};
}

/* A cell that is not null must be below the limit, once it is masked. */
struct column_test {
    size_t column;
    uint64_t mask, limit;
};

static struct column_test test_of(const struct database *db, size_t column, char kind)
{
    switch (kind) {
    case 'r':
        return (struct column_test){column, EXPONENT_BITS, EXPONENT_BITS}; /* it is finite */
    case 't':
        return (struct column_test){column, UINT64_MAX, db->strings.count};
    case 'c':
        return (struct column_test){column, UINT64_MAX, db->contexts.count};
    case 'h':
        return (struct column_test){column, UINT64_MAX, db->threads.count};
    case 'p':
        return (struct column_test){column, UINT64_MAX, db->processes.count};
    case 'm':
        return (struct column_test){column, UINT64_MAX, db->metrics.count};
    default:
        return (struct column_test){0};
    }
}

/* Tables are most of a large run's index, so what each column needs is worked out once. */
static bool rows_are_sound(const struct database *db, struct table_rows rows, const char *kinds)
{
    struct column_test tests[TABLE_MAX_WIDTH], *end = tests;
    for (size_t column = 0; column < rows.width; column++)
        if ((*end = test_of(db, column, kinds[column])).mask)
            end++;
    for (size_t row = 0; row < rows.count; row++)
        for (const struct column_test *test = tests; test < end; test++) {
            int64_t cell = rows.cells[row * rows.width + test->column].integer;
            if (((uint64_t)cell & test->mask) >= test->limit && cell != CELL_NULL)
                return false;
        }
    return true;
}

bool database_table_is_sound(const struct database *db, size_t index)
{
    const struct db_table *table = &db->tables.at[index];
    if (table->name >= db->strings.count || table->columns >= db->strings.count)
        return false;
    char kinds[TABLE_MAX_WIDTH];
    size_t width = table_kinds(kinds, database_text(db, table->columns));
    if (!width || table->first_cell > db->cells.count ||
        table->row_count > (db->cells.count - table->first_cell) / width)
        return false;
    struct table_rows rows = {db->cells.at + table->first_cell, table->row_count, width};
    return rows_are_sound(db, rows, kinds);
}

struct table_rows table_take_group(struct table_rows *rest, size_t column)
{
    int64_t key = table_cell(*rest, 0, column).integer;
    size_t count = 1;
    for (size_t step = 1; step;) {
        bool agrees = count + step <= rest->count &&
                      table_cell(*rest, count + step - 1, column).integer == key;
        count += agrees ? step : 0;
        step = agrees ? 2 * step : step / 2;
    }
    struct table_rows group = {rest->cells, count, rest->width};
    rest->cells += count * rest->width;
    rest->count -= count;
    return group;
}
