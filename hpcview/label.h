/* SPDX-License-Identifier: BSD-3-Clause */
/* label.h - names, places and amounts as the terminal shows them.
 * Labels are returned by value, so that one can be an argument of printf, and are safe to print. */
#pragma once

#include <stdio.h>

#include "hpcview/model/profile.h"

/* The most columns that a label may be asked to fit. */
#define LABEL_MAX_WIDTH 120

struct label {
    char text[4 * LABEL_MAX_WIDTH + 1];
};

/* In characters, of text that is safe to print. */
int label_width(const char *text);

/* Pads with spaces to `width` characters. */
void label_print_padded(FILE *out, const char *text, int width);

struct label label_format(const char *format, ...) PRINTF_LIKE(1);

/* Drops the middle of a text that is too wide. */
struct label label_fit(const char *text, int width);

/* Drops template arguments and parameters, the innermost first, then namespaces, then the middle.
 */
struct label label_name(const char *name, int width);

/* "solver.c:41", or for code with no line "libm.so.6+0x1f20". Empty for a placeholder. */
struct label label_place(const struct database *db, uint32_t context, int width);

struct label label_file_line(const char *path, uint32_t line, int width);

/* Where the frame was called from, or empty if that is unknown. */
struct label label_call_site(const struct database *db, uint32_t frame, int width);

struct label label_seconds(double seconds);
struct label label_bytes(double bytes); /* a KB is 1,024 */
struct label label_amount(const struct profile *profile, double value);
struct label label_percent(double part, double whole);

/* "1 rank", "4,096 ranks". */
struct label label_count(double count, const char *singular, const char *plural);

/* "rank 3", "the program", or a child's name and pid. */
struct label label_process(const struct database *db, size_t index);

/* "rank 3, thread 1", or in a run of one process "thread 1". */
struct label label_thread(const struct database *db, size_t index);

/* "CPU time", or the metric's name. */
struct label label_metric(const struct profile *profile);

/* A line that says what a database with a selection was narrowed to. */
struct label label_selection(const struct database *db);

/* "ranks 0-3, 7", or "ranks 0, 2 and 30 more". They are in ascending order. */
struct label label_ranks(const int32_t *ranks, size_t count, int width);
