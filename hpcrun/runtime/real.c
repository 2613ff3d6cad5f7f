/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/real.h"

#include <dlfcn.h>
#include <string.h>

struct real_functions real_functions;

/* Before glibc 2.36, RTLD_NEXT prefers a symbol's oldest version to its default. */
void *real_find(const char *name)
{
    static const struct {
        const char *prefix, *oldest, *current;
    } changed[] = {{"posix_spawn", "GLIBC_2.2.5", "GLIBC_2.15"}, {"omp_", "OMP_1.0", "OMP_3.0"}};
    void *found = dlsym(RTLD_NEXT, name);
    for (size_t i = 0; found && i < sizeof changed / sizeof *changed; i++)
        if (strncmp(name, changed[i].prefix, strlen(changed[i].prefix)) == 0 &&
            found == dlvsym(RTLD_NEXT, name, changed[i].oldest))
            return dlvsym(RTLD_NEXT, name, changed[i].current) ?: found;
    return found;
}

void real_resolve(void)
{
#define REAL_LOOK_UP(name) real_functions.name = real_find(#name);
    REAL_FUNCTIONS(REAL_LOOK_UP)
    dlerror(); /* an older C library lacks some, and the program must not see that error */
}
