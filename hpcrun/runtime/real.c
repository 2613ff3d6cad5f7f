/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/real.h"

#include <dlfcn.h>

struct real_functions real_functions;

void real_resolve(void)
{
#define REAL_LOOK_UP(name) real_functions.name = dlsym(RTLD_NEXT, #name);
    REAL_FUNCTIONS(REAL_LOOK_UP)
    dlerror(); /* an older C library lacks some, and the program must not see that error */
}
