/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/endpoints.h"

#include <string.h>

endpoint *endpoint_named(const char *wanted)
{
#define MATCH_ENDPOINT(name)                                                                       \
    if (strcmp(wanted, #name) == 0)                                                                \
        return endpoint_##name;
    ENDPOINTS(MATCH_ENDPOINT)
    return NULL;
}

int endpoint_stop(struct request *request, struct error *err)
{
    if (!request->body)
        return error_set(err, "use POST to stop the server");
    return reply_json(request, json_object());
}
