/* SPDX-License-Identifier: BSD-3-Clause */
/* messages.h - point-to-point calls, once the library has returned. Threads: under mpi_lock. */
#pragma once

#include "hpcrun/mpi/events.h"

/* Bytes that every library sends at once, without waiting for the receiver. */
#define SMALL_MESSAGE 256

void messages_conclude(struct call *call);

void message_count(const struct call *call, const struct leg *leg, uint64_t bytes);

/* Takes the next place on the channel that it came by. False if it came from nobody. */
bool message_receive(struct leg *out, struct group *group, struct receipt receipt);

/* Bytes that travel within microseconds, so that their arrival tells about the two clocks. */
#define QUICK_MESSAGE 8192

static inline unsigned message_flags(uint64_t bytes)
{
    return bytes <= QUICK_MESSAGE ? EVENT_IN_STEP : 0;
}
