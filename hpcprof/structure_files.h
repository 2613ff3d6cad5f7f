/* SPDX-License-Identifier: BSD-3-Clause */
/* structure_files.h - takes a binary's structure from a .hpcstruct file. It is used only where its
 * build id, or without one its age, shows that it describes the binary that ran. */
#pragma once

#include "hpcprof/binaries.h"

/* For -S. A file that suits no sampled binary gets a warning. */
int structure_files_take_named(struct binaries *binaries, const char *path, struct error *err);

/* For a binary that could not be read in full: takes what hpcstruct left among the measurements, if
 * that says more, and clears the fault and the warnings. */
void structure_files_take_kept(struct binary *binary, const struct inputs *inputs,
                               const struct options *options);
