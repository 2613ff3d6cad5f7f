/* SPDX-License-Identifier: BSD-3-Clause */
/* query.c - SQL over HTTP, which docs/http.md describes. It uses no subject. */
#include "hpcview/server/endpoints.h"
#include "hpcview/sql/table.h"

/* A stream that takes only so many rows of JSON, each of which is one line. */
struct first_rows {
    FILE *memory;
    uint32_t rows_left;
    size_t bytes_left;
};

static ssize_t write_first_rows(void *cookie, const char *bytes, size_t size)
{
    struct first_rows *rows = cookie;
    size_t taken = 0;
    while (taken < size && rows->rows_left && taken < rows->bytes_left)
        rows->rows_left -= bytes[taken++] == '\n';
    rows->bytes_left -= taken;
    return fwrite(bytes, 1, taken, rows->memory) == size ? (ssize_t)size : 0;
}

static int run_first_rows(FILE *memory, const struct request *request, const char *sql,
                          uint32_t limit, struct error *err)
{
    const struct session *session = request->session;
    struct first_rows rows = {memory, limit, session->limits.bytes ?: SIZE_MAX};
    FILE *out = fopencookie(&rows, "w", (cookie_io_functions_t){.write = write_first_rows});
    if (!out)
        return error_set(err, "cannot hold the result: %m");
    int rc = query_run_within(out, session->db, sql, RESULTS_JSON, session->limits, err);
    fclose(out);
    if (rc == 0 && !rows.bytes_left)
        return error_set(err, "the result is too large to hold; raise --memory-limit");
    return rc;
}

int endpoint_query(struct request *request, struct error *err)
{
    static const char *const formats[] = {"table", "csv", "json", NULL};
    static const char *const types[] = {"text/plain; charset=utf-8", "text/csv; charset=utf-8",
                                        "application/json"};
    const struct session *session = request->session;
    const char *sql = request_text(request, "sql") ?: request->body;
    int format = RESULTS_JSON;
    uint32_t limit = 0;
    if (request_choice(request, "format", formats, &format, err) < 0 ||
        request_index(request, "limit", UINT32_MAX, &limit, err) < 0)
        return -1;
    if (!sql || !*sql)
        return error_set(err, "the query is empty; POST the SQL as the body");
    if (limit && format != RESULTS_JSON)
        return error_set(err, "limit is for JSON alone; use SQL's LIMIT");
    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&bytes, &size);
    if (!memory)
        return error_set(err, "cannot hold the result: %m");
    int rc = limit ? run_first_rows(memory, request, sql, limit, err)
                   : query_run_within(memory, session->db, sql, format, session->limits, err);
    bool is_lost = ferror(memory);
    if ((fclose(memory) != 0 || is_lost) && rc == 0)
        rc = error_set(err, "the result is too large to hold; use LIMIT");
    if (rc < 0) {
        free(bytes);
        return -1;
    }
    if (limit && size >= 2 && bytes[size - 2] == ',') /* more rows were to follow */
        bytes[size - 2] = ']';
    return reply_bytes(request, types[format], bytes, size);
}

int endpoint_schema(struct request *request, struct error *err)
{
    (void)err;
    json_t *tables = json_array();
    for (size_t t = 0; sql_table_at(t); t++) {
        const struct sql_table *table = sql_table_at(t);
        json_t *columns = json_array();
        for (size_t c = 0; c < table->column_count; c++)
            json_array_append_new(columns, json_string(table->columns[c].name));
        json_array_append_new(tables,
                              json_pack("{ss so}", "name", table->name, "columns", columns));
    }
    return reply_json(request, tables);
}
