/* SPDX-License-Identifier: BSD-3-Clause */
/* intervals_format.h - the table of the program's calls about named intervals.
 * A name is kept in one of its thread's slots, and written only when the slot changes. */
#pragma once

#define INTERVALS_TABLE "interval"
#define INTERVALS_COLUMNS "time:d what:u name:t"

/* `what` is the slot above the event. */
enum interval_event {
    INTERVAL_END,
    INTERVAL_BEGIN,
    INTERVAL_MARK,
    INTERVAL_SINCE, /* one recorded afterwards is these two rows */
    INTERVAL_UNTIL,
};

#define INTERVAL_EVENT_BITS 3
#define INTERVAL_SLOTS 256
#define INTERVAL_NAME_SIZE 1024
