/* SPDX-License-Identifier: BSD-3-Clause */
/* format.h - the vocabulary of a measurement file, shared by its writer and its reader.
 * docs/formats/measurement.md gives the bytes. Files hold these numbers, so only append. */
#pragma once

#include <stdint.h>

#define MEASUREMENT_MAGIC "PLUMBRUN"
#define MEASUREMENT_VERSION 1
#define MEASUREMENT_SUFFIX ".hpcrun"
#define MEASUREMENT_BINARIES "binaries" /* the folder of kept binaries */
#define MEASUREMENT_MAX_METRICS 48
#define MEASUREMENT_MAX_MODULE 65535
#define MEASUREMENT_MAX_RANKS 100000000
#define MEASUREMENT_ORIGINS UINT32_MAX /* "thread" whose tree holds the calls that made threads */

/* A thread that ran for less has too few samples to stand alone, so such threads are pooled. */
#define MEASUREMENT_YOUNG_THREAD_NS 20000000

struct record_header {
    uint32_t size, type; /* the size is the payload's */
    uint64_t checksum;   /* hash_bytes(type, payload) */
};

enum record_type {
    RECORD_PROCESS = 1,
    RECORD_METRIC,
    RECORD_MODULE,
    RECORD_THREAD,
    RECORD_NODES,
    RECORD_COSTS,
    RECORD_STATUS,
    RECORD_TABLE,
    RECORD_ROWS,
};

enum process_origin {
    ORIGIN_LAUNCHED, /* the program that hpcrun became */
    ORIGIN_EXEC,     /* any later program */
    ORIGIN_FORK,     /* a copy of its parent */
    ORIGIN_KINDS
};

enum process_state {
    STATE_UNFINISHED, /* still running, killed by SIGKILL, or no longer able to write */
    STATE_EXITED,
    STATE_SIGNALLED,
    STATE_EXECED, /* became another program */
    STATE_KINDS
};

enum metric_unit {
    UNIT_SECONDS,     /* nanoseconds in the file */
    UNIT_NANOSECONDS, /* CPU time under the name of a perf clock */
    UNIT_EVENTS,
    UNIT_BYTES,
    UNIT_PAGES,
    UNIT_KINDS
};

/* What the reader makes a metric's costs add up to. */
enum metric_total {
    TOTAL_CPU_TIME,
    TOTAL_COUNTER, /* the kernel's count for each thread */
    TOTAL_AS_CHARGED,
    TOTAL_ELAPSED, /* each thread's life, where the samples fall far short of it */
    TOTAL_KINDS
};

enum module_kind {
    MODULE_FILE,
    MODULE_VDSO,
    MODULE_ANONYMOUS, /* generated code; has no file, and addresses count from its mapping */
    MODULE_RUNTIME,   /* our own; the reader removes its frames */
    MODULE_KERNEL,    /* its "addresses" are numbers, which KERNEL_TABLE names */
    MODULE_KINDS
};

/* A thread's CPUs as a list, its time in the run queue, and how many of its samples followed a
 * move. Its last row counts. */
#define PLACEMENT_TABLE "placement"
#define PLACEMENT_COLUMNS "cpus:t queued_ns:u samples:u moves:u"

/* The rows, joined, are the process's perf map. */
#define PERF_MAP_TABLE "perf_map"
#define PERF_MAP_COLUMNS "piece:t"

#define KERNEL_MODULE_PATH "[kernel]"
#define KERNEL_TABLE "kernel_function"
#define KERNEL_COLUMNS "number:u name:t"

/* How each counter has fared so far, over all threads. The last row for each name counts. */
#define EVENT_TABLE "event"
#define EVENT_COLUMNS                                                                              \
    "name:t mode:t enabled_ns:u running_ns:u misses_cores:u lost:u throttles:u threads_refused:u"

/* Frames that stand for no code. */
enum placeholder {
    PLACEHOLDER_PROGRAM_ROOT,
    PLACEHOLDER_THREAD_ROOT,
    PLACEHOLDER_PARTIAL,        /* the root of stacks that could not be completed */
    PLACEHOLDER_THREAD_EDGES,   /* CPU time of thread start and exit, which no sample sees */
    PLACEHOLDER_OVERHEAD,       /* time in the runtime itself */
    PLACEHOLDER_SIGNAL_BLOCKED, /* time while the sampling signal could not be delivered */
    PLACEHOLDER_UNSAMPLED,      /* a thread's clock or counter beyond what its samples explain */
    PLACEHOLDER_NO_MEMORY,      /* samples whose path found no room */
    PLACEHOLDER_STOPPED,        /* cost while measuring was stopped, which the reader drops */
    PLACEHOLDER_OMP_IDLE,       /* an OpenMP worker between regions */
    PLACEHOLDER_OMP_BARRIER,
    PLACEHOLDER_OMP_TASK_WAIT,
    PLACEHOLDER_OMP_MUTEX_WAIT,
    PLACEHOLDER_OMP_OVERHEAD, /* in the OpenMP runtime, and not waiting */
    PLACEHOLDER_MUTEX_WAIT,
    PLACEHOLDER_QUEUED, /* wall time for which a thread could have run, but had no CPU */
    PLACEHOLDER_KINDS
};

/* What each process counts about its own measurement. */
enum count_kind {
    COUNT_SAMPLES,            /* all that were taken, whole or partial */
    COUNT_PARTIAL_NO_RULE,    /* neither unwind tables nor the code led to the caller */
    COUNT_PARTIAL_BAD_STACK,  /* the way to the caller led outside the stack, or to no code */
    COUNT_PARTIAL_TOO_DEEP,   /* the stack was deeper than the limit */
    COUNT_DROPPED_NO_MEMORY,  /* the cost was kept, but not its path */
    COUNT_DECODED,            /* stacks that needed instruction decoding for some frame */
    COUNT_THREADS,            /* all that ran, sampled or not */
    COUNT_THREADS_TICK_ONLY,  /* perf was refused, so the kernel's tick limited their rate */
    COUNT_THREADS_UNMEASURED, /* a timer, a counter or memory was refused */
    COUNT_BACKOFFS,           /* times that a rate was lowered to let the program run */
    COUNT_OVERHEAD_NS,        /* time in the sample handler, without the kernel's share */
    COUNT_YOUNG_CPU_NS,       /* CPU time of all young threads, sampled or not */
    COUNT_DROPPED_ROWS,       /* rows of tables that came faster than they could be written */
    COUNT_STOPPED_NS,         /* elapsed time for which measuring was stopped */
    COUNT_WATCHER_NS, /* CPU time of the thread that measures blocked time; part of the overhead */
    COUNT_STATISTICS_NS, /* time spent polling process statistics */
    COUNT_LEFT_OUT,      /* samples in threads or regions that the user asked to leave out */
    COUNT_KINDS
};
