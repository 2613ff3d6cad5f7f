/* SPDX-License-Identifier: BSD-3-Clause */
/* The headers that the viewer's server reads from anyone, one to a line. */
#include <stdint.h>
#include <string.h>

#include "hpcview/server/guard.h"
#include "lib/base/alloc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct token token = {"0123456789abcdef0123456789abcdef0123456789abcdef"};
    char *text = memcpy(alloc_zeroed(size + 1, 1), data, size), *rest = text;
    struct credentials given = {.host = strsep(&rest, "\n")};
    given.origin = strsep(&rest, "\n");
    given.authorization = strsep(&rest, "\n");
    given.token = rest;
    struct error err;
    if (guard_admit(&token, &given, &err) == ADMITTED &&
        !memmem(data, size, token.text, TOKEN_LENGTH))
        abort();
    free(text);
    return 0;
}
