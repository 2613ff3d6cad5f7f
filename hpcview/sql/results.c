/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/sql/results.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "hpcview/label.h"
#include "hpcview/sql/budget.h"
#include "lib/base/progress.h"
#include "lib/base/text.h"

enum {
    MAX_PADDED_WIDTH = 60
}; /* a wider cell overflows, so that it doesn't widen every row */

struct results {
    FILE *out;
    sqlite3_stmt *statement;
    int columns;
    int status;        /* of the last step */
    bool is_in_memory; /* `out` is */
    size_t held_bytes;
};

static bool has_row(const struct results *results)
{
    return results->status == SQLITE_ROW && !ferror(results->out);
}

/* `held_bytes` of the result are waiting to be printed. */
static void step_holding(struct results *results, size_t held_bytes)
{
    off_t written = results->is_in_memory ? ftello(results->out) : 0;
    held_bytes += written > 0 ? (size_t)written : 0;
    bool fits = budget_take((ptrdiff_t)(held_bytes - results->held_bytes));
    results->held_bytes = held_bytes;
    results->status = fits ? sqlite3_step(results->statement) : SQLITE_NOMEM;
}

static void step(struct results *results)
{
    step_holding(results, 0);
}

static const char *cell_text(const struct results *results, int column)
{
    const char *text = (const char *)sqlite3_column_text(results->statement, column);
    return text ? text : "";
}

