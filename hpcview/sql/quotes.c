/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/sql/quotes.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Past white space and comments. */
static char *skip_blanks(char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f");
        if (!strncmp(at, "--", 2)) {
            at = strchrnul(at, '\n');
        } else if (!strncmp(at, "/*", 2)) {
            char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : strchr(at, '\0');
        } else {
            return at;
        }
    }
}

static size_t token_length(const char *token)
{
    if (!strchr("'\"`[", *token))
        return strspn(token, WORD) ?: strspn(token, "<>=!") ?: 1;
    int closer = *token == '[' ? ']' : *token;
    const char *end = token;
    do { /* a doubled quote stands for one */
        end = strchrnul(end + 1, closer);
        end += *end != '\0';
    } while (*end == closer);
    return (size_t)(end - token);
}

static bool is_token(const char *token, size_t length, const char *wanted)
{
    return length == strlen(wanted) && !strncasecmp(token, wanted, length);
}

static bool leads_value(const char *token, size_t length)
{
    static const char *const leads[] = {"=",  "==",   "!=",   "<>",   "IS",
                                        "IN", "LIKE", "GLOB", "THEN", "ELSE"};
    for (size_t i = 0; i < COUNT_OF(leads); i++)
        if (is_token(token, length, leads[i]))
            return true;
    return false;
}

/* As "seconds" and "self time" are, but not "%.1f" or ", ". */
static bool is_quoted_name(const char *token, size_t length)
{
    return *token == '"' && isalpha((unsigned char)token[1]) &&
           strspn(token + 1, WORD " ") == length - 2 && token[length - 2] != ' ';
}

char *quotes_mark_names(const char *sql)
{
    char *copy = alloc_text(sql);
    bool is_value = false, is_in_list = false;
    size_t length;
    for (char *token = skip_blanks(copy); *token; token = skip_blanks(token + length)) {
        length = token_length(token);
        if (*token == '"' || *token == '\'') {
            if (!is_value && is_quoted_name(token, length))
                token[0] = token[length - 1] = '`';
            is_value = false;
        } else if (*token == ',') {
            is_value = is_in_list;
        } else if (*token != '(' && !is_token(token, length, "NOT")) {
            is_value = leads_value(token, length);
            is_in_list = is_token(token, length, "IN");
        }
    }
    return copy;
}
