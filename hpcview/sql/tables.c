/* SPDX-License-Identifier: BSD-3-Clause */
/* tables.c - the SQL tables that are arrays. In each, the cells follow the order of the columns. */
#include "hpcview/sql/table.h"

enum context_column {
    ID,
    PARENT_ID,
    KIND,
    NAME,
    MODULE,
    FILE_NAME,
    LINE,
    CALL_FILE,
    CALL_LINE,
    FUNCTION
};

static const struct sql_column context_columns[] = {
    {"id", SQLITE_INTEGER, LOOKUP_ROW},         {"parent_id", SQLITE_INTEGER, LOOKUP_FEW},
    {"kind", SQLITE_TEXT, LOOKUP_MANY},         {"name", SQLITE_TEXT, LOOKUP_SOME},
    {"module", SQLITE_TEXT, LOOKUP_MANY},       {"file", SQLITE_TEXT, LOOKUP_MANY},
    {"line", SQLITE_INTEGER, LOOKUP_SOME},      {"call_file", SQLITE_TEXT, LOOKUP_MANY},
    {"call_line", SQLITE_INTEGER, LOOKUP_SOME}, {"function", SQLITE_TEXT, LOOKUP_SOME},
    {"address", SQLITE_INTEGER, LOOKUP_NONE},
};

static size_t context_count(const struct sql_scan *scan)
{
    return scan->db->contexts.count;
}

static struct sql_cell context_cell(const struct sql_scan *scan, int column)
{
    const struct db_context *context = &scan->db->contexts.at[scan->row];
    const struct db_scope *scope = &scan->db->scopes.at[context->scope];
    switch (column) { /* large joins read this, so it touches only what was asked for */
    case ID:
        return sql_integer((int64_t)scan->row);
    case PARENT_ID:
        return sql_integer_unless(context->parent, DATABASE_NONE);
    case KIND:
        return sql_text(scope_kind_name(scope));
    case NAME:
        return sql_string(scan, scope->name);
    case MODULE:
        return sql_string(scan, scope->module);
    case FILE_NAME:
        return sql_string(scan, scope->file);
    case LINE:
        return sql_integer_unless(scope->line, 0);
    case CALL_FILE:
        return sql_string(scan, context->call_file);
    case CALL_LINE:
        return sql_integer_unless(context->call_line, 0);
    case FUNCTION:
        return sql_string(scan, scan->db->scopes.at[scope->function].name);
    default:
        return sql_integer_unless((int64_t)scope->entry_addr, 0);
    }
}

static const struct sql_table context_table = {"context", SQL_COLUMNS(context_columns),
                                               .row_count = context_count, .cell = context_cell};

static const struct sql_column quality_columns[] = {
    {"upid", SQLITE_INTEGER, LOOKUP_FEW},
    {"name", SQLITE_TEXT, LOOKUP_MANY},
    {"value", 0, LOOKUP_NONE},
};

static size_t quality_count(const struct sql_scan *scan)
{
    return scan->db->quality.count;
}

/* Counts should read as integers. */
static struct sql_cell number(double value)
{
    bool whole = value > -0x1p53 && value < 0x1p53 && value == (double)(int64_t)value;
    return whole ? sql_integer((int64_t)value) : sql_real(value);
}

static struct sql_cell quality_cell(const struct sql_scan *scan, int column)
{
    const struct db_quality *row = &scan->db->quality.at[scan->row];
    return (struct sql_cell[COUNT_OF(quality_columns)]){
        sql_integer_unless(row->process, DATABASE_NONE),
        sql_string(scan, row->name),
        row->text ? sql_string(scan, row->text) : number(row->value),
    }[column];
}

static const struct sql_table quality_table = {"quality", SQL_COLUMNS(quality_columns),
                                               .row_count = quality_count, .cell = quality_cell};

