/* SPDX-License-Identifier: BSD-3-Clause */
/* preload.h - sets the environment so that the loader puts the runtime into the program. */
#pragma once

#include "hpcrun/settings.h"
#include "lib/base/error.h"

/* Chooses the copy of the runtime that has the hooks which the settings need. */
int preload_runtime(const struct settings *settings, bool uses_asan, struct error *err);
