/* SPDX-License-Identifier: BSD-3-Clause */
/* guard.h - who may ask. Other users of the machine can reach the port, and so can any web site
 * through the user's own browser. No cookie is used, as cookies go to every port of a host. */
#pragma once

#include "lib/base/error.h"

#define TOKEN_LENGTH 48

struct token {
    char text[TOKEN_LENGTH + 1];
};

/* Each is NULL if the request lacks it. */
struct credentials {
    const char *host, *origin, *authorization; /* headers */
    const char *token;                         /* the parameter */
};

enum admission {
    ADMITTED,
    REFUSED_SITE,
    REFUSED_TOKEN,
};

int guard_make_token(struct token *out, struct error *err);

/* `err` says why, unless it is admitted. */
enum admission guard_admit(const struct token *token, const struct credentials *given,
                           struct error *err);
