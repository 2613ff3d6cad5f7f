/* SPDX-License-Identifier: BSD-3-Clause */
/* report.h - the one-screen report, and its sections in the order in which they appear.
 * A section starts with a blank line, and prints nothing if it has nothing to say. */
#pragma once

#include <stdio.h>

#include "hpcview/label.h"
#include "hpcview/model/health.h"
#include "hpcview/model/sleepers.h"

#define REPORT_WIDTH 100

struct report {
    FILE *out;
    const struct profile *profile;
    const struct database *db;
    hot_spots functions;
    struct process_health *health;
    struct sleepers sleepers; /* the threads that `profile` leaves out */
};

void report_print(FILE *out, const struct profile *profile);

/* Names the ranks that are missing or ended badly, as the report does, for the other commands. */
void report_warn(FILE *out, const struct database *db);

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
