/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/findings/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void (*const finders[])(findings *list, const struct profile *profile) = {
    find_openmp, find_placement, find_numa_faults, find_mpi_faults, find_memory_growth, NULL,
};

struct finding *findings_add(findings *list, const char *kind, double seconds, const char *format,
                             ...)
{
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    vec_push(list, (struct finding){kind, seconds, alloc_text(text), DATABASE_NONE, DATABASE_NONE,
                                    DATABASE_NONE});
    return &list->at[list->count - 1];
}

static int compare_stakes(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    return COMPARE(b->seconds, a->seconds) ?: strcmp(a->text, b->text);
}

findings findings_find(const struct profile *profile)
{
    findings list = {0};
    for (size_t i = 0; finders[i]; i++)
        finders[i](&list, profile);
    vec_sort(&list, compare_stakes);
    return list;
}

void findings_free(findings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->at[i].text);
    vec_free(list);
}
