/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/sql/table.h"

#include <math.h>
#include <string.h>

#include "lib/base/hash.h"

#define NO_ROW UINT32_MAX

/* Chains of the rows whose cells hash alike, in ascending order. */
struct column_index {
    uint32_t *first, *next;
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
    size_t end;                            /* of the rows; the scan is over when it gets there */
    const uint32_t *chain;                 /* or NULL to step through every row */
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
        sqlite3_str_appendf(schema, "%s%s %s", i ? ", " : "CREATE TABLE x(", table->columns[i].name,
                            type_names[table->columns[i].type]);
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
    for (size_t i = 0; i < SQL_MAX_COLUMNS; i++) {
        free(self->indexes[i].first);
        free(self->indexes[i].next);
    }
    free(self);
    return SQLITE_OK;
}

/* The constraint that can serve as a filter on the column, or -1. */
static int find_filter(sqlite3_index_info *plan, int column)
{
    for (int i = 0; i < plan->nConstraint; i++)
        if (plan->aConstraint[i].usable && plan->aConstraint[i].iColumn == column &&
            plan->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ &&
            !sqlite3_stricmp(sqlite3_vtab_collation(plan, i), "BINARY"))
            return i;
    return -1;
}

static double rows_left(double rows, enum sql_lookup lookup)
{
    switch (lookup) {
    case LOOKUP_ROW:
        return 1;
    case LOOKUP_FEW:
        return fmin(rows, 4);
    case LOOKUP_SOME:
        return fmin(rows, 5 + sqrt(rows));
    default:
        return fmax(rows / 2, 1);
    }
}

static int find_limit(const sqlite3_index_info *plan, int column, bool is_upper)
{
    for (int i = 0; i < plan->nConstraint; i++) {
        int op = plan->aConstraint[i].op;
        bool limits = is_upper
                          ? op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE
                          : op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
        if (limits && plan->aConstraint[i].usable && plan->aConstraint[i].iColumn == column)
            return i;
    }
    return -1;
}

/* The plan's string names the limits that follow the filters. Returns the share of rows left. */
static double plan_limits(sqlite3_index_info *plan, int column, int arguments)
{
    int lower = find_limit(plan, column, false), upper = find_limit(plan, column, true);
    if (lower >= 0)
        plan->aConstraintUsage[lower].argvIndex = ++arguments;
    if (upper >= 0)
        plan->aConstraintUsage[upper].argvIndex = ++arguments;
    plan->idxStr = &(upper >= 0 ? "><" : ">")[lower < 0];
    return lower >= 0 && upper >= 0 ? 0.01 : lower >= 0 || upper >= 0 ? 0.5 : 1;
}

/* The plan's number is the set of filtered columns. An array takes the sharpest filter alone.
 * SQLite checks every row again, so a filter may let too many through. */
static int table_plan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    struct virtual_table *self = (struct virtual_table *)base;
    const struct sql_table *table = self->table;
    enum sql_lookup sharpest = LOOKUP_NONE;
    unsigned chosen = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        enum sql_lookup lookup = table->columns[i].lookup;
        if (lookup > sharpest && find_filter(plan, (int)i) >= 0) {
            chosen |= 1u << i;
            if (!table->next_batch) {
                chosen = 1u << i;
                sharpest = lookup;
            }
        }
    }
    struct sql_scan scan = scan_start(self);
    double rows = (double)table->row_count(&scan) + 10; /* so that a filter always looks better */
    int arguments = 0;
    for (size_t i = 0; i < table->column_count; i++)
        if (chosen >> i & 1) {
            plan->aConstraintUsage[find_filter(plan, (int)i)].argvIndex = ++arguments;
            rows = rows_left(rows, table->columns[i].lookup);
        }
    if (table->ordered)
        rows = fmax(rows * plan_limits(plan, (int)(table->ordered - table->columns), arguments), 1);
    plan->idxNum = (int)chosen;
    plan->estimatedRows = (sqlite3_int64)rows;
    plan->estimatedCost = rows;
    return SQLITE_OK;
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
    free(cursor);
    return SQLITE_OK;
}

static size_t bucket_of(const struct column_index *index, struct sql_cell cell)
{
    uint64_t hash = cell.type == SQLITE_TEXT ? hash_text(0, cell.text) : hash_mix(1, cell.integer);
    return hash & index->mask;
}

