/* SPDX-License-Identifier: BSD-3-Clause */
/* directory.h - writes structs/NAME.hpcstruct for each binary in a measurements directory. */
#pragma once

#include "hpcstruct/options.h"

/* A binary that is missing, changed or damaged is only a warning. */
int directory_analyse(const struct options *options, struct error *err);
