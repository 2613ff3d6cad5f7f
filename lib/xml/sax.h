/* SPDX-License-Identifier: BSD-3-Clause */
/* sax.h - streams someone else's XML through libxml2. It reads no other file and no network, and
 * refuses a document that declares an entity. Threads: each may have its own. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/base/cursor.h"

/* A reader has this as its first member, and sets the callbacks. */
struct sax {
    void (*on_start)(struct sax *sax, const char *element);
    void (*on_end)(struct sax *sax);
    void (*on_instruction)(struct sax *sax, const char *target, const char *content); /* or NULL */

    struct _xmlParserCtxt *parser;
    struct cursor input;
    const char **attributes; /* of the current element, five pointers each */
    int attribute_count;
    VEC(char) value;
    struct error *err;
    bool failed, is_refused; /* the latter by the reader, rather than by libxml2 */
};

/* The error gives the line, but not the file. */
int sax_parse(struct sax *sax, const void *data, size_t size, struct error *err);

/* Ends the parse, with this error unless there already is one. The element loses its attributes. */
void sax_refuse(struct sax *sax, const char *format, ...) PRINTF_LIKE(2);

int sax_line(const struct sax *sax);

/* An attribute of the current element, in place; its value has no end mark. */
static inline const char *sax_name_at(const struct sax *sax, int index)
{
    return sax->attributes[5 * index];
}

static inline struct cursor sax_bytes_at(const struct sax *sax, int index)
{
    const char *const *fields = sax->attributes + 5 * index;
    return cursor_over(fields[3], (size_t)(fields[4] - fields[3]));
}

/* Empty if it is absent. */
struct cursor sax_bytes(const struct sax *sax, const char *name);

/* A copy of the same, which is valid until the next call. */
char *sax_text(struct sax *sax, const char *name);
