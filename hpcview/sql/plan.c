/* SPDX-License-Identifier: BSD-3-Clause */
/* A plan passes through SQLite as a number, the filtered columns, and a text that EXPLAIN QUERY
 * PLAN shows: ">" and "<" for limits, then a letter for each column of the order (a capital if it
 * descends), with "|" before those that are sorted. */
#include "hpcview/sql/plan.h"

#include <math.h>

static bool has_own_collation(sqlite3_index_info *request, int constraint,
                              const struct sql_table *table)
{
    bool names_metrics = sql_names_metrics(table, request->aConstraint[constraint].iColumn);
    return !sqlite3_stricmp(sqlite3_vtab_collation(request, constraint),
                            names_metrics ? SQL_METRIC_COLLATION : "BINARY");
}

/* What is equal byte for byte is equal under a column's own collation too. */
static int find_filter(sqlite3_index_info *request, const struct sql_table *table, int column)
{
    for (int i = 0; i < request->nConstraint; i++)
        if (request->aConstraint[i].usable && request->aConstraint[i].iColumn == column &&
            request->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ &&
            (has_own_collation(request, i, table) ||
             !sqlite3_stricmp(sqlite3_vtab_collation(request, i), "BINARY")))
            return i;
    return -1;
}

static int find_limit(const sqlite3_index_info *request, const struct sql_table *table,
                      bool is_upper)
{
    for (int i = 0; table->ordered && i < request->nConstraint; i++) {
        int op = request->aConstraint[i].op;
        bool limits = is_upper
                          ? op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE
                          : op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
        if ((limits || op == SQLITE_INDEX_CONSTRAINT_EQ) && request->aConstraint[i].usable &&
            request->aConstraint[i].iColumn == table->ordered - table->columns)
            return i;
    }
    return -1;
}

static double rows_left(double rows, enum sql_lookup lookup)
{
    switch (lookup) {
    case LOOKUP_ROW:
        return 1;
    case LOOKUP_FEW:
        return fmin(rows, 2);
    case LOOKUP_SOME:
        return fmin(rows, 5 + sqrt(rows));
    default:
        return fmax(rows / 2, 1);
    }
}

/* An array takes the sharpest filter alone. */
static unsigned choose_filters(sqlite3_index_info *request, const struct sql_table *table)
{
    enum sql_lookup sharpest = LOOKUP_NONE;
    unsigned chosen = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        enum sql_lookup lookup = table->columns[i].lookup;
        if (lookup > sharpest && find_filter(request, table, (int)i) >= 0) {
            chosen |= 1u << i;
            if (!table->next_batch) {
                chosen = 1u << i;
                sharpest = lookup;
            }
        }
    }
    return chosen;
}

/* Terms on a filtered column, or on one that came before, order nothing. */
static bool read_order(struct plan *plan, const sqlite3_index_info *request,
                       const struct sql_table *table)
{
    unsigned settled = plan->filtered;
    for (int i = 0; i < request->nOrderBy; i++) {
        int column = request->aOrderBy[i].iColumn;
        int type = column < 0 ? 0 : table->columns[column].type;
        if ((type != SQLITE_INTEGER && type != SQLITE_TEXT) || plan->order.count == SQL_MAX_TERMS)
            return false;
        if (!(settled >> column & 1))
            plan->order.terms[plan->order.count++] =
                (struct sql_term){column, request->aOrderBy[i].desc};
        settled |= 1u << column;
    }
    return request->nOrderBy > 0;
}

static int count_free_terms(const struct plan *plan, const struct sql_table *table)
{
    if (!plan->order.count)
        return 0;
    if (table->next_batch)
        return table->follows ? table->follows(&plan->order, plan->filtered) : -1;
    struct sql_term first = plan->order.terms[0];
    return table->columns[first.column].lookup == LOOKUP_ROW && !first.is_descending
               ? plan->order.count
               : 0;
}

/* A filter whose value is not known yet is as a rule that of a join's inner loop. */
static bool is_joined(const struct plan *plan, sqlite3_index_info *request,
                      const struct sql_table *table)
{
    sqlite3_value *value;
    for (unsigned rest = plan->filtered; rest; rest &= rest - 1)
        if (sqlite3_vtab_rhs_value(request, find_filter(request, table, __builtin_ctz(rest)),
                                   &value) != SQLITE_OK)
            return true;
    return false;
}

/* Sorting pays for a GROUP BY or DISTINCT. An ORDER BY mostly has a LIMIT, which suits SQLite, and
 * it cannot use the order of an inner loop. */
static bool choose_order(struct plan *plan, sqlite3_index_info *request,
                         const struct sql_table *table)
{
    if (!read_order(plan, request, table))
        return false;
    plan->free_terms = count_free_terms(plan, table);
    return plan->free_terms == plan->order.count ||
           (plan->free_terms >= 0 && sqlite3_vtab_distinct(request) &&
            !is_joined(plan, request, table));
}

static char *write_plan(const struct plan *plan)
{
    char text[SQL_MAX_TERMS + 4], *end = text;
    if (plan->has_least)
        *end++ = '>';
    if (plan->has_most)
        *end++ = '<';
    for (int i = 0; i < plan->order.count; i++) {
        if (i == plan->free_terms)
            *end++ = '|';
        *end++ =
            (char)((plan->order.terms[i].is_descending ? 'A' : 'a') + plan->order.terms[i].column);
    }
    return sqlite3_mprintf("%.*s", (int)(end - text), text);
}

struct plan plan_read(int number, const char *text)
{
    struct plan plan = {.filtered = (unsigned)number};
    for (bool is_free = true; *text; text++)
        if (*text == '>' || *text == '<') {
            *(*text == '>' ? &plan.has_least : &plan.has_most) = true;
        } else if (*text == '|') {
            is_free = false;
        } else {
            bool is_descending = *text < 'a';
            plan.order.terms[plan.order.count++] =
                (struct sql_term){*text - (is_descending ? 'A' : 'a'), is_descending};
            plan.free_terms += is_free;
        }
    return plan;
}

int plan_choose(sqlite3_index_info *request, const struct sql_scan *scan)
{
    const struct sql_table *table = scan->table;
    struct plan plan = {.filtered = choose_filters(request, table)};
    double rows = (double)table->row_count(scan) + 10; /* so that a filter always looks better */
    int arguments = 0;
    for (size_t i = 0; i < table->column_count; i++)
        if (plan.filtered >> i & 1) {
            int filter = find_filter(request, table, (int)i);
            request->aConstraintUsage[filter] = (struct sqlite3_index_constraint_usage){
                ++arguments, table->has_exact_filters && has_own_collation(request, filter, table)};
            rows = rows_left(rows, table->columns[i].lookup);
        }
    int lower = find_limit(request, table, false), upper = find_limit(request, table, true);
    if ((plan.has_least = lower >= 0))
        request->aConstraintUsage[lower].argvIndex = ++arguments;
    if ((plan.has_most = upper >= 0) && upper != lower)
        request->aConstraintUsage[upper].argvIndex = ++arguments;
    rows *= plan.has_least && plan.has_most ? 0.01 : plan.has_least || plan.has_most ? 0.5 : 1;

    request->orderByConsumed = choose_order(&plan, request, table);
    if (!request->orderByConsumed)
        plan.order.count = 0;
    request->idxNum = (int)plan.filtered;
    request->idxStr = write_plan(&plan);
    request->needToFreeIdxStr = true;
    request->estimatedCost = fmax(rows, 1);
    request->estimatedRows = (sqlite3_int64)request->estimatedCost;
    return request->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}
