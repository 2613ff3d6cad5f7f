/* SPDX-License-Identifier: BSD-3-Clause */
/* machine.h - what this kernel allows and does, found out here so that the runtime need not. */
#pragma once

#include "hpcrun/settings.h"

/* Stands in for "/" when /sys and /proc/sys are read, so that another machine can be replayed. */
#define MACHINE_ROOT_VARIABLE "PLUMBLINE_MACHINE_ROOT"

#define MAX_CORE_KINDS 4

/* The perf type of each kind of core. A CPU that is not hybrid has one kind, or lists none. */
struct core_kinds {
    uint32_t count, types[MAX_CORE_KINDS];
};

const struct core_kinds *machine_core_kinds(void);

/* An event that samples loads with their addresses, by PEBS or IBS. False if no PMU lists one. */
bool machine_load_event(struct event *out);

/* Perf's number for Arm's SPE, or 0. */
uint32_t machine_spe_type(void);

/* Why perf_event_open failed with this errno, with the remedy; NULL if the event is to blame. */
const char *machine_why_forbidden(int error, bool in_kernel);

/* Why no hardware counter opens, with the remedy; NULL if one does. */
const char *machine_why_no_counters(void);

static inline bool machine_has_counters(void)
{
    return !machine_why_no_counters();
}

/* Samples a second that a thread may ask for without being throttled or starved. */
uint64_t machine_max_sample_rate(void);

void machine_describe(struct settings *settings);
