/* SPDX-License-Identifier: BSD-3-Clause */
/* command.h - hpcview diff: opens the runs that the user named, compares them and prints. */
#pragma once

#include "hpcview/options.h"

/* Returns 1 if the gate failed, else 0 or -1. */
int diff_run(const struct options *options, struct error *err);
