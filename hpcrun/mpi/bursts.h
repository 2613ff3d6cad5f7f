/* SPDX-License-Identifier: BSD-3-Clause */
/* bursts.h - the C wrappers of the tests and probes, which in a burst (polls.h) only count.
 * Cost: a few nanoseconds then, as some programs test once for each item of their work. */
#pragma once

#include "hpcrun/mpi/library.h"

#define BURST_FUNCTIONS(X) X(Test) X(Testall) X(Testany) X(Testsome) X(Iprobe) X(Improbe)

typedef int burst_function(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word);

#define BURST_DECLARE(Name) burst_function burst_##Name;
BURST_FUNCTIONS(BURST_DECLARE)
