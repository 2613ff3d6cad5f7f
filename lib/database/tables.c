/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/tables.h"

#include <math.h>
#include <string.h>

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

static bool cell_is_sound(const struct database *db, char kind, union db_cell cell)
{
    uint64_t index = (uint64_t)cell.integer;
    switch (cell.integer == CELL_NULL ? 'i' : kind) {
    case 'r':
        return isfinite(cell.real);
    case 't':
        return index < db->strings.count;
    case 'c':
        return index < db->contexts.count;
    case 'h':
        return index < db->threads.count;
    case 'p':
        return index < db->processes.count;
    case 'm':
        return index < db->metrics.count;
    default:
        return true;
    }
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
    const union db_cell *cell = db->cells.at + table->first_cell;
    for (uint64_t row = 0; row < table->row_count; row++)
        for (size_t column = 0; column < width; column++)
            if (!cell_is_sound(db, kinds[column], *cell++))
                return false;
    return true;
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
