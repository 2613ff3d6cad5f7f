/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/role.h"

#include "hpcrun/unwind/module.h"
#include "lib/measurement/openmp_format.h"

static enum role find_role(const struct module *module)
{
    if (module->kind == MODULE_RUNTIME)
        return ROLE_OURS;
    if (module->kind == MODULE_VDSO || module->kind == MODULE_KERNEL ||
        path_is_c_library(module->path))
        return ROLE_SYSTEM;
    return path_is_openmp_runtime(module->path) ? ROLE_OPENMP : ROLE_PROGRAM;
}

enum role role_of(uint64_t frame)
{
    static uint8_t roles[MEASUREMENT_MAX_MODULE + 1] = {0};
    uint32_t id = frame_module(frame);
    if (!roles[id])
        roles[id] = (uint8_t)(id ? find_role(module_by_id(id)) : ROLE_PROGRAM);
    return roles[id];
}
