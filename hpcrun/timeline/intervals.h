/* SPDX-License-Identifier: BSD-3-Clause */
/* intervals.h - each thread's log of the program's named intervals and marks.
 * Holds: an interval is kept if measuring was on during any of it; a mark, or an interval that is
 *        recorded afterwards, if it is on at the call.
 * Cost:  a clock read for each call, and a comparison of the name with its last copy. */
#pragma once

#include <stdint.h>

/* For the calling thread. */
void intervals_begin(const char *name);
void intervals_end(void);
void intervals_mark(const char *name);
void intervals_add(const char *name, uint64_t start_ns, uint64_t end_ns);

/* Measuring has started, so those that began before must now outlive a crash. */
void intervals_note_start(void);

extern const struct part intervals_part;
