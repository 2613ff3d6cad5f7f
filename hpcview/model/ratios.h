/* SPDX-License-Identifier: BSD-3-Clause */
/* ratios.h - derived metrics, such as instructions per cycle, for the rows of a view.
 * A value is NaN if its formula has none, or if too few samples stand behind it. */
#pragma once

#include "hpcview/model/view.h"
#include "lib/database/derived.h"

#define RATIO_MIN_SAMPLES 20

struct ratios {
    const struct database *db;
    derived_list list;
    struct profile *profiles;           /* by metric; `db` is NULL in one that no formula uses */
    bool is_unknown[DERIVED_MAX_COUNT]; /* by formula */
};

struct ratio_values {
    double at[DERIVED_MAX_COUNT];
};

/* The database's own, and one for each "NAME=FORMULA". Free them in any case. */
int ratios_init(struct ratios *out, const struct database *db, const char *const *definitions,
                size_t count, struct error *err);
void ratios_free(struct ratios *ratios);

struct ratio_values ratios_of_run(const struct ratios *ratios);

/* Of a row that has not been expanded. */
struct ratio_values ratios_of_row(const struct ratios *ratios, const struct view_row *row,
                                  enum view_order cost);

/* Of the self cost of each of `count` spots that `find` gave, such as profile_loops. */
void ratios_of_spots(struct ratio_values *out, const struct ratios *ratios,
                     hot_spots (*find)(const struct profile *), const struct hot_spot *spots,
                     size_t count);
