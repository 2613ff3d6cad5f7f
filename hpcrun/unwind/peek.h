/* SPDX-License-Identifier: BSD-3-Clause */
/* peek.h - reads memory that may not be mapped, without faulting. Signal-safe; one system call. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False unless all of it could be read. */
bool peek(void *out, uint64_t addr, size_t size);

/* Every page size is a multiple of this. */
#define PEEK_PAGE 4096u

/* Fills with zeros for any page that cannot be read. */
void peek_or_zero(void *out, uint64_t addr, size_t size);
