/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/metrics.h"

#include <strings.h>

#include "lib/measurement/openmp_format.h"

uint32_t metric_named(const struct database *db, const char *name)
{
    for (uint32_t metric = 0; metric < db->metrics.count; metric++)
        if (metric_is_named(db, metric, name))
            return metric;
    return DATABASE_NONE;
}

uint32_t metric_meant(const struct database *db, const char *word)
{
    uint32_t meant = metric_named(db, word);
    for (uint32_t metric = 0; meant == DATABASE_NONE && metric < db->metrics.count; metric++)
        if (!strcasecmp(metric_name(db, metric), word))
            meant = metric;
    return meant;
}

double metric_total(const struct database *db, uint32_t metric)
{
    const double *costs = metric_costs(db, metric);
    double total = 0;
    for (uint32_t root = 0; costs && root < db->contexts.count; root = db->contexts.at[root].end)
        total += costs[root];
    return total;
}

static bool has_unit(const struct database *db, uint32_t metric, const char *unit)
{
    return !strcmp(database_text(db, db->metrics.at[metric].unit), unit);
}

double metric_seconds_per_unit(const struct database *db, uint32_t metric)
{
    return has_unit(db, metric, "seconds") ? 1 : has_unit(db, metric, "nanoseconds") ? 1e-9 : 0;
}

bool metric_is_bytes(const struct database *db, uint32_t metric)
{
    return has_unit(db, metric, "bytes");
}

bool metric_is_unsampled_time(const struct database *db, uint32_t metric)
{
    const struct db_metric *about = &db->metrics.at[metric];
    return !about->samples && !about->asked_hz && has_unit(db, metric, "seconds");
}

bool metric_is_waiting(const struct database *db, uint32_t metric)
{
    return metric_is_named(db, metric, "mpi_wait") ||
           metric_is_named(db, metric, METRIC_OMP_IDLE) ||
           metric_is_named(db, metric, METRIC_LOCK_WAIT);
}

bool metric_is_wall_time(const struct database *db, uint32_t metric)
{
    return metric_is_named(db, metric, "realtime") || metric_is_named(db, metric, "blocktime");
}
