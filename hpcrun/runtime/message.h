/* SPDX-License-Identifier: BSD-3-Clause */
/* message.h - builds paths and messages without stdio. Signal-safe. */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

/* Always NUL-terminated; what does not fit is dropped. Begin with line_start. */
struct line {
    size_t length;
    char text[PATH_MAX + 512];
};

void line_start(struct line *line, const char *text);
void line_add(struct line *line, const char *text);
void line_add_prefix(struct line *line, const char *text, size_t max_length);
void line_add_number(struct line *line, uint64_t value, unsigned base, unsigned min_digits);

/* Writes "hpcrun: " and the pieces, which end with NULL, to standard error. */
__attribute__((sentinel)) void message(const char *piece, ...);
