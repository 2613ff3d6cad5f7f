/* SPDX-License-Identifier: BSD-3-Clause */
/* report.h - the one-screen report, and its sections in the order in which they appear.
 * A section works its figures out once, prints them on the page, and records them in the JSON under
 * the names in docs/json.md. It does neither if it has nothing to say. */
#pragma once

#include <stdio.h>

#include "hpcview/jsonify.h"
#include "hpcview/label.h"
#include "hpcview/model/health.h"
#include "hpcview/model/sleepers.h"
#include "hpcview/page.h"

struct report {
    struct page *page;
    json_t *json;
    const struct profile *profile;
    const struct database *db;
    hot_spots functions;
    struct health health;
    struct sleepers sleepers; /* the threads that `profile` leaves out */
};

void report_print(FILE *out, const struct profile *profile, enum page_format format);

/* What --format json prints, without the spread and what follows it up to the quality, which read
 * every thread and sample. The caller owns the reference. */
json_t *report_brief_json(const struct profile *profile);

/* Names the ranks that are missing or ended badly, as the report does, for the other commands. */
void report_warn(FILE *out, const struct database *db);

/* Each takes over the reference, and returns the value so that fields can be added. */
json_t *report_set(const struct report *report, const char *key, json_t *value);
json_t *report_append(const struct report *report, const char *key, json_t *value);

/* A sentence on how far the numbers can be trusted, which is also one of the JSON's notes. A note
 * is an item of its section, and a warning stands by itself. The kind is a word for scripts. */
void report_note(const struct report *report, const char *kind, const char *format, ...)
    PRINTF_LIKE(3);
void report_warning(const struct report *report, const char *kind, const char *format, ...)
    PRINTF_LIKE(3);

/* Returns whether there were any. */
bool report_troubled_ranks(const struct report *report);
void report_last_stacks(const struct report *report);
void report_efficiency(const struct report *report);
void report_findings(const struct report *report);
void report_wall_time(const struct report *report);
void report_functions(const struct report *report);
void report_loops(const struct report *report);
void report_ratios(const struct report *report);
void report_hot_path(const struct report *report);
void report_spread(const struct report *report);
void report_io(const struct report *report);
void report_peak_memory(const struct report *report);
void report_neighbours(const struct report *report);
void report_intervals(const struct report *report);
void report_quality(const struct report *report);

/* Part of the last. Without a profile, it says only what went wrong. */
void report_counters(const struct report *report);

/* "main > solve > MPI_Wait at cg.c:88", with as many of the innermost frames as fit. */
struct label report_describe_stack(const struct profile *profile, uint32_t frame, int width);

/* All the frames, from the outermost; null for DATABASE_NONE. */
json_t *report_stack_json(const struct profile *profile, uint32_t frame);
