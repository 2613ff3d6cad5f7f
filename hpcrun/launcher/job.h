/* SPDX-License-Identifier: BSD-3-Clause */
/* job.h - what the batch system and the MPI launcher say about this run, and where it goes. */
#pragma once

#include "hpcrun/settings.h"
#include "lib/base/error.h"

/* Sets the keys by which hpcprof tells runs apart, with no message between the ranks. */
void job_identify(struct settings *settings);

/* hpctoolkit-PROGRAM-measurements[-JOBID]. The caller frees it. */
char *job_default_directory(const char *program_path);

/* Creates the directory if need be and checks that it can be written. Returns its absolute path,
 * which the caller frees, or NULL. */
char *job_prepare_directory(const char *path, struct error *err);
