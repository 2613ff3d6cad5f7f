/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define MAX_JOBS 1024

int argument_jobs(int *out, const char *text, struct error *err)
{
    char *end;
    long jobs = strtol(text, &end, 10);
    if (*end || jobs < 1 || jobs > MAX_JOBS)
        return error_set(err, "-j takes a number of threads from 1 to %d, not '%s'", MAX_JOBS,
                         text);
    *out = (int)jobs;
    return 0;
}

int argument_yes_or_no(bool *out, const char *option, const char *text, struct error *err)
{
    *out = strcasecmp(text, "yes") == 0;
    if (!*out && strcasecmp(text, "no") != 0)
        return error_set(err, "%s takes yes or no, not '%s'", option, text);
    return 0;
}

bool argument_is_verbose(int argc, char **argv)
{
    const char *level = optarg, *next = optind < argc ? argv[optind] : "";
    if (!level && *next && !next[strspn(next, "0123456789")] && access(next, F_OK) < 0)
        level = argv[optind++];
    return !level || strcmp(level, "0") != 0;
}
