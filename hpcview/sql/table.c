/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/sql/table.h"

#include <math.h>
#include <string.h>

#include "hpcview/sql/buckets.h"
#include "hpcview/sql/budget.h"
#include "hpcview/sql/plan.h"
#include "lib/base/hash.h"

/* The rows whose cells hash alike. */
struct column_index {
    struct buckets buckets;
    size_t mask; /* the buckets are a power of two */
};

struct virtual_table {
    sqlite3_vtab base;
    const struct sql_table *table;
    const struct database *db;
    void *shared;
    struct column_index indexes[SQL_MAX_COLUMNS];
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct sql_scan scan;
    struct plan plan;
    const char *plan_text; /* as SQLite last gave it */
    size_t position, end;
    const uint32_t *rows;                  /* by position, or NULL if that is the row */
    uint32_t *sorted;                      /* the last that were */
    sqlite3_value *texts[SQL_MAX_COLUMNS]; /* copies, which the filters point into */
    struct error failure;
};

static struct sql_scan scan_start(struct virtual_table *self)
{
    if (self->table->open && !self->shared)
        self->shared = self->table->open(self->table, self->db);
    return (struct sql_scan){.table = self->table, .db = self->db, .shared = self->shared};
}

static int table_connect(sqlite3 *sql, void *prototype, int argc, const char *const *argv,
                         sqlite3_vtab **out, char **message)
{
    (void)argc, (void)argv, (void)message;
    static const char *const type_names[] = {
        [0] = "", [SQLITE_INTEGER] = "INTEGER", [SQLITE_FLOAT] = "REAL", [SQLITE_TEXT] = "TEXT"};
    const struct sql_table *table = ((struct virtual_table *)prototype)->table;
    sqlite3_str *schema = sqlite3_str_new(sql);
    for (size_t i = 0; i < table->column_count; i++)
        sqlite3_str_appendf(schema, "%s%s %s%s", i ? ", " : "CREATE TABLE x(",
                            table->columns[i].name, type_names[table->columns[i].type],
                            sql_names_metrics(table, i) ? " COLLATE " SQL_METRIC_COLLATION : "");
    sqlite3_str_appendall(schema, ")");
    int rc = sqlite3_str_errcode(schema);
    char *text = sqlite3_str_finish(schema);
    if (rc == SQLITE_OK)
        rc = sqlite3_declare_vtab(sql, text);
    sqlite3_free(text);
    if (rc == SQLITE_OK)
        *out = memcpy(alloc_zeroed(1, sizeof(struct virtual_table)), prototype,
                      sizeof(struct virtual_table));
    return rc;
}

static int table_disconnect(sqlite3_vtab *base)
{
    struct virtual_table *self = (struct virtual_table *)base;
    if (self->shared)
        self->table->close(self->shared);
    for (size_t i = 0; i < SQL_MAX_COLUMNS; i++)
        buckets_free(&self->indexes[i].buckets);
    free(self);
    return SQLITE_OK;
}

static int table_plan(sqlite3_vtab *base, sqlite3_index_info *request)
{
    struct sql_scan scan = scan_start((struct virtual_table *)base);
    return plan_choose(request, &scan);
}

static int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    struct cursor *cursor = alloc_zeroed(1, sizeof *cursor);
    cursor->scan = scan_start((struct virtual_table *)base);
    cursor->scan.failure = &cursor->failure;
    *out = &cursor->base;
    return SQLITE_OK;
}

static const struct sql_table *table_of(const sqlite3_vtab_cursor *base)
{
    return ((const struct virtual_table *)base->pVtab)->table;
}

static int cursor_close(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    if (cursor->scan.rows)
        table_of(base)->free_batch(cursor->scan.rows);
    for (size_t i = 0; i < SQL_MAX_COLUMNS; i++)
        sqlite3_value_free(cursor->texts[i]);
    free(cursor->sorted);
    free(cursor);
    return SQLITE_OK;
}

static uint32_t bucket_of(const struct column_index *index, struct sql_cell cell)
{
    uint64_t hash = cell.type == SQLITE_TEXT ? hash_text(0, cell.text) : hash_mix(1, cell.integer);
    return (uint32_t)(cell.type == SQLITE_NULL ? index->mask + 1 : hash & index->mask);
}

