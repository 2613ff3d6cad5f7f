/* SPDX-License-Identifier: BSD-3-Clause */
/* counts.h - the exact tables: mpi_call, mpi_rank, message and message_size. */
#pragma once

#include "hpcprof/mpi/waits.h"

void counts_note_messages(const struct merged_input *input);
void counts_emit_calls(struct emission *emission, const struct rank *rank, struct cursor notes,
                       const struct rank_waits *waits);
