/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/long_names.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/hash.h"
#include "lib/base/text.h"

/* Of one list's first bytes. */
enum {
    MOST_KEPT = NAME_MAX_LENGTH / 2,
    LEAST_KEPT = 32
};

typedef VEC(char) char_list;

/* Steps over a character or an operator's name. `awaited` has the brackets that are yet to close.
 * Within parentheses, < and > may be comparisons. */
static const char *step(char_list *awaited, const char *at)
{
    size_t length = text_operator_length(at);
    if (length)
        return at + length;
    if (*at == '<' || *at == '(')
        vec_push(awaited, *at == '<' ? '>' : ')');
    else if (*at == '>' && awaited->count && awaited->at[awaited->count - 1] == '>')
        awaited->count--;
    else if (*at == ')')
        while (awaited->count && awaited->at[--awaited->count] != ')')
            continue;
    return at + 1;
}

static char *cut_lists(const char *name, ptrdiff_t kept, const char *mark)
{
    /* What is kept of a list at most doubles as it is closed, and is longer than the mark. */
    char *cut = alloc_zeroed(3 * strlen(name) + strlen(mark) + 1, 1), *end = cut;
    char_list awaited = {0};
    for (const char *at = name; *at;) {
        const char *start = at;
        do
            at = step(&awaited, at);
        while (*at && awaited.count && at - start < kept);
        end = mempcpy(end, start, at - start);
        if (awaited.count)
            end = stpcpy(end, mark);
        for (size_t i = awaited.count; i--;)
            *end++ = awaited.at[i];
        while (*at && awaited.count)
            at = step(&awaited, at);
    }
    vec_free(&awaited);
    return cut;
}

static char *cut_middle(const char *name, const char *mark)
{
    int side = (NAME_MAX_LENGTH - (int)strlen(mark)) / 2;
    return alloc_format("%.*s%s%s", side, name, mark, name + strlen(name) - side);
}

char *name_limit(char *name)
{
    if (strlen(name) <= NAME_MAX_LENGTH)
        return name;
    char mark[16], *cut = NULL;
    snprintf(mark, sizeof mark, NAME_CUT_FORMAT, (unsigned)hash_text(0, name));
    for (ptrdiff_t kept = MOST_KEPT; !cut && kept >= LEAST_KEPT; kept /= 2) {
        cut = cut_lists(name, kept, mark);
        if (strlen(cut) > NAME_MAX_LENGTH) {
            free(cut);
            cut = NULL;
        }
    }
    cut = cut ?: cut_middle(name, mark);
    free(name);
    return cut;
}
