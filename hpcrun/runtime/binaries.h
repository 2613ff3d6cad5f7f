/* SPDX-License-Identifier: BSD-3-Clause */
/* binaries.h - describes sampled modules in the file, and keeps a copy of each that is not the
 * system's, since users rebuild before they analyse. Used under the flusher's lock. Signal-safe. */
#pragma once

#include "hpcrun/unwind/module.h"
#include "lib/measurement/writer.h"

void binaries_describe(struct measurement_writer *out, struct module *module);

/* Copies those described since the last call, unless another process has. It comes after the data
 * is written, as it can take a while. */
void binaries_keep_described(void);
