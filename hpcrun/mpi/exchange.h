/* SPDX-License-Identifier: BSD-3-Clause */
/* exchange.h - MPI_Send and MPI_Recv in C, arranged for ranks that answer each other at once.
 * Such a program's latency is the time from the end of a receive to the start of the next send. So
 * a receive does its work beforehand, and a small send that follows it does its work afterwards.
 * Cost: mostly the stores in between, which queue behind the library's write to shared memory and
 *       hold up its next one. So there are as few as can be. */
#pragma once

#include "hpcrun/mpi/state.h"

int exchange_send(mpi_word buffer, mpi_word count, mpi_word type, mpi_word destination,
                  mpi_word tag, mpi_word comm);
int exchange_receive(mpi_word buffer, mpi_word count, mpi_word type, mpi_word source, mpi_word tag,
                     mpi_word comm, mpi_word status);

/* Books the time of the last call, if that was a brisk receive. */
void exchange_settle(struct mpi_thread *self);
