/* SPDX-License-Identifier: BSD-3-Clause */
/* descriptor.h - file descriptors in a process whose program may close any of them. Signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Moves a descriptor far above the numbers that the program is using, if there is room. */
int descriptor_move_high(int fd);

/* How many descriptors the process may have. */
uint64_t descriptor_limit(void);

/* Whether a file may reach this size without the kernel raising SIGXFSZ. */
bool descriptor_size_is_allowed(uint64_t size);

/* Appends all the bytes. Returns 0, or -errno. */
int descriptor_write(int fd, const void *bytes, size_t size);

/* Gives this thread an empty table of its own, so that what it opens cannot take a number that the
 * program expects, nor be closed under it. If the kernel refuses, it goes on sharing. */
void descriptor_leave_table(void);
extern __thread bool descriptor_table_is_own;

/* The program's standard error; a new descriptor, or -errno, in a thread with its own table. */
int descriptor_for_errors(void);

void descriptor_close_from(int first);
