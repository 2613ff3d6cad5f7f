/* SPDX-License-Identifier: BSD-3-Clause */
/* plain_tree.c - reads the tree's elements as every hpcprof writes them, several times as fast as
 * libxml2 can: short tags, short attributes in double quotes, and nothing else. It gives up at
 * anything more, right or wrong, and libxml2 then reads the whole file.
 * Holds: the closing tag follows the text, so each loop meets a byte that it stops at. */
#include "lib/database/import/import.h"
#include "lib/database/import/parser.h"

#define OPENING "<" TREE_ELEMENT
#define CLOSING "</" TREE_ELEMENT ">"
#define MAX_TAIL_BYTES 4096

struct short_name {
    char text[3];
};

char *plain_tree_take_out(struct cursor *tree, size_t *size, const char *xml)
{
    const char *tag = memmem(xml, *size, OPENING ">", strlen(OPENING ">")), *end = xml + *size;
    if (!tag)
        return NULL;
    const char *start = tag + strlen(OPENING ">");
    const char *near_end = end - start > MAX_TAIL_BYTES ? end - MAX_TAIL_BYTES : start;
    const char *tail = memmem(near_end, (size_t)(end - near_end), CLOSING, strlen(CLOSING));
    if (!tail)
        return NULL;
    static const char marked[] = OPENING " " TAKEN_OUT_ATTRIBUTE "='1'>";
    *tree = cursor_over(start, (size_t)(tail - start));
    *size = (size_t)(tag - xml) + strlen(marked) + (size_t)(end - tail);
    char *rest = alloc_zeroed(*size + 1, 1);
    memcpy(stpcpy(mempcpy(rest, xml, (size_t)(tag - xml)), marked), tail, (size_t)(end - tail));
    return rest;
}

static bool is_letter(unsigned char byte)
{
    return (unsigned)((byte | 0x20) - 'a') < 26;
}

/* Of one or two letters; empty if there is none. */
static struct short_name take_name(const unsigned char **at)
{
    struct short_name name = {""};
    for (int i = 0; i < 2 && is_letter(**at); i++)
        name.text[i] = (char)*(*at)++;
    return name;
}

/* Returns where they end, or NULL. */
static const unsigned char *take_attributes(struct element *element, const unsigned char *at)
{
    for (uint64_t seen = 0; at[0] == ' ' && is_letter(at[1]);) {
        at++;
        struct short_name name = take_name(&at);
        uint64_t bit = UINT64_C(1)
                       << ((name.text[1] ? 32 : 0) + (name.text[0] + name.text[1]) % 32);
        if (seen & bit || at[0] != '=' || at[1] != '"') /* none may come twice */
            return NULL;
        seen |= bit;
        const unsigned char *value = at += 2;
        while (*at > '&' && *at < 0x7f && *at != '<')
            at++;
        if (*at != '"')
            return NULL;
        element_take_attribute(element, name.text, cursor_over(value, (size_t)(at++ - value)));
    }
    return at;
}

typedef VEC(struct short_name) name_stack;

/* Each begins after the tag's first marks, and returns where the tag ends, or NULL. */
static const unsigned char *take_end_tag(name_stack *open, const unsigned char *at)
{
    struct short_name name = take_name(&at);
    bool matches = open->count && memcmp(&open->at[--open->count], &name, sizeof name) == 0;
    return matches && *at == '>' ? at + 1 : NULL;
}

static const unsigned char *take_start_tag(struct parser *parser, name_stack *open,
                                           const unsigned char *at)
{
    struct short_name name = take_name(&at);
    if (parser->tree_depth + open->count >= IMPORT_MAX_DEPTH)
        return NULL;
    at = take_attributes(element_begin(parser, name.text, (uint32_t)open->count + 1), at);
    element_end(parser);
    if (!at || parser->sax.failed)
        return NULL;
    if (*at == '>')
        vec_push(open, name);
    else if (*at++ != '/')
        return NULL;
    return *at == '>' ? at + 1 : NULL;
}

bool plain_tree_read(struct parser *parser, struct cursor tree)
{
    name_stack open = {0};
    const unsigned char *at = tree.at, *end = tree.at + tree.left;
    while (at && at < end)
        if (*at == '<')
            at = at[1] == '/' ? take_end_tag(&open, at + 2) : take_start_tag(parser, &open, at + 1);
        else
            at = *at == '\n' || *at == ' ' ? at + 1 : NULL;
    bool is_whole = at && !open.count;
    vec_free(&open);
    return is_whole;
}
