/* SPDX-License-Identifier: BSD-3-Clause */
/* elements.c - copies the tree's elements out of libxml2 in batches. Building the tree takes about
 * as long as parsing it, so a second thread builds from a ring of batches while more are parsed. */
#include "lib/database/import/parser.h"

#define BATCH_ELEMENTS 8192 /* waking the builder for each costs the parser a system call */
#define LOOKAHEAD 16

static void build_batch(struct parser *parser, const element_list *batch)
{
    const struct element *at = batch->at;
    for (size_t i = 0, count = batch->count; i < count && !parser->has_fault; i++) {
        if (i + LOOKAHEAD < count)
            __builtin_prefetch(known_scope_of(parser, &at[i + LOOKAHEAD]));
        tree_add(parser, &at[i]);
    }
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) < 0) /* a signal came */
        ;
}

/* The last batch is the one that is not full. */
static void *build_batches(void *data)
{
    struct parser *parser = data;
    for (size_t i = 0;; i++) {
        wait_for(&parser->full_batches);
        const element_list *batch = &parser->ring[i % RING_BATCHES];
        build_batch(parser, batch);
        if (batch->count < BATCH_ELEMENTS)
            return NULL;
        sem_post(&parser->free_batches);
    }
}

static element_list *open_batch(struct parser *parser)
{
    return &parser->ring[parser->passed_batches % RING_BATCHES];
}

/* If no thread is to be had, this one does the work. */
static void pass_batch(struct parser *parser)
{
    if (!parser->has_builder) {
        sem_init(&parser->full_batches, 0, 0);
        sem_init(&parser->free_batches, 0, RING_BATCHES - 1);
        parser->has_builder = pthread_create(&parser->builder, NULL, build_batches, parser) == 0;
    }
    if (parser->has_builder) {
        parser->passed_batches++;
        sem_post(&parser->full_batches);
        wait_for(&parser->free_batches);
    } else {
        build_batch(parser, open_batch(parser));
    }
    open_batch(parser)->count = 0;
}

void elements_finish(struct parser *parser)
{
    if (parser->has_builder) {
        sem_post(&parser->full_batches);
        pthread_join(parser->builder, NULL);
    } else {
        build_batch(parser, open_batch(parser));
    }
    for (size_t i = 0; i < RING_BATCHES; i++)
        vec_free(&parser->ring[i]);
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

/* This is on the parser's thread, which sets the pace. Tests of the name would be mispredicted. */
static void take_attribute(struct element *element, const char *name, struct cursor text)
{
#define FIELD(name) offsetof(struct element, name)
    static const uint8_t of_letter[256] = {['n'] = FIELD(name),
                                           ['i'] = FIELD(id),
                                           ['s'] = FIELD(static_id),
                                           ['l'] = FIELD(line),
                                           ['f'] = FIELD(file)};
    size_t field = !name[1]                           ? of_letter[(unsigned char)*name]
                   : name[2]                          ? 0
                   : name[0] == 'l' && name[1] == 'm' ? FIELD(module)
                   : name[0] == 'i' && name[1] == 't' ? FIELD(trace_id)
                                                      : 0;
#undef FIELD
    uint32_t *number = (uint32_t *)((char *)element + field);
    if (field)
        *number = leading_number(text, *number);
    else if (*name == 'v' && !name[1] && text.left < sizeof element->value)
        memcpy(element->value, text.at, text.left);
}

void elements_add(struct parser *parser, const char *name)
{
    element_list *batch = open_batch(parser);
    vec_reserve(batch, batch->count + 1);
    struct element *element = &batch->at[batch->count++];
    *element =
        (struct element){find_tag(name),         (uint32_t)(parser->depth - parser->tree_depth),
                         sax_line(&parser->sax), .module = DATABASE_NONE,
                         .file = DATABASE_NONE,  .name = DATABASE_NONE};
    for (int i = 0; i < parser->sax.attribute_count; i++)
        take_attribute(element, sax_name_at(&parser->sax, i), sax_bytes_at(&parser->sax, i));
    if (batch->count < BATCH_ELEMENTS)
        return;
    pass_batch(parser);
    if (parser->has_fault)
        sax_refuse(&parser->sax, "%s", parser->fault.text);
}