static const struct column_index *index_on(struct virtual_table *self, int column)
{
    struct column_index *index = &self->indexes[column];
    if (index->first)
        return index;
    struct sql_scan scan = scan_start(self);
    size_t count = self->table->row_count(&scan);
    while (index->mask < count)
        index->mask = 2 * index->mask + 1;
    index->first = alloc_zeroed(index->mask + 1, sizeof *index->first);
    index->next = alloc_zeroed(count, sizeof *index->next);
    for (size_t i = 0; i <= index->mask; i++)
        index->first[i] = NO_ROW;
    for (scan.row = count; scan.row--;) {
        struct sql_cell cell = self->table->cell(&scan, column);
        if (cell.type == SQLITE_NULL)
            continue;
        uint32_t *first = &index->first[bucket_of(index, cell)];
        index->next[scan.row] = *first;
        *first = scan.row;
    }
    return index;
}

/* The value as the column would hold it, or NULL if no cell can equal it. */
static struct sql_cell filter_value(struct cursor *cursor, int column, sqlite3_value *value)
{
    if (table_of(&cursor->base)->columns[column].type == SQLITE_INTEGER) {
        int type = sqlite3_value_numeric_type(value);
        if (type == SQLITE_FLOAT)
            return sql_integer((int64_t)fmax(fmin(sqlite3_value_double(value), 9e18), -9e18));
        return type == SQLITE_INTEGER ? sql_integer(sqlite3_value_int64(value)) : sql_null();
    }
    sqlite3_value_free(cursor->texts[column]);
    cursor->texts[column] = sqlite3_value_dup(value);
    const char *text = (const char *)sqlite3_value_text(cursor->texts[column]);
    return text ? sql_text(text) : sql_null();
}

/* A limit that is no number is left to SQLite. */
static void set_limits(struct cursor *cursor, const char *limits, sqlite3_value **values)
{
    const struct sql_table *table = table_of(&cursor->base);
    cursor->scan.least = INT64_MIN;
    cursor->scan.most = INT64_MAX;
    for (; limits && *limits; limits++) {
        struct sql_cell limit =
            filter_value(cursor, (int)(table->ordered - table->columns), *values++);
        if (limit.type != SQLITE_NULL)
            *(*limits == '>' ? &cursor->scan.least : &cursor->scan.most) = limit.integer;
    }
}

static int load_batch(struct cursor *cursor)
{
    cursor->scan.row = cursor->end = 0;
    while (!cursor->end && table_of(&cursor->base)->next_batch(&cursor->scan, &cursor->end))
        cursor->scan.batch++;
    if (!*cursor->failure.text)
        return SQLITE_OK;
    cursor->base.pVtab->zErrMsg = sqlite3_mprintf("%s", cursor->failure.text);
    return SQLITE_ERROR;
}

static void start_lookup(struct cursor *cursor, int column)
{
    struct virtual_table *self = (struct virtual_table *)cursor->base.pVtab;
    struct sql_cell wanted = cursor->scan.filters[column];
    if (self->table->columns[column].lookup == LOOKUP_ROW) {
        cursor->scan.row = (size_t)wanted.integer;
        if (cursor->scan.row < cursor->end)
            cursor->end = cursor->scan.row + 1;
    } else {
        const struct column_index *index = index_on(self, column);
        cursor->chain = index->next;
        cursor->scan.row = index->first[bucket_of(index, wanted)];
    }
}

static int cursor_start(sqlite3_vtab_cursor *base, int filtered, const char *limits, int argc,
                        sqlite3_value **argv)
{
    struct cursor *cursor = (struct cursor *)base;
    const struct sql_table *table = table_of(base);
    struct sql_scan *scan = &cursor->scan;
    scan->row = scan->batch = cursor->end = 0;
    cursor->chain = NULL;
    for (int i = 0; i < (int)table->column_count; i++) {
        bool is_filtered = filtered >> i & 1;
        scan->filters[i] = is_filtered ? filter_value(cursor, i, *argv++) : sql_null();
        if (is_filtered && scan->filters[i].type == SQLITE_NULL)
            return SQLITE_OK;
    }
    if (table->next_batch) {
        set_limits(cursor, limits, argv);
        return load_batch(cursor);
    }
    cursor->end = table->row_count(scan);
    if (argc)
        start_lookup(cursor, __builtin_ctz(filtered));
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    cursor->scan.row = cursor->chain ? cursor->chain[cursor->scan.row] : cursor->scan.row + 1;
    if (cursor->scan.row >= cursor->end && table_of(base)->next_batch)
        return load_batch(cursor);
    return SQLITE_OK;
}

static int cursor_at_end(sqlite3_vtab_cursor *base)
{
    const struct cursor *cursor = (struct cursor *)base;
    return cursor->scan.row >= cursor->end;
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