static const struct column_index *index_on(struct virtual_table *self, int column)
{
    struct column_index *index = &self->indexes[column];
    if (index->buckets.first)
        return index;
    struct sql_scan scan = scan_start(self);
    size_t count = self->table->row_count(&scan);
    while (index->mask < count)
        index->mask = 2 * index->mask + 1;
    uint32_t *keys = alloc_zeroed(count, sizeof *keys);
    for (; scan.row < count; scan.row++)
        keys[scan.row] = bucket_of(index, self->table->cell(&scan, column));
    index->buckets = buckets_fill(keys, index->mask + 2, NULL, count);
    free(keys);
    return index;
}

/* Without its fraction; NULL if it is no number. */
static struct sql_cell whole_part(sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    if (type == SQLITE_FLOAT)
        return sql_integer((int64_t)fmax(fmin(sqlite3_value_double(value), 9e18), -9e18));
    return type == SQLITE_INTEGER ? sql_integer(sqlite3_value_int64(value)) : sql_null();
}

/* The value as the column would hold it, or NULL if no cell can equal it. */
static struct sql_cell filter_value(struct cursor *cursor, int column, sqlite3_value *value)
{
    struct sql_scan *scan = &cursor->scan;
    if (scan->table->columns[column].type == SQLITE_INTEGER) {
        struct sql_cell whole = whole_part(value);
        return (double)whole.integer == sqlite3_value_double(value) ? whole : sql_null();
    }
    if (sqlite3_value_type(value) == SQLITE_BLOB)
        return sql_null();
    if (sql_names_metrics(scan->table, column)) {
        const char *name = (const char *)sqlite3_value_text(value);
        scan->filtered_metric = name ? metric_meant(scan->db, name) : DATABASE_NONE;
        return scan->filtered_metric == DATABASE_NONE ? sql_null()
                                                      : sql_metric(scan, scan->filtered_metric);
    }
    sqlite3_value_free(cursor->texts[column]);
    cursor->texts[column] = sqlite3_value_dup(value);
    const char *text = (const char *)sqlite3_value_text(cursor->texts[column]);
    return text ? sql_text(text) : sql_null();
}

/* A limit that is no number is left to SQLite. */
static int64_t limit_value(sqlite3_value *value, int64_t otherwise)
{
    struct sql_cell limit = value ? whole_part(value) : sql_null();
    return limit.type == SQLITE_NULL ? otherwise : limit.integer;
}

/* Takes the rows from `position` to `end`, and sorts them if the plan says so. */
static void begin_rows(struct cursor *cursor, const uint32_t *rows, size_t position, size_t end)
{
    if (cursor->plan.free_terms < cursor->plan.order.count && position + 1 < end) {
        free(cursor->sorted);
        rows = cursor->sorted = buckets_sort(cursor->scan, cursor->plan.free_terms,
                                             rows ? rows + position : NULL, end - position);
        end -= position;
        position = 0;
    }
    cursor->rows = rows;
    cursor->position = position;
    cursor->end = end;
    cursor->scan.row = rows && position < end ? rows[position] : position;
}

static int load_batch(struct cursor *cursor)
{
    size_t count = 0;
    while (!count && !*cursor->failure.text &&
           cursor->scan.table->next_batch(&cursor->scan, &count))
        cursor->scan.batch++;
    if (*cursor->failure.text) {
        cursor->base.pVtab->zErrMsg = sqlite3_mprintf("%s", cursor->failure.text);
        return SQLITE_ERROR;
    }
    begin_rows(cursor, NULL, 0, count);
    /* SQLite counts a batch as one step, however long it took. */
    return budget_is_spent() ? SQLITE_INTERRUPT : SQLITE_OK;
}

static void start_lookup(struct cursor *cursor, int column)
{
    struct virtual_table *self = (struct virtual_table *)cursor->base.pVtab;
    struct sql_cell wanted = cursor->scan.filters[column];
    if (self->table->columns[column].lookup != LOOKUP_ROW) {
        const struct column_index *index = index_on(self, column);
        const uint32_t *first = &index->buckets.first[bucket_of(index, wanted)];
        begin_rows(cursor, index->buckets.rows, first[0], first[1]);
    } else if ((uint64_t)wanted.integer < self->table->row_count(&cursor->scan)) {
        begin_rows(cursor, NULL, (size_t)wanted.integer, (size_t)wanted.integer + 1);
    }
}

