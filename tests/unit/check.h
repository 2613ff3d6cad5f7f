/* SPDX-License-Identifier: BSD-3-Clause */
/* check.h - cmocka, after the headers that it needs first, and the assertions that it lacks. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static inline void assert_holds(const char *whole, const char *part)
{
    if (!strstr(whole, part))
        fail_msg("'%s' is missing from:\n%s", part, whole);
}
