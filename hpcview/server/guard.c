/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/guard.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>

#include "lib/base/alloc.h"

int guard_make_token(struct token *out, struct error *err)
{
    unsigned char bytes[TOKEN_LENGTH / 2];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return error_set(err, "cannot make a random token: %m");
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(out->text + 2 * i, 3, "%02x", bytes[i]);
    return 0;
}

/* What follows the prefix, or NULL if the text does not start with it. */
static const char *after(const char *text, const char *prefix)
{
    return text && !strncasecmp(text, prefix, strlen(prefix)) ? text + strlen(prefix) : NULL;
}

/* Any port will do, as a tunnel's may differ from ours. */
static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *port = after(host, names[i]);
        if (port && (!*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")])))
            return true;
    }
    return false;
}

/* Takes the same time wherever they differ. */
static bool is_token(const struct token *token, const char *given)
{
    if (!given || strlen(given) != TOKEN_LENGTH)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < TOKEN_LENGTH; i++)
        difference |= token->text[i] ^ given[i];
    return !difference;
}

enum admission guard_admit(const struct token *token, const struct credentials *given,
                           struct error *err)
{
    if (!is_loopback(given->host)) {
        error_set(err, "this server answers only as 127.0.0.1 or localhost; from another machine, "
                       "use the ssh -L line that hpcview printed");
        return REFUSED_SITE;
    }
    if (given->origin && strcasecmp(after(given->origin, "http://") ?: "", given->host) != 0) {
        error_set(err, "this server answers no other site's pages");
        return REFUSED_SITE;
    }
    if (!is_token(token, after(given->authorization, "Bearer ") ?: given->token)) {
        error_set(err, "the token is missing or wrong; use the whole address that hpcview printed, "
                       "which is new each time that it starts");
        return REFUSED_TOKEN;
    }
    return ADMITTED;
}
