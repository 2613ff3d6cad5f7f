/* SPDX-License-Identifier: BSD-3-Clause */
/* io.c - the report's I/O by file. */
#include "hpcview/label.h"
#include "hpcview/model/selection.h"
#include "hpcview/report/report.h"
#include "lib/base/intern.h"
#include "lib/database/tables.h"

enum {
    MAX_FILES = 5,
    MAX_RECORDED_FILES = 1000,
    PATH_WIDTH = 36,
    CALLER_WIDTH = 22,
};

enum {
    IO_THREAD,
    IO_CONTEXT,
    IO_PATH,
    IO_READS,
    IO_WRITES,
    IO_BYTES_READ,
    IO_BYTES_WRITTEN,
    IO_SECONDS,
};

struct file_total {
    uint32_t path;
    double read, written, calls, seconds;
    double slowest_seconds; /* of one line in one thread */
    int64_t slowest_context;
};

typedef VEC(struct file_total) file_totals;

static void add_row(struct file_total *total, struct table_rows rows, size_t row)
{
    double seconds = table_cell(rows, row, IO_SECONDS).real;
    total->read += (double)table_cell(rows, row, IO_BYTES_READ).integer;
    total->written += (double)table_cell(rows, row, IO_BYTES_WRITTEN).integer;
    total->calls += (double)table_cell(rows, row, IO_READS).integer +
                    (double)table_cell(rows, row, IO_WRITES).integer;
    total->seconds += seconds;
    if (seconds > total->slowest_seconds) {
        total->slowest_seconds = seconds;
        total->slowest_context = table_cell(rows, row, IO_CONTEXT).integer;
    }
}

static file_totals sum_by_file(struct file_total *all, const struct database *db)
{
    struct table_rows rows = database_table(db, TABLE_IO);
    INTERNED(uint32_t) paths = {0};
    file_totals totals = {0};
    for (size_t row = 0; row < rows.count; row++) {
        int64_t thread = table_cell(rows, row, IO_THREAD).integer;
        int64_t path = table_cell(rows, row, IO_PATH).integer;
        if (thread == CELL_NULL || path == CELL_NULL || !selection_has_thread(db, (size_t)thread))
            continue;
        uint32_t index = intern(&paths, (uint32_t)path);
        if (index >= totals.count)
            vec_push(&totals, (struct file_total){(uint32_t)path, .slowest_context = CELL_NULL});
        add_row(&totals.at[index], rows, row);
        add_row(all, rows, row);
    }
    intern_free(&paths);
    return totals;
}

static int compare_totals(const void *left, const void *right)
{
    const struct file_total *a = left, *b = right;
    return COMPARE(b->seconds, a->seconds) ?: COMPARE(a->path, b->path);
}

static void print_row(const struct report *report, const struct file_total *total,
                      struct label file, struct label caller)
{
    page_row(report->page, label_seconds(total->seconds).text, label_bytes(total->read).text,
             label_bytes(total->written).text, label_format("%.0f", total->calls).text, file.text,
             caller.text);
}

static void add_file(const struct report *report, const struct file_total *total, bool is_shown)
{
    const struct database *db = report->db;
    uint32_t frame = total->slowest_context == CELL_NULL
                         ? DATABASE_NONE
                         : report->profile->frame[total->slowest_context];
    json_t *json = report_append(report, "io",
                                 json_pack("{so so}", "path", jsonify_string(db, total->path),
                                           "slowest_in", jsonify_code(db, frame)));
    jsonify_set(json, "seconds", total->seconds);
    jsonify_set(json, "read", total->read);
    jsonify_set(json, "written", total->written);
    jsonify_set(json, "calls", total->calls);
    uint32_t caller = frame == DATABASE_NONE ? 0 : context_scope(db, frame)->name;
    if (is_shown)
        print_row(report, total, label_fit(database_text(db, total->path), PATH_WIDTH),
                  label_name(database_text(db, caller), CALLER_WIDTH));
}

void report_io(const struct report *report)
{
    static const struct page_column columns[] = {
        {"time", 2, 8},  {"read", 1, 8},           {"written", 1, 8},
        {"calls", 1, 9}, {"file", 2, -PATH_WIDTH}, {"slowest in", 1, 0},
    };
    if (report->db->selection && report->db->selection->is_by_time) /* the table has no times */
        return;
    struct file_total all = {0};
    file_totals totals = sum_by_file(&all, report->db);
    vec_sort(&totals, compare_totals);
    if (totals.count) {
        page_heading(report->page, "I/O by file",
                     "--metric io_read, io_written, io_calls or io_time gives the call paths");
        page_table(report->page, columns, COUNT_OF(columns));
    }
    for (size_t i = 0; i < totals.count && i < MAX_RECORDED_FILES; i++)
        add_file(report, &totals.at[i], i < MAX_FILES);
    if (totals.count > MAX_FILES)
        print_row(report, &all,
                  label_format("all %s; see io in hpcview query",
                               label_count((double)totals.count, "file", "files").text),
                  (struct label){""});
    vec_free(&totals);
}
