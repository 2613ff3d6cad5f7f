/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/request.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

const char *request_text(const struct request *request, const char *name)
{
    for (size_t i = 0; i < request->parameters.count; i++) {
        const struct parameter *given = &request->parameters.at[i];
        if (strcmp(given->name, name) == 0)
            return given->value && *given->value ? given->value : NULL;
    }
    return NULL;
}

int request_index(const struct request *request, const char *name, size_t limit, uint32_t *out,
                  struct error *err)
{
    const char *text = request_text(request, name);
    if (!text)
        return 0;
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number >= limit || number > UINT32_MAX)
        return error_set(err, "%s takes a whole number below %zu, not '%s'", name, limit, text);
    *out = (uint32_t)number;
    return 0;
}

int request_real(const struct request *request, const char *name, double *out, struct error *err)
{
    const char *text = request_text(request, name);
    if (!text)
        return 0;
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number))
        return error_set(err, "%s takes a number, not '%s'", name, text);
    *out = number;
    return 0;
}

int request_choice(const struct request *request, const char *name, const char *const *words,
                   int *out, struct error *err)
{
    const char *text = request_text(request, name);
    if (!text)
        return 0;
    for (int i = 0; words[i]; i++)
        if (strcasecmp(text, words[i]) == 0) {
            *out = i;
            return 0;
        }
    char *list = alloc_text(words[0]);
    for (int i = 1; words[i]; i++) {
        char *longer = alloc_format("%s%s%s", list, words[i + 1] ? ", " : " or ", words[i]);
        free(list);
        list = longer;
    }
    error_set(err, "%s takes %s, not '%s'", name, list, text);
    free(list);
    return -1;
}

struct selection_request request_selection(const struct request *request)
{
    return (struct selection_request){.from = request_text(request, "from"),
                                      .to = request_text(request, "to"),
                                      .ranks = request_text(request, "ranks"),
                                      .threads = request_text(request, "threads"),
                                      .interval = request_text(request, "interval")};
}

struct subject *request_subject(const struct request *request, struct error *err)
{
    struct selection_request selection = request_selection(request);
    return session_subject(request->session, request_text(request, "metric"), &selection, err);
}

int reply_bytes(struct request *request, const char *type, void *bytes, size_t size)
{
    request->reply.type = type;
    request->reply.bytes = bytes;
    request->reply.size = size;
    return 0;
}

int reply_json(struct request *request, json_t *json)
{
    char *text = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY) ?: alloc_text("null");
    json_decref(json);
    return reply_bytes(request, "application/json", text, strlen(text));
}

void release_json(void *json)
{
    json_decref(json);
}

int reply_remembered(struct request *request, const char *key,
                     json_t *(*make)(const struct profile *), struct error *err)
{
    struct subject *subject = request_subject(request, err);
    if (!subject)
        return -1;
    json_t *json = subject_recall(subject, key);
    if (!json)
        subject_remember(subject, key, json = make(&subject->profile), release_json);
    return reply_json(request, json_incref(json));
}

json_t *reply_index(uint32_t index)
{
    return index == DATABASE_NONE ? json_null() : json_integer(index);
}
