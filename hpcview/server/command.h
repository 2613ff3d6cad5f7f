/* SPDX-License-Identifier: BSD-3-Clause */
/* command.h - `hpcview DATABASE`: serves the viewer until it is stopped. */
#pragma once

#include "hpcview/options.h"

int serve_run(const struct options *options, struct error *err);
