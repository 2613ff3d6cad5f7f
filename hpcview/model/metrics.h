/* SPDX-License-Identifier: BSD-3-Clause */
/* metrics.h - a database's metrics: finding one by name, what kind it is, and its costs. */
#pragma once

#include <string.h>

#include "lib/database/database.h"

static inline const char *metric_name(const struct database *db, uint32_t metric)
{
    return database_text(db, db->metrics.at[metric].name);
}

static inline bool metric_is_named(const struct database *db, uint32_t metric, const char *name)
{
    return !strcmp(metric_name(db, metric), name);
}

/* DATABASE_NONE if there is none. */
uint32_t metric_named(const struct database *db, const char *name);

/* The same for a user's word. Letter case matters only between names that differ in nothing else.
 */
uint32_t metric_meant(const struct database *db, const char *word);

/* By context, with all that lies below it. NULL for DATABASE_NONE, whose total is 0. */
static inline const double *metric_costs(const struct database *db, uint32_t metric)
{
    return metric == DATABASE_NONE || !db->contexts.count
               ? NULL
               : db->inclusive.at + metric * db->contexts.count;
}

double metric_total(const struct database *db, uint32_t metric);

/* 0 if the metric is no time. */
double metric_seconds_per_unit(const struct database *db, uint32_t metric);

bool metric_is_bytes(const struct database *db, uint32_t metric);

/* Whether it is elapsed time at the place where a thread waited. */
bool metric_is_waiting(const struct database *db, uint32_t metric);

/* Seconds that no clock sampled, such as waiting and its blame. */
bool metric_is_unsampled_time(const struct database *db, uint32_t metric);

/* Whether it includes blocked time. */
bool metric_is_wall_time(const struct database *db, uint32_t metric);
