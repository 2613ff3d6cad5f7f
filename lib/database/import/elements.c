/* SPDX-License-Identifier: BSD-3-Clause */
/* elements.c - copies the tree's elements out of libxml2 in batches. Building the tree takes as
 * long as parsing it, so a second thread builds each batch while the next is parsed. */
#include "lib/database/import/parser.h"

#define BATCH_ELEMENTS 16384

static void *build_batch(void *data)
{
    struct parser *parser = data;
    for (size_t i = 0; i < parser->building.count && !*parser->fault.text; i++)
        tree_add(parser, &parser->building.at[i]);
    return NULL;
}

/* Waits for the last batch, and takes the next. */
static void swap_batches(struct parser *parser)
{
    if (parser->has_builder)
        pthread_join(parser->builder, NULL);
    element_list built = parser->building;
    parser->building = parser->parsed;
    parser->parsed = built;
    parser->parsed.count = 0;
    parser->has_builder = false;
}

void elements_finish(struct parser *parser)
{
    swap_batches(parser);
    build_batch(parser);
    vec_free(&parser->building);
    vec_free(&parser->parsed);
}

static enum tag find_tag(const char *name)
{
    static const char names[TAG_UNKNOWN][3] = {
        [TAG_VALUE] = "M", [TAG_FRAME] = "PF", [TAG_INLINED] = "Pr",
        [TAG_CALL] = "C",  [TAG_LOOP] = "L",   [TAG_STATEMENT] = "S"};
    enum tag tag = 0;
    while (tag < TAG_UNKNOWN &&
           (name[0] != names[tag][0] || name[1] != names[tag][1] || (name[1] && name[2])))
        tag++;
    return tag;
}

static uint32_t *find_field(struct element *element, const char *name)
{
    if (name[1])
        return !strcmp(name, "lm")   ? &element->module
               : !strcmp(name, "it") ? &element->trace_id
                                     : NULL;
    return *name == 'n'   ? &element->name
           : *name == 'l' ? &element->line
           : *name == 'i' ? &element->id
           : *name == 'f' ? &element->file
                          : NULL;
}

void elements_add(struct parser *parser, const char *name)
{
    vec_reserve(&parser->parsed, parser->parsed.count + 1);
    struct element *element = &parser->parsed.at[parser->parsed.count++];
    *element =
        (struct element){find_tag(name),         (uint32_t)(parser->depth - parser->tree_depth),
                         sax_line(&parser->sax), .module = DATABASE_NONE,
                         .file = DATABASE_NONE,  .name = DATABASE_NONE};
    for (int i = 0; i < parser->sax.attribute_count; i++) {
        const char *attribute = sax_name_at(&parser->sax, i);
        struct cursor text = sax_bytes_at(&parser->sax, i);
        uint32_t *field = find_field(element, attribute);
        if (field)
            *field = leading_number(text, *field);
        else if (!strcmp(attribute, "v") && text.left < sizeof element->value)
            memcpy(element->value, text.at, text.left);
    }
    if (parser->parsed.count < BATCH_ELEMENTS)
        return;
    swap_batches(parser);
    if (*parser->fault.text)
        return sax_refuse(&parser->sax, "%s", parser->fault.text);
    parser->has_builder = pthread_create(&parser->builder, NULL, build_batch, parser) == 0;
    if (!parser->has_builder)
        build_batch(parser);
}
