/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/xml/sax.h"

#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <pthread.h>

static void fail(struct sax *sax, int line, const char *cause)
{
    if (!sax->failed)
        error_set(sax->err, "line %d: %.*s", line, (int)strcspn(cause, "\n"), cause);
    sax->failed = true;
}

int sax_line(const struct sax *sax)
{
    return xmlSAX2GetLineNumber(sax->parser);
}

void sax_refuse(struct sax *sax, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *cause = alloc_vformat(format, args);
    va_end(args);
    sax->is_refused |= !sax->failed;
    fail(sax, sax_line(sax), cause);
    free(cause);
    xmlStopParser(sax->parser);
    sax->attribute_count = 0; /* stopping freed them */
}

struct cursor sax_bytes(const struct sax *sax, const char *name)
{
    for (int i = 0; i < sax->attribute_count; i++)
        if (strcmp(sax_name_at(sax, i), name) == 0)
            return sax_bytes_at(sax, i);
    return cursor_over("", 0);
}

char *sax_text(struct sax *sax, const char *name)
{
    struct cursor bytes = sax_bytes(sax, name);
    vec_reserve(&sax->value, bytes.left + 1);
    *(char *)mempcpy(sax->value.at, bytes.at, bytes.left) = '\0';
    return sax->value.at;
}

static void on_start(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    struct sax *sax = data;
    sax->attributes = (const char **)attributes;
    sax->attribute_count = attribute_count;
    sax->on_start(sax, (const char *)name);
}

static void on_end(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)name, (void)prefix, (void)uri;
    struct sax *sax = data;
    if (!sax->failed)
        sax->on_end(sax);
}

static void on_instruction(void *data, const xmlChar *target, const xmlChar *content)
{
    struct sax *sax = data;
    if (sax->on_instruction)
        sax->on_instruction(sax, (const char *)target, content ? (const char *)content : "");
}

static void on_entity(void *data, const xmlChar *name, int type, const xmlChar *public_id,
                      const xmlChar *system_id, xmlChar *content)
{
    (void)name, (void)type, (void)public_id, (void)system_id, (void)content;
    sax_refuse(data, "it declares an entity, which no such file does");
}

static void on_error(void *data, xmlError *error)
{
    if (error->level == XML_ERR_FATAL)
        fail(data, error->line, error->message ? error->message : "not XML");
}

/* Some errors, such as those of encodings, would otherwise go to standard error. */
static void ignore_message(void *data, const char *format, ...)
{
    (void)data, (void)format;
}

static int on_read(void *data, char *buffer, int size)
{
    struct cursor *input = data;
    size_t count = input->left < (size_t)size ? input->left : (size_t)size;
    cursor_copy(input, buffer, count);
    return (int)count;
}

int sax_parse(struct sax *sax, const void *data, size_t size, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    xmlSetGenericErrorFunc(NULL, ignore_message);
    sax->input = cursor_over(data, size);
    sax->err = err;
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .processingInstruction = on_instruction,
                             .entityDecl = on_entity,
                             .serror = (xmlStructuredErrorFunc)on_error};
    sax->parser =
        xmlCreateIOParserCtxt(&handler, sax, on_read, NULL, &sax->input, XML_CHAR_ENCODING_NONE);
    if (!sax->parser)
        return error_set(err, "out of memory");
    /* Without NOENT, "&amp;" would reach us as "&#38;". */
    xmlCtxtUseOptions(sax->parser, XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOENT);
    if (xmlParseDocument(sax->parser) < 0)
        fail(sax, 1, "not XML");
    xmlFreeDoc(sax->parser->myDoc);
    xmlFreeParserCtxt(sax->parser);
    vec_free(&sax->value);
    return sax->failed ? -1 : 0;
}
