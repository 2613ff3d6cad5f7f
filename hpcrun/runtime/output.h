/* SPDX-License-Identifier: BSD-3-Clause */
/* output.h - the process's measurement file. Used under the flusher's lock. Signal-safe.
 * The program may close or replace our descriptor, so it is checked before each use. A write that
 * fails stops the measurement, with one message. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool output_exists(void);

/* Creates the file, or makes sure that it is still open. False if that cannot be done now. */
bool output_open(void);

void output_append(const void *bytes, size_t size);

/* Removes the file. */
void output_discard(void);

/* Lets go of the parent's file. */
void output_after_fork(void);
