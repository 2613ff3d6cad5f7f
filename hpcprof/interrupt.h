/* SPDX-License-Identifier: BSD-3-Clause */
/* interrupt.h - makes sure that no half-written database outlives the process. */
#pragma once

/* Call before any other thread starts. From then on, exit, Ctrl-C and the signals of a batch system
 * discard the staging directory; a signal then ends the process as it would have. */
void interrupt_guard_staging(void);

/* Has the folder removed even if the process crashes or gets SIGKILL, as from an MPI launcher. */
void interrupt_guard_folder(const char *folder);
