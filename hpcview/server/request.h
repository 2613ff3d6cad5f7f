/* SPDX-License-Identifier: BSD-3-Clause */
/* request.h - what an endpoint is asked, and how it answers. It knows nothing of HTTP.
 * An endpoint returns what a reply_ function does, or -1 with `err`, which the page then shows. */
#pragma once

#include "hpcview/jsonify.h"
#include "hpcview/server/session.h"

struct parameter {
    const char *name, *value;
};

struct request {
    struct session *session;
    VEC(struct parameter) parameters;
    const char *body; /* of a POST; NULL otherwise */
    struct {
        const char *type;
        char *bytes;
        size_t size;
    } reply;
};

/* NULL if the parameter is absent or empty. */
const char *request_text(const struct request *request, const char *name);

/* These leave `out` alone if the parameter is absent or empty. An index is below `limit`, and a
 * choice is the place of a word in a list that ends with NULL. */
int request_index(const struct request *request, const char *name, size_t limit, uint32_t *out,
                  struct error *err);
int request_real(const struct request *request, const char *name, double *out, struct error *err);
int request_choice(const struct request *request, const char *name, const char *const *words,
                   int *out, struct error *err);

/* From the parameters from, to, ranks, threads and interval, as on the command line. */
struct selection_request request_selection(const struct request *request);

/* The parameter `metric` in that selection, or NULL. */
struct subject *request_subject(const struct request *request, struct error *err);

/* Each takes over what it is given. The bytes come from malloc. */
int reply_json(struct request *request, json_t *json);
int reply_bytes(struct request *request, const char *type, void *bytes, size_t size);

/* For an answer that follows from the request's subject alone, and so is made once. */
int reply_remembered(struct request *request, const char *key,
                     json_t *(*make)(const struct profile *), struct error *err);

/* For subject_remember. */
void release_json(void *json);

/* Null for DATABASE_NONE. */
json_t *reply_index(uint32_t index);
