/* SPDX-License-Identifier: BSD-3-Clause */
/* requests.h - operations that have begun and not completed, by their request's handle.
 * Threads: under mpi_lock. */
#pragma once

#include "hpcrun/mpi/events.h"

enum request_kind {
    REQUEST_SEND,
    REQUEST_RECEIVE,
    REQUEST_COLLECTIVE,
};

struct request {
    enum request_kind kind;
    bool is_persistent, is_active;
    /* A receive takes its channel and sequence as it completes, since it may be a wildcard or be
     * cancelled. After a matching probe, it has no group either. */
    struct leg leg;
    uint64_t bytes; /* of a persistent send */
    struct mark posted;
    uint64_t site_key; /* the call that is charged with a receive's bytes */
    const struct function *function;
    uint32_t node;
    struct request *next_free;
};

/* Keeps a copy, under the handle that the call made. */
void request_add(const struct call *call, const struct request *request);

void requests_start(struct call *call);
void requests_complete(struct call *call);
void requests_free(struct call *call);