static int cursor_start(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                        sqlite3_value **argv)
{
    struct cursor *cursor = (struct cursor *)base;
    struct sql_scan *scan = &cursor->scan;
    const struct plan *plan = &cursor->plan;
    if (plan_text != cursor->plan_text) { /* a join starts one plan many times */
        cursor->plan = plan_read(plan_number, plan_text);
        cursor->plan_text = plan_text;
        scan->order = plan->order;
        for (size_t i = 0; i < scan->table->column_count; i++)
            scan->filters[i] = sql_null();
    }
    scan->batch = cursor->position = cursor->end = 0;
    sqlite3_value **next = argv;
    for (unsigned rest = plan->filtered; rest; rest &= rest - 1) {
        int column = __builtin_ctz(rest);
        scan->filters[column] = filter_value(cursor, column, *next++);
        if (!sql_is_filtered(scan, column))
            return SQLITE_OK;
    }
    if (scan->table->next_batch) {
        scan->least = limit_value(plan->has_least ? *next : NULL, INT64_MIN);
        scan->most = limit_value(plan->has_most ? argv[argc - 1] : NULL, INT64_MAX);
        return load_batch(cursor);
    }
    if (plan->filtered)
        start_lookup(cursor, __builtin_ctz(plan->filtered));
    else
        begin_rows(cursor, NULL, 0, scan->table->row_count(scan));
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    if (++cursor->position >= cursor->end)
        return cursor->scan.table->next_batch ? load_batch(cursor) : SQLITE_OK;
    cursor->scan.row = cursor->rows ? cursor->rows[cursor->position] : cursor->position;
    if (cursor->rows && cursor->scan.table->look_ahead &&
        cursor->position + SQL_LOOKAHEAD < cursor->end)
        cursor->scan.table->look_ahead(&cursor->scan, cursor->rows + cursor->position + 1);
    return SQLITE_OK;
}

static int cursor_at_end(sqlite3_vtab_cursor *base)
{
    const struct cursor *cursor = (struct cursor *)base;
    return cursor->position >= cursor->end;
}

static int cursor_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    struct sql_cell cell = table_of(base)->cell(&((struct cursor *)base)->scan, column);
    if (cell.type == SQLITE_INTEGER)
        sqlite3_result_int64(result, cell.integer);
    else if (cell.type == SQLITE_FLOAT)
        sqlite3_result_double(result, cell.real);
    else if (cell.type == SQLITE_TEXT)
        sqlite3_result_text(result, cell.text, -1, SQLITE_STATIC);
    return SQLITE_OK;
}

static int cursor_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    const struct sql_scan *scan = &((struct cursor *)base)->scan;
    *id = table_of(base)->row_id ? table_of(base)->row_id(scan) : (int64_t)scan->row;
    return SQLITE_OK;
}

int sql_table_create(sqlite3 *sql, const struct sql_table *table, const struct database *db)
{
    static const sqlite3_module module = {
        .xCreate = table_connect,
        .xConnect = table_connect,
        .xBestIndex = table_plan,
        .xDisconnect = table_disconnect,
        .xDestroy = table_disconnect,
        .xOpen = cursor_open,
        .xClose = cursor_close,
        .xFilter = cursor_start,
        .xNext = cursor_next,
        .xEof = cursor_at_end,
        .xColumn = cursor_cell,
        .xRowid = cursor_row_id,
    };
    struct virtual_table *prototype = alloc_zeroed(1, sizeof *prototype);
    *prototype = (struct virtual_table){.table = table, .db = db};
    int rc = sqlite3_create_module_v2(sql, table->name, &module, prototype, free);
    /* The module alone would answer to its name, but sqlite_master would not list it. */
    char *statement = alloc_format("CREATE VIRTUAL TABLE %s USING %s", table->name, table->name);
    if (rc == SQLITE_OK)
        rc = sqlite3_exec(sql, statement, NULL, NULL, NULL);
    free(statement);
    return rc;
}
