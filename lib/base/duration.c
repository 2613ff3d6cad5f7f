/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/duration.h"

#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"

#define MAX_NS 1e18 /* 31 years */

bool duration_parse(uint64_t *out_ns, const char *text)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9},   {"s", 1e9},  {"sec", 1e9}, {"ns", 1},     {"us", 1e3},
                 {"µs", 1e3}, {"ms", 1e6}, {"m", 60e9},  {"min", 60e9}, {"h", 3600e9}};
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; unit != text && i < COUNT_OF(units); i++) {
        double ns = number * units[i].ns;
        if (strcasecmp(unit + strspn(unit, " "), units[i].name) == 0 && ns >= 0 && ns < MAX_NS) {
            *out_ns = (uint64_t)(ns + 0.5);
            return true;
        }
    }
    return false;
}
