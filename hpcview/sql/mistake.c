/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/sql/mistake.h"

#include <ctype.h>
#include <string.h>

#include "hpcview/label.h"
#include "hpcview/sql/table.h"
#include "lib/base/text.h"

#define SEE_HELP "hpcview query --help lists the tables and their columns"

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *find_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strcasestr(at, word)); at++)
        if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
            return at;
    return NULL;
}

/* The name that follows the lead of a message, without any qualifier; NULL for another message. */
static const char *name_after(const char *message, const char *lead)
{
    if (!text_starts_with(message, lead))
        return NULL;
    const char *dot = strrchr(message, '.');
    return dot ? dot + 1 : message + strlen(lead);
}

struct guess {
    const char *name, *table;
    size_t distance;
};

/* One who types "context" for "context_id", or "duration" for "dur", is not far off. */
static void consider(struct guess *best, const char *typed, const char *name, const char *table)
{
    size_t distance = text_edit_distance(typed, name);
    bool overlaps = strlen(name) > 2 && strlen(typed) > 2 &&
                    (strcasestr(name, typed) || strcasestr(typed, name));
    distance = overlaps && distance > 1 ? 3 : 2 * distance;
    if (!best->name || distance < best->distance)
        *best = (struct guess){name, table, distance};
}

static struct label suggest_table(const char *typed)
{
    struct guess best = {0};
    for (size_t t = 0; sql_table_at(t); t++)
        consider(&best, typed, sql_table_at(t)->name, NULL);
    return label_format("the nearest is %s; ", best.name);
}

static struct label suggest_column(const char *typed, const char *text)
{
    struct guess named = {0}, any = {0};
    for (size_t t = 0; sql_table_at(t); t++) {
        const struct sql_table *table = sql_table_at(t);
        for (size_t c = 0; c < table->column_count; c++) {
            consider(&any, typed, table->columns[c].name, table->name);
            if (find_word(text, table->name))
                consider(&named, typed, table->columns[c].name, table->name);
        }
    }
    if (named.name && named.distance && !any.distance)
        return label_format("the nearest is %s.%s, or join %s, which has it; ", named.table,
                            named.name, any.table);
    struct guess best = named.name ? named : any;
    return label_format("the nearest is %s.%s; ", best.table, best.name);
}

static struct label describe_position(const char *text, const char *at)
{
    int line = 1, column = 1;
    while (text < at) {
        bool ends_line = *text == '\n';
        text_next_character(&text);
        line += ends_line;
        column = ends_line ? 1 : column + 1;
    }
    return label_format(", line %d, column %d", line, column);
}

int mistake_explain(sqlite3 *sql, const char *text, struct error *err)
{
    const char *message = sqlite3_errmsg(sql);
    const char *table = name_after(message, "no such table: ");
    const char *column = name_after(message, "no such column: ");
    const char *joined = name_after(message, "cannot join using column ");
    char *word = alloc_text(table ?: column ?: joined ?: "");
    if (joined)
        word[strcspn(word, " ")] = '\0';

    /* SQLite knows the position of most mistakes, but not that of a table or of USING's column. */
    int offset = sqlite3_error_offset(sql);
    const char *at = offset >= 0                            ? text + strnlen(text, (size_t)offset)
                     : !strcmp(message, "incomplete input") ? text + strlen(text)
                                                            : find_word(text, word);
    struct label hint = table   ? suggest_table(word)
                        : *word ? suggest_column(word, text)
                                : (struct label){""};
    bool is_quoted = column && at && *at == '`';
    error_set(err, "SQL%s: %.500s (%s%s" SEE_HELP ")", at ? describe_position(text, at).text : "",
              message, hint.text, is_quoted ? "text goes in single quotes; " : "");
    free(word);
    return -1;
}
