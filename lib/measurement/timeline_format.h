/* SPDX-License-Identifier: BSD-3-Clause */
/* timeline_format.h - how a thread's timeline is packed into the one column of its table.
 * A cell is a sample, or changes what later samples share, so that most take 3 to 5 bytes.
 * docs/formats/measurement.md gives the bits. */
#pragma once

#define TIMELINE_TABLE "timeline"
#define TIMELINE_COLUMNS "code:u"

/* The low two bits of a cell. */
enum timeline_code {
    TIMELINE_IN_USER,   /* a sample: then its step in time, then its node */
    TIMELINE_IN_KERNEL, /* the same */
    TIMELINE_SETTING,   /* then a timeline_setting, then its number */
    TIMELINE_NOTICE,    /* then a timeline_notice */
};

enum timeline_notice {
    TIMELINE_THINNED, /* from here on, one entry may stand for several samples */
    TIMELINE_RESTART, /* cells were lost, so those that follow build on nothing */
};

enum timeline_setting {
    TIMELINE_METRIC,
    TIMELINE_CPU,
    TIMELINE_WEIGHT, /* of the next sample, and of later ones with its metric and code */
    TIMELINE_SKIP,   /* time passes, in units of 1 << TIMELINE_STEP_BITS ticks */
};

#define TIMELINE_CODE_BITS 2
#define TIMELINE_SETTING_BITS 2
#define TIMELINE_STEP_BITS 14
#define TIMELINE_TICK_NS 1000
