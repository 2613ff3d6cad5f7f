/* SPDX-License-Identifier: BSD-3-Clause */
/* data_tables.h - the columns of the tables about data objects, in the order of tables.h. */
#pragma once

#define DATA_OBJECTS_ROOT "<data objects>"
/* Makes the name of the metric that repeats a cost under that root. */
#define DATA_METRIC_SUFFIX "_by_object"

enum {
    DATA_OBJECT_ID,
    DATA_OBJECT_KIND,
    DATA_OBJECT_NAME,
    DATA_OBJECT_CONTEXT,
    DATA_OBJECT_BYTES,
    DATA_OBJECT_ALLOCATED,
    DATA_OBJECT_CALLS,
    DATA_OBJECT_LEAKED,
    DATA_OBJECT_PEAK_LIVE,
    DATA_OBJECT_PAGES,
    DATA_OBJECT_UNSEEN,
};

enum {
    DATA_COST_OBJECT,
    DATA_COST_CONTEXT,
    DATA_COST_THREAD,
    DATA_COST_METRIC,
    DATA_COST_VALUE,
    DATA_COST_SAMPLES,
    DATA_COST_ESTIMATED,
    DATA_COST_DISTANCE,
    DATA_COST_SOURCE,
    DATA_COST_LATENCY,
};

enum {
    DATA_TOUCH_OBJECT,
    DATA_TOUCH_THREAD,
    DATA_TOUCH_PART,
    DATA_TOUCH_CPU,
    DATA_TOUCH_NODE,
    DATA_TOUCH_PAGES,
};

enum {
    DATA_LIVE_PROCESS,
    DATA_LIVE_TIME,
    DATA_LIVE_BYTES,
    DATA_LIVE_HIGHEST,
};

enum {
    DATA_FACT_PROCESS,
    DATA_FACT_EXACT,
    DATA_FACT_PAGE_SIZE,
    DATA_FACT_NUMA_NODES,
    DATA_FACT_LOST_FAULTS,
    DATA_FACT_UNTRACKED,
};
