/* SPDX-License-Identifier: BSD-3-Clause */
/* statistics_format.h - process statistics. Files hold these numbers, so only append. */
#pragma once

/* X(ID, name). The names are Perfetto's, where it has one. Sizes are in bytes. */
#define STATISTICS(X)                                                                              \
    X(RSS, "mem.rss")                                                                              \
    X(RSS_ANON, "mem.rss.anon")                                                                    \
    X(RSS_FILE, "mem.rss.file")                                                                    \
    X(RSS_SHMEM, "mem.rss.shmem")                                                                  \
    X(RSS_PEAK, "mem.rss.watermark")                                                               \
    X(SWAP, "mem.swap")                                                                            \
    X(LOCKED, "mem.locked")                                                                        \
    X(VIRTUAL, "mem.virt")                                                                         \
    X(THREADS, "threads")                                                                          \
    X(MINOR_FAULTS, "faults.minor")                                                                \
    X(MAJOR_FAULTS, "faults.major")                                                                \
    X(YIELDS, "context_switches.voluntary")                                                        \
    X(PREEMPTIONS, "context_switches.involuntary")                                                 \
    X(OOM_SCORE, "oom_score_adj")                                                                  \
    X(SMAPS_RSS, "mem.smaps.rss")                                                                  \
    X(PSS, "mem.smaps.pss")                                                                        \
    X(PSS_ANON, "mem.smaps.pss.anon")                                                              \
    X(PSS_FILE, "mem.smaps.pss.file")                                                              \
    X(PSS_SHMEM, "mem.smaps.pss.shmem")                                                            \
    X(PSS_SWAP, "mem.smaps.swap.pss")                                                              \
    X(ANON_HUGE, "mem.smaps.anon_huge")

#define STATISTIC_ENUMERATOR(id, name) STATISTIC_##id,
enum statistic {
    STATISTICS(STATISTIC_ENUMERATOR) STATISTIC_COUNT
};

/* A row for each change. */
#define STATISTIC_TABLE "statistic"
#define STATISTIC_COLUMNS "time:d statistic:u value:i"

/* The 16 bytes of a name, as two little-endian words. */
#define THREAD_NAME_TABLE "thread_name"
#define THREAD_NAME_COLUMNS "time:u low:u high:u"

#define NEIGHBOUR_TABLE "neighbour"
#define NEIGHBOUR_COLUMNS "pid:u name:t state:t threads:u cpu:u rss:u cpu_ns:u age_ns:u"
