/* SPDX-License-Identifier: BSD-3-Clause */
/* footprint.h - each process's resident memory: its peak, and whether it kept growing. */
#pragma once

#include "hpcview/model/columns.h"

#define TRACK_RESIDENT "mem.rss"

struct footprint {
    double peak; /* in bytes; 0 without statistics */
    /* If it grew steadily: from the peak of the run's first fifth to that of its last. */
    double grew_from, grew_to, bytes_per_second;
};

/* By process. The caller frees it. */
struct footprint *footprints_of_processes(const struct database *db);

/* The process of a track of statistics, or DATABASE_NONE unless it has that name. */
uint32_t footprint_track_process(const struct database *db, struct table_rows tracks,
                                 uint64_t track, const char *name);