static const struct sql_column process_columns[] = {
    {"upid", SQLITE_INTEGER, LOOKUP_ROW},      {"id", SQLITE_INTEGER, LOOKUP_ROW},
    {"pid", SQLITE_INTEGER, LOOKUP_FEW},       {"name", SQLITE_TEXT, LOOKUP_MANY},
    {"start_ts", SQLITE_INTEGER, LOOKUP_NONE}, {"end_ts", SQLITE_INTEGER, LOOKUP_NONE},
    {"cmdline", SQLITE_TEXT, LOOKUP_MANY},     {"rank", SQLITE_INTEGER, LOOKUP_FEW},
    {"host", SQLITE_TEXT, LOOKUP_SOME},
};

static size_t process_count(const struct sql_scan *scan)
{
    return scan->db->processes.count;
}

static struct sql_cell process_cell(const struct sql_scan *scan, int column)
{
    const struct db_process *process = &scan->db->processes.at[scan->row];
    return (struct sql_cell[COUNT_OF(process_columns)]){
        sql_integer((int64_t)scan->row),
        sql_integer((int64_t)scan->row),
        sql_integer(process->pid),
        sql_string(scan, process->name),
        sql_integer((int64_t)process->start_ns),
        sql_integer((int64_t)(process->start_ns + process->elapsed_ns)),
        sql_string(scan, process->command),
        sql_integer_unless(process->rank, -1),
        sql_string(scan, process->host),
    }[column];
}

static const struct sql_table process_table = {"process", SQL_COLUMNS(process_columns),
                                               .row_count = process_count, .cell = process_cell};

static const struct sql_column thread_columns[] = {
    {"utid", SQLITE_INTEGER, LOOKUP_ROW},    {"id", SQLITE_INTEGER, LOOKUP_ROW},
    {"tid", SQLITE_INTEGER, LOOKUP_FEW},     {"name", SQLITE_TEXT, LOOKUP_MANY},
    {"upid", SQLITE_INTEGER, LOOKUP_FEW},    {"is_main_thread", SQLITE_INTEGER, LOOKUP_NONE},
    {"number", SQLITE_INTEGER, LOOKUP_SOME}, {"last_context_id", SQLITE_INTEGER, LOOKUP_SOME},
};

static size_t thread_count(const struct sql_scan *scan)
{
    return scan->db->threads.count;
}

static struct sql_cell thread_cell(const struct sql_scan *scan, int column)
{
    const struct db_thread *thread = &scan->db->threads.at[scan->row];
    return (struct sql_cell[COUNT_OF(thread_columns)]){
        sql_integer((int64_t)scan->row), sql_integer((int64_t)scan->row),
        sql_integer(thread->tid),        sql_string(scan, thread->name),
        sql_integer(thread->process),    sql_integer(thread->number == 0),
        sql_integer(thread->number),     sql_integer_unless(thread->last_context, DATABASE_NONE),
    }[column];
}

static const struct sql_table thread_table = {"thread", SQL_COLUMNS(thread_columns),
                                              .row_count = thread_count, .cell = thread_cell};

static const struct sql_column metric_columns[] = {
    {"name", SQLITE_TEXT, LOOKUP_FEW},
    {"unit", SQLITE_TEXT, LOOKUP_NONE},
    {"samples", SQLITE_INTEGER, LOOKUP_NONE},
};

static size_t metric_count(const struct sql_scan *scan)
{
    return scan->db->metrics.count;
}

static struct sql_cell metric_cell(const struct sql_scan *scan, int column)
{
    const struct db_metric *metric = &scan->db->metrics.at[scan->row];
    return (struct sql_cell[COUNT_OF(metric_columns)]){
        sql_string(scan, metric->name),
        sql_string(scan, metric->unit),
        sql_integer((int64_t)metric->samples),
    }[column];
}

static const struct sql_table metric_table = {"metric", SQL_COLUMNS(metric_columns),
                                              .row_count = metric_count, .cell = metric_cell};

const struct sql_table *const sql_tables[] = {
    &context_table,
    &sql_cost_table,
    &sql_context_cost_table,
    &sql_function_cost_table,
    &metric_table,
    &quality_table,
    &process_table,
    &thread_table,
    &sql_sample_table,
    &sql_frame_span_table,
    &sql_slice_table,
    &sql_thread_track_table,
    &sql_interval_cost_table,
    NULL,
};
