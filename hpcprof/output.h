/* SPDX-License-Identifier: BSD-3-Clause */
/* output.h - writes a settled outcome into the staging directory. */
#pragma once

#include "hpcprof/outcome.h"

/* COLLECTIVE */
int output_write(struct outcome *outcome, struct error *err);
