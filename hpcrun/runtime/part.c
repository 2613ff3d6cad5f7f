/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/part.h"

#include <stddef.h>

#include "hpcrun/mpi/part.h"
#include "hpcrun/openmp/part.h"
#include "hpcrun/sources/counter.h"
#include "hpcrun/sources/kernel_names.h"
#include "hpcrun/sources/placement.h"
#include "hpcrun/statistics/statistics.h"
#include "hpcrun/timeline/intervals.h"
#include "hpcrun/timeline/timeline.h"
#include "hpcrun/wall/wall.h"

/* Only some copies of the runtime have these. */
extern const struct part memory_part __attribute__((weak, visibility("hidden")));
extern const struct part io_part __attribute__((weak, visibility("hidden")));

extern const struct part perf_map_part;

/* In the order that they are called. */
static const struct part *const all_parts[] = {
    &timeline_part,  &counter_part,    &kernel_names_part, &intervals_part,
    &placement_part, &perf_map_part,   &mpi_part,          &openmp_part,
    &wall_part,      &statistics_part, &neighbours_part,   NULL,
};

const struct part *parts_in_use[sizeof all_parts / sizeof all_parts[0] + 2];

void parts_start(void)
{
    const struct part **next = parts_in_use;
    for (const struct part *const *part = all_parts; *part; part++)
        if ((*part)->start())
            *next++ = *part;
    if (&memory_part && memory_part.start())
        *next++ = &memory_part;
    if (&io_part && io_part.start())
        *next++ = &io_part;
}