static bool is_number(const struct results *results, int column)
{
    int type = sqlite3_column_type(results->statement, column);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

/* Valid UTF-8 with no control characters but line ends and tabs. The caller frees it. */
static char *clean_text(const char *text)
{
    char *copy = alloc_text(text), *end = copy;
    while (*text) {
        const char *start = text;
        if (text_next_character(&text) == '?' && !strchr("\n\r\t", *start))
            *end++ = '?';
        else
            end = mempcpy(end, start, (size_t)(text - start));
    }
    *end = '\0';
    return copy;
}

/* Most text needs no care, and no copy. */
static bool is_plain(const char *text, const char *specials)
{
    const char *at = text;
    while (*at >= ' ' && *at <= '~')
        at++;
    return !*at && !strpbrk(text, specials);
}

/* A spreadsheet would run such a field, even in quotes. */
static bool starts_formula(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@\t\r", *text);
}

static void print_csv_text(FILE *out, const char *raw)
{
    if (*raw && is_plain(raw, ",;\"") && !starts_formula(raw)) {
        fputs_unlocked(raw, out);
        return;
    }
    char *text = clean_text(raw);
    putc_unlocked('"', out);
    for (const char *at = text; *at; at++) {
        /* Where the separator is a semicolon or a tab, our quotes do not hold a field together. */
        if ((at == text || strchr(";\t\r\n", at[-1])) && starts_formula(at))
            putc_unlocked('\'', out);
        if (*at == '"')
            putc_unlocked('"', out);
        putc_unlocked(*at, out);
    }
    putc_unlocked('"', out);
    free(text);
}

static void print_csv(struct results *results)
{
    progress_yield(results->out);
    for (int i = 0; i < results->columns; i++) {
        print_csv_text(results->out, sqlite3_column_name(results->statement, i));
        putc_unlocked(i + 1 < results->columns ? ',' : '\n', results->out);
    }
    for (; has_row(results); step(results))
        for (int i = 0; i < results->columns; i++) {
            if (is_number(results, i))
                fputs_unlocked(cell_text(results, i), results->out);
            else if (sqlite3_column_type(results->statement, i) != SQLITE_NULL)
                print_csv_text(results->out, cell_text(results, i));
            putc_unlocked(i + 1 < results->columns ? ',' : '\n', results->out);
        }
}

static void print_json_text(FILE *out, const char *raw)
{
    if (is_plain(raw, "\"\\")) {
        putc_unlocked('"', out);
        fputs_unlocked(raw, out);
        putc_unlocked('"', out);
        return;
    }
    char *text = clean_text(raw);
    json_t *string = json_string(text);
    json_dumpf(string, out, JSON_ENCODE_ANY);
    json_decref(string);
    free(text);
}

static void print_json_cell(const struct results *results, int column)
{
    int type = sqlite3_column_type(results->statement, column);
    if (type == SQLITE_NULL ||
        (type == SQLITE_FLOAT && !isfinite(sqlite3_column_double(results->statement, column))))
        fputs("null", results->out);
    else if (is_number(results, column))
        fputs_unlocked(cell_text(results, column), results->out);
    else
        print_json_text(results->out, cell_text(results, column));
}

/* A join often repeats a name, and a reader would keep only one of the values. */
static char *unique_key(sqlite3_stmt *statement, int column)
{
    const char *name = sqlite3_column_name(statement, column);
    int repeats = 0;
    for (int i = 0; i < column; i++)
        repeats += !strcmp(name, sqlite3_column_name(statement, i));
    return repeats ? alloc_format("%s:%d", name, repeats) : alloc_text(name);
}

static void print_json(struct results *results)
{
    progress_yield(results->out);
    char **keys = alloc_zeroed(results->columns, sizeof *keys);
    for (int i = 0; i < results->columns; i++)
        keys[i] = unique_key(results->statement, i);
    fputc('[', results->out);
    for (const char *lead = "{"; has_row(results); step(results), lead = ",\n {") {
        for (int i = 0; i < results->columns; i++) {
            fputs_unlocked(i ? ", " : lead, results->out);
            print_json_text(results->out, keys[i]);
            fputs_unlocked(": ", results->out);
            print_json_cell(results, i);
        }
        fputc('}', results->out);
    }
    if (results->status == SQLITE_DONE) /* half a result should not parse as a whole one */
        fputs("]\n", results->out);
    for (int i = 0; i < results->columns; i++)
        free(keys[i]);
    free(keys);
}

struct table_column {
    int width;
    bool numeric;
};

struct table {
    struct table_column *columns;
    VEC(char) cells; /* one string after another, row by row */
};

static void table_add(struct table *table, int column, const char *text)
{
    char *safe = text_printable(text);
    size_t size = strlen(safe) + 1;
    vec_reserve(&table->cells, table->cells.count + size);
    memcpy(table->cells.at + table->cells.count, safe, size);
    table->cells.count += size;
    int width = label_width(safe);
    if (width > table->columns[column].width)
        table->columns[column].width = width < MAX_PADDED_WIDTH ? width : MAX_PADDED_WIDTH;
    free(safe);
}

static void table_add_row(struct table *table, const struct results *results)
{
    for (int i = 0; i < results->columns; i++) {
        int type = sqlite3_column_type(results->statement, i);
        table->columns[i].numeric |= is_number(results, i);
        if (type == SQLITE_FLOAT) {
            double value = sqlite3_column_double(results->statement, i);
            table_add(table, i, label_format("%.*g", fabs(value) < 999999 ? 6 : 15, value).text);
        } else {
            table_add(table, i, type == SQLITE_NULL ? "NULL" : cell_text(results, i));
        }
    }
}

static void print_table(struct results *results)
{
    struct table table = {.columns = alloc_zeroed(results->columns, sizeof *table.columns)};
    for (int i = 0; i < results->columns; i++)
        table_add(&table, i, sqlite3_column_name(results->statement, i));
    for (; has_row(results); step_holding(results, table.cells.count))
        table_add_row(&table, results);
    progress_yield(results->out);
    for (size_t at = 0; results->status == SQLITE_DONE && at < table.cells.count;)
        for (int i = 0; i < results->columns; i++) {
            const char *cell = table.cells.at + at;
            bool last = i + 1 == results->columns;
            if (table.columns[i].numeric)
                fprintf(results->out, "%*s", table.columns[i].width, cell);
            else
                label_print_padded(results->out, cell, last ? 0 : table.columns[i].width);
            fputs(last ? "\n" : "  ", results->out);
            at += strlen(cell) + 1;
        }
    vec_free(&table.cells);
    free(table.columns);
}

bool results_print(FILE *out, sqlite3_stmt *statement, enum results_format format)
{
    static void (*const printers[])(struct results *) = {
        [RESULTS_TABLE] = print_table, [RESULTS_CSV] = print_csv, [RESULTS_JSON] = print_json};
    struct results results = {out, statement, sqlite3_column_count(statement),
                              .is_in_memory = fileno(out) < 0};
    step(&results);
    if (results.status == SQLITE_ROW || results.status == SQLITE_DONE)
        printers[format](&results);
    return results.status == SQLITE_ROW || results.status == SQLITE_DONE;
}
