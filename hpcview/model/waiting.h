/* SPDX-License-Identifier: BSD-3-Clause */
/* waiting.h - the code in which a sample is no work of the program's: MPI calls, and the
 * placeholders for waiting in OpenMP, for a mutex or for a CPU. */
#pragma once

#include "hpcview/model/profile.h"

/* By scope. The caller frees it. */
bool *waiting_scopes(const struct database *db);

/* By context, whether it lies in such code; never so in a metric of waiting, where that is the
 * point. The caller frees it. */
bool *waiting_contexts(const struct profile *profile);
