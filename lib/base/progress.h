/* SPDX-License-Identifier: BSD-3-Clause */
/* progress.h - one line that says how far long work has come. It is shown only if standard error is
 * a terminal, and only once the command has run for a second.
 * Threads: any may call anything. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/* Begins a step of `total` units, or of unknown length if that is 0. */
void progress_step(const char *what, size_t total);

/* For work that is found, or finished, as the step goes on. */
void progress_expect(size_t units);
void progress_advance(size_t units);

/* Takes the line away, until the next step. */
void progress_end(void);

/* Before results are written. Ends it unless they go to a file, as a pager may share the screen. */
void progress_yield(FILE *results);
