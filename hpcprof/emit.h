/* SPDX-License-Identifier: BSD-3-Clause */
/* emit.h - turns each process's notes into its rows and its threads' values. */
#pragma once

#include "hpcprof/analysis.h"

/* COLLECTIVE. Fills the outcome's shelf of rows, and the value counts of this member's threads. */
int emit_processes(struct outcome *outcome, const struct database_writer *writer,
                   struct error *err);
