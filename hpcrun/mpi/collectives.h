/* SPDX-License-Identifier: BSD-3-Clause */
/* collectives.h - every call that is not point to point: collectives, the making and freeing of
 * communicators, one-sided calls and MPI-IO. */
#pragma once

#include "hpcrun/mpi/call.h"

/* Before the library overwrites the handle. False if there is none. */
bool collectives_note_freed(struct call *call);

/* Once the library has returned, under mpi_lock. */
void collectives_conclude(struct call *call);
