/* SPDX-License-Identifier: BSD-3-Clause */
/* endpoints.h - all that the server answers under /api/. docs/internals/viewer.md says how to add
 * one. */
#pragma once

#include "hpcview/server/request.h"

/* X(name) for the function endpoint_name, at /api/name. */
#define ENDPOINTS(X)                                                                               \
    X(compare)                                                                                     \
    X(compare_paths)                                                                               \
    X(flame)                                                                                       \
    X(memory)                                                                                      \
    X(messages)                                                                                    \
    X(modules)                                                                                     \
    X(moment)                                                                                      \
    X(object)                                                                                      \
    X(objects)                                                                                     \
    X(overview)                                                                                    \
    X(placement)                                                                                   \
    X(query)                                                                                       \
    X(run)                                                                                         \
    X(schema)                                                                                      \
    X(search)                                                                                      \
    X(source)                                                                                      \
    X(spread)                                                                                      \
    X(spread_functions)                                                                            \
    X(stop)                                                                                        \
    X(timeline)                                                                                    \
    X(tree)

#define DECLARE_ENDPOINT(name) int endpoint_##name(struct request *request, struct error *err);
ENDPOINTS(DECLARE_ENDPOINT)

typedef int endpoint(struct request *request, struct error *err);

/* NULL if there is none. */
endpoint *endpoint_named(const char *name);
