/* SPDX-License-Identifier: BSD-3-Clause */
/* session.h - the databases that the server shows, and what it has lately computed from them.
 * Threads: one at a time; the server holds a lock around each endpoint that uses subjects. */
#pragma once

#include "hpcview/diff/runs.h"
#include "hpcview/model/selection.h"

struct memo {
    char *key;
    void *value;
    void (*release)(void *);
};

/* One metric of one selection of the shown run. */
struct subject {
    char *key;
    struct selection selection;
    struct profile profile; /* its `db` is the narrowed one */
    VEC(struct memo) memos; /* the least lately used first */
};

struct session {
    const struct database *db; /* the run that is shown, whole */
    struct diff_runs runs;     /* the first new one is `db`; there may be no old one */
    struct query_limits limits;
    const char *metric;             /* to show at first, or NULL */
    VEC(struct subject *) subjects; /* the least lately used first */
    atomic_bool is_stopping;
};

/* NULL after a failure. The result lasts until a few others have been asked for. */
struct subject *session_subject(struct session *session, const char *metric,
                                const struct selection_request *selection, struct error *err);

/* The same for any run. `out` and `room` are all zeros before, and to be freed in any case. */
int session_narrow(struct profile *out, struct selection *room, const struct database *db,
                   uint32_t metric, const struct selection_request *selection, struct error *err);

/* Frees the subjects. The runs are the caller's. */
void session_forget(struct session *session);

/* What was remembered under the key, or NULL. A subject keeps only its latest few memos. */
void *subject_recall(struct subject *subject, const char *key);
void subject_remember(struct subject *subject, const char *key, void *value,
                      void (*release)(void *));
