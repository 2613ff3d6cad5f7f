/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/hpctoolkit.h"

#include <fnmatch.h>
#include <string.h>

#include "lib/base/alloc.h"

static const struct foreign_option options[] = {
    {{"--disable-auditor", "--enable-auditor"}, false, NULL},
    {{"--disable-auditor-got-rewriting"}, false, NULL},
    {{"--namespace-single", "--namespace-multiple"}, false, NULL},
    {{"--fnbounds-eager-shutdown"}, false, NULL},
    {{"--disable-gprof"}, false, NULL},
    {{"--default-memkind"}, false, NULL},
    {{"-md", "--monitor-debug"}, false, NULL},
    {{"-ad", "--audit-debug"}, false, NULL},
    {{"-dd", "--dynamic-debug"}, true, NULL},
    {{"-js", "--jobs-symtab"}, true, NULL},
    {{"-fnb", "--fnbounds"}, true, NULL},
    {{"--agent"}, true, NULL},
    {{"-m", "--merge-threads"}, true, NULL},
    {{"-ms", "--memsize"}, true, NULL},
    {{"-lm", "--low-memsize"}, true, NULL},
    {{"-d", "--debug"}, false, "start under the debugger instead: gdb --args hpcrun PROGRAM"},
};

const struct foreign_option *hpctoolkit_find_option(const char *name)
{
    for (const struct foreign_option *at = options; at < options + COUNT_OF(options); at++)
        if (strcmp(name, at->names[0]) == 0 || (at->names[1] && strcmp(name, at->names[1]) == 0))
            return at;
    return NULL;
}

const char *hpctoolkit_event_refusal(const char *name)
{
    static const struct {
        const char *pattern, *refusal;
    } events[] = {
        {"RETCNT", "counting returns means changing the program's stack, which hpcrun never does"},
        {"GA", "Global Arrays is not wrapped, though the MPI calls under it are measured"},
        {"gpu=*", "GPUs are not measured"},
    };
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (fnmatch(events[i].pattern, name, FNM_CASEFOLD) == 0)
            return events[i].refusal;
    return NULL;
}
