/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/sql/query.h"

#include <pthread.h>
#include <string.h>

#include "hpcview/sql/budget.h"
#include "hpcview/sql/mistake.h"
#include "hpcview/sql/quotes.h"
#include "hpcview/sql/scratch.h"
#include "hpcview/sql/table.h"

#define ONLY_READING "a query can only read the profile; use SELECT, or WITH ... SELECT"
#define STEPS_BETWEEN_CHECKS 1000
/* Limits are checked between steps, and a step on one huge text could take long. */
#define MAX_TEXT_BYTES (16 << 20)

static int authorize(void *refused, int action, const char *first, const char *second,
                     const char *schema, const char *trigger)
{
    (void)schema, (void)trigger;
    bool allowed = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
    if (action == SQLITE_FUNCTION) /* these two take a path and a pointer */
        allowed =
            sqlite3_stricmp(second, "load_extension") && sqlite3_stricmp(second, "fts3_tokenizer");
    if (action == SQLITE_PRAGMA)
        allowed = !sqlite3_stricmp(first, "table_info");
    /* SQLite asks this on first use of json_each and the like. Users can't write to that table. */
    if (action == SQLITE_UPDATE)
        allowed = !strcmp(first, "sqlite_master");
    *(bool *)refused |= !allowed;
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

static void install(void)
{
    budget_install();
    scratch_install();
}

static int must_stop(void *unused)
{
    (void)unused;
    return budget_is_spent();
}

static int open_engine(sqlite3 **sql, const struct database *db, struct error *err)
{
    int rc =
        sqlite3_open_v2(":memory:", sql, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, SCRATCH_VFS);
    if (rc == SQLITE_OK)
        rc = sql_collation_create(*sql, db);
    for (size_t i = 0; rc == SQLITE_OK && sql_table_at(i); i++)
        rc = sql_table_create(*sql, sql_table_at(i), db);
    if (rc != SQLITE_OK)
        return error_set(err, "cannot start SQLite: %s", sqlite3_errmsg(*sql));
    sqlite3_db_config(*sql, SQLITE_DBCONFIG_DQS_DML, 1, NULL); /* see quotes.h */
    sqlite3_db_config(*sql, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_limit(*sql, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(*sql, SQLITE_LIMIT_LENGTH, MAX_TEXT_BYTES);
    sqlite3_progress_handler(*sql, STEPS_BETWEEN_CHECKS, must_stop, NULL);
    return 0;
}

static int check_quoted_names(sqlite3 *sql, const char *text, struct error *err)
{
    char *strict = quotes_mark_names(text);
    sqlite3_stmt *statement = NULL;
    int rc = 0;
    if (strcmp(strict, text) != 0 &&
        sqlite3_prepare_v2(sql, strict, -1, &statement, NULL) != SQLITE_OK)
        rc = mistake_explain(sql, strict, err);
    sqlite3_finalize(statement);
    free(strict);
    return rc;
}

static int prepare(sqlite3 *sql, const char *text, sqlite3_stmt **statement, const bool *refused,
                   struct error *err)
{
    const char *rest = NULL;
    int rc = sqlite3_prepare_v2(sql, text, -1, statement, &rest);
    if (*refused || (*statement && !sqlite3_stmt_readonly(*statement)))
        return error_set(err, ONLY_READING);
    if (rc != SQLITE_OK)
        return mistake_explain(sql, text, err);
    if (!*statement)
        return error_set(err, "the query is empty; give SQL as an argument or on standard input");
    sqlite3_stmt *second = NULL;
    bool more = sqlite3_prepare_v2(sql, rest, -1, &second, NULL) != SQLITE_OK || second;
    sqlite3_finalize(second);
    return more ? error_set(err, "give one SQL statement at a time; WITH names its steps")
                : check_quoted_names(sql, text, err);
}

int query_run_within(FILE *out, const struct database *db, const char *text,
                     enum results_format format, struct query_limits limits, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    budget_begin(limits);
    sqlite3 *sql = NULL;
    sqlite3_stmt *statement = NULL;
    bool refused = false;
    int rc = open_engine(&sql, db, err);
    if (rc == 0) {
        sqlite3_set_authorizer(sql, authorize, &refused);
        rc = prepare(sql, text, &statement, &refused, err);
    }
    if (rc == 0 && !results_print(out, statement, format))
        rc =
            refused ? error_set(err, ONLY_READING) : error_set(err, "SQL: %s", sqlite3_errmsg(sql));
    sqlite3_finalize(statement);
    sqlite3_close(sql);
    if (rc < 0)
        budget_explain(err);
    return rc;
}

void query_print_schema(FILE *out)
{
    for (size_t t = 0; sql_table_at(t); t++) {
        fprintf(out, "  %-14s", sql_table_at(t)->name);
        for (size_t c = 0; c < sql_table_at(t)->column_count; c++)
            fprintf(out, " %s", sql_table_at(t)->columns[c].name);
        fputc('\n', out);
    }
}
