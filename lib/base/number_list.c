/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/number_list.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool read_number(const char **text, long *number)
{
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    *number = strtol(*text, &end, 10);
    *text = end + strspn(end, " ");
    return true;
}

int number_list_holds(const char *list, long number)
{
    bool holds = false;
    do {
        long first, last;
        if (!read_number(&list, &first))
            return -1;
        last = first;
        if (*list == '-' && (list++, !read_number(&list, &last) || last < first))
            return -1;
        holds |= number >= first && number <= last;
    } while (*list == ',' && list++);
    return *list ? -1 : holds;
}
