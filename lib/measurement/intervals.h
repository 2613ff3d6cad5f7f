/* SPDX-License-Identifier: BSD-3-Clause */
/* intervals.h - pairs up the program's calls about named intervals, one thread at a time. */
#pragma once

#include "lib/measurement/measurement.h"

#define INTERVAL_OPEN UINT64_MAX

struct interval {
    uint64_t start_ns, end_ns; /* on the runtime's clock; equal for a mark; or INTERVAL_OPEN */
    uint32_t name;             /* in the table's texts */
    uint32_t parent;           /* the innermost that holds it whole, or MEASUREMENT_NONE */
    uint32_t depth;
};

struct interval_faults {
    uint64_t open;       /* begun, and never ended */
    uint64_t unmatched;  /* ends with no begin, which are ignored */
    uint64_t impossible; /* recorded afterwards with times that cannot be, and ignored */
};

struct interval_reader {
    const struct measurement *measurement;
    const struct measurement_table *table; /* or NULL */
    row_ranges *rows;                      /* by thread */
    VEC(struct interval) intervals; /* of the last thread read: by start, the outer ones first */
    struct interval_faults faults;  /* of all that were read */
};

void interval_reader_open(struct interval_reader *out, const struct measurement *measurement);
void interval_reader_read(struct interval_reader *reader, size_t thread);
void interval_reader_close(struct interval_reader *reader);
