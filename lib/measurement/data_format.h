/* SPDX-License-Identifier: BSD-3-Clause */
/* data_format.h - the tables that the runtime's memory part writes, and hpcprof reads.
 * docs/formats/measurement.md gives the meaning of each column. */
#pragma once

enum origin_kind {
    DATA_HEAP,
    DATA_MAPPING,       /* anonymous */
    DATA_OTHER_MAPPING, /* a file or a reservation, which is no part of the live bytes */
    DATA_STATIC,
    DATA_STACK,
    DATA_KINDS
};

#define DATA_ORIGIN_TABLE "data_origin"
#define DATA_ORIGIN_COLUMNS                                                                        \
    "id:u kind:u node:n module:m addr:u allocated:u calls:u live:u at_peak:u largest:u unseen:u"
enum {
    ORIGIN_ID,
    ORIGIN_KIND,
    ORIGIN_NODE,
    ORIGIN_MODULE,
    ORIGIN_ADDR,
    ORIGIN_ALLOCATED,
    ORIGIN_CALLS,
    ORIGIN_LIVE,
    ORIGIN_AT_PEAK,
    ORIGIN_LARGEST,
    ORIGIN_UNSEEN,
};

/* Each block is cut into this many equal parts; the number itself stands for an unknown part. */
#define DATA_PARTS 64

#define DATA_TOUCH_TABLE "data_touch"
#define DATA_TOUCH_COLUMNS "origin:u caller:n module:m addr:u part:u cpu:u numa_node:i pages:u"
enum {
    TOUCH_ORIGIN,
    TOUCH_CALLER,
    TOUCH_MODULE,
    TOUCH_ADDR,
    TOUCH_PART,
    TOUCH_CPU,
    TOUCH_NUMA_NODE,
    TOUCH_PAGES,
};

enum data_distance {
    DISTANCE_UNKNOWN,
    DISTANCE_LOCAL,
    DISTANCE_REMOTE,
};

/* Where a load was served from, by the hardware's account. */
enum data_source {
    SERVED_UNKNOWN,
    SERVED_L1,
    SERVED_L2,
    SERVED_L3,
    SERVED_OTHER_CACHE,
    SERVED_MEMORY,
    SERVED_KINDS
};

#define DATA_ACCESS_TABLE "data_access"
#define DATA_ACCESS_COLUMNS                                                                        \
    "origin:u node:n module:m addr:u metric:u precise:u distance:u source:u samples:u value:u "    \
    "latency:u"
enum {
    ACCESS_ORIGIN,
    ACCESS_NODE,
    ACCESS_MODULE,
    ACCESS_ADDR,
    ACCESS_METRIC,
    ACCESS_PRECISE,
    ACCESS_DISTANCE,
    ACCESS_SOURCE,
    ACCESS_SAMPLES,
    ACCESS_VALUE,
    ACCESS_LATENCY,
};

#define DATA_LIVE_TABLE "data_live"
#define DATA_LIVE_COLUMNS "time:d bytes:u highest:u"
enum {
    LIVE_TIME,
    LIVE_BYTES,
    LIVE_HIGHEST,
};

#define DATA_PROCESS_TABLE "data_process"
#define DATA_PROCESS_COLUMNS "exact:u page_size:u numa_nodes:u lost_faults:u untracked_blocks:u"
enum {
    DATA_PROCESS_EXACT,
    DATA_PROCESS_PAGE_SIZE,
    DATA_PROCESS_NUMA_NODES,
    DATA_PROCESS_LOST_FAULTS,
    DATA_PROCESS_UNTRACKED,
};
