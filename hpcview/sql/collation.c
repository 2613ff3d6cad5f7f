/* SPDX-License-Identifier: BSD-3-Clause */
/* collation.c - lets SQL take a metric's name in any letter case, as --metric does. */
#include <strings.h>

#include "hpcview/sql/table.h"

static int compare_texts(const char *a, size_t a_size, const char *b, size_t b_size)
{
    return memcmp(a, b, a_size < b_size ? a_size : b_size) ?: COMPARE(a_size, b_size);
}

/* As metric_meant, for a text that has no NUL: that metric's name, or else the text. */
static const char *spell_as_metric(const struct database *db, const char *text, size_t size)
{
    const char *meant = text;
    for (uint32_t metric = db->metrics.count; metric--;) {
        const char *name = metric_name(db, metric);
        if (strlen(name) != size || strncasecmp(name, text, size) != 0)
            continue;
        if (!memcmp(name, text, size))
            return text;
        meant = name;
    }
    return meant;
}

/* The metrics' own names keep the order of their bytes, which is the one that the tables deliver.
 */
static int collate_metrics(void *db, int a_size, const void *a, int b_size, const void *b)
{
    if (!compare_texts(a, a_size, b, b_size))
        return 0;
    return compare_texts(spell_as_metric(db, a, a_size), a_size, spell_as_metric(db, b, b_size),
                         b_size);
}

int sql_collation_create(sqlite3 *sql, const struct database *db)
{
    return sqlite3_create_collation(sql, SQL_METRIC_COLLATION, SQLITE_UTF8, (void *)db,
                                    collate_metrics);
}
