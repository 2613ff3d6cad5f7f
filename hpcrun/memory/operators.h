/* SPDX-License-Identifier: BSD-3-Clause */
/* operators.h - C++'s operators, for an allocator that has its own, as jemalloc and tcmalloc do.
 * Any others are reached directly: they call malloc, or else manage memory that the program got
 * some other way. */
#pragma once

/* Before any other thread exists. */
void operators_start(void);
