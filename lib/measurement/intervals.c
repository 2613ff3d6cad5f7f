/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/measurement/intervals.h"

#include "lib/measurement/intervals_format.h"

/* A time further than this from the process's start was read from some other clock. */
#define MAX_AGE_NS (366 * 86400 * 1000000000ull)

enum {
    TIME,
    WHAT,
    NAME
};

struct pairing {
    struct interval_reader *reader;
    uint32_t names[INTERVAL_SLOTS];
    uint32_t innermost;    /* that is open */
    struct interval since; /* from the first of two rows */
    bool needs_sorting;
};

void interval_reader_open(struct interval_reader *out, const struct measurement *measurement)
{
    const struct measurement_table *table =
        measurement_find_table(measurement, INTERVALS_TABLE, INTERVALS_COLUMNS);
    *out = (struct interval_reader){
        measurement, table, .rows = alloc_zeroed(measurement->threads.count, sizeof(row_ranges))};
    for (struct row_range run = {0}; table && run.end < table->threads.count;) {
        run = table_run_of_rows(table, run.end);
        vec_push(&out->rows[table->threads.at[run.first]], run);
    }
}

void interval_reader_close(struct interval_reader *reader)
{
    for (size_t i = 0; i < reader->measurement->threads.count; i++)
        vec_free(&reader->rows[i]);
    free(reader->rows);
    vec_free(&reader->intervals);
}

static bool is_possible(const struct interval_reader *reader, uint64_t time_ns)
{
    uint64_t start_ns = reader->measurement->identity.start_monotonic_ns;
    return time_ns && (time_ns > start_ns ? time_ns - start_ns : start_ns - time_ns) < MAX_AGE_NS;
}

static void end_innermost(struct pairing *pairing, uint64_t time_ns)
{
    if (pairing->innermost == MEASUREMENT_NONE) {
        pairing->reader->faults.unmatched++;
        return;
    }
    struct interval *interval = &pairing->reader->intervals.at[pairing->innermost];
    interval->end_ns = time_ns > interval->start_ns ? time_ns : interval->start_ns;
    pairing->innermost = interval->parent;
}

static void add_afterwards(struct pairing *pairing, uint64_t end_ns)
{
    struct interval_reader *reader = pairing->reader;
    struct interval interval = pairing->since;
    interval.end_ns = end_ns;
    if (is_possible(reader, interval.start_ns) && is_possible(reader, end_ns) &&
        interval.start_ns <= end_ns)
        vec_push(&reader->intervals, interval);
    else
        reader->faults.impossible++;
    pairing->needs_sorting = true;
}

static void take_row(struct pairing *pairing, const uint64_t *row)
{
    struct interval_reader *reader = pairing->reader;
    uint32_t *name = &pairing->names[(row[WHAT] >> INTERVAL_EVENT_BITS) % INTERVAL_SLOTS];
    *name = (uint32_t)row[NAME] ?: *name;
    struct interval interval = {row[TIME], row[TIME], *name, .parent = pairing->innermost};
    switch (row[WHAT] % (1 << INTERVAL_EVENT_BITS)) {
    case INTERVAL_END:
        return end_innermost(pairing, row[TIME]);
    case INTERVAL_BEGIN:
        interval.end_ns = INTERVAL_OPEN;
        pairing->innermost = (uint32_t)reader->intervals.count;
        __attribute__((fallthrough));
    case INTERVAL_MARK:
        vec_push(&reader->intervals, interval);
        return;
    case INTERVAL_SINCE:
        pairing->since = interval;
        return;
    case INTERVAL_UNTIL:
        return add_afterwards(pairing, row[TIME]);
    default: /* from a later release */
        return;
    }
}

/* `depth` holds the order of recording meanwhile. */
static int compare_intervals(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;
    return COMPARE(a->start_ns, b->start_ns) ?: COMPARE(b->end_ns, a->end_ns) ?: COMPARE(a->depth, b->depth);
}

static void sort_and_nest(struct interval_reader *reader)
{
    struct interval *all = reader->intervals.at;
    for (uint32_t i = 0; i < reader->intervals.count; i++)
        all[i].depth = i;
    vec_sort(&reader->intervals, compare_intervals);
    for (uint32_t i = 0; i < reader->intervals.count; i++) {
        uint32_t parent = i ? i - 1 : MEASUREMENT_NONE;
        while (parent != MEASUREMENT_NONE &&
               (all[parent].end_ns < all[i].end_ns || all[parent].end_ns == all[i].start_ns))
            parent = all[parent].parent;
        all[i].parent = parent;
    }
}

void interval_reader_read(struct interval_reader *reader, size_t thread)
{
    struct pairing pairing = {reader, .innermost = MEASUREMENT_NONE};
    const row_ranges *runs = &reader->rows[thread];
    reader->intervals.count = 0;
    for (size_t i = 0; i < runs->count; i++)
        for (size_t row = runs->at[i].first; row < runs->at[i].end; row++)
            take_row(&pairing, measurement_row(reader->table, row));
    if (pairing.needs_sorting)
        sort_and_nest(reader);
    struct interval *all = reader->intervals.at;
    for (size_t i = 0; i < reader->intervals.count; i++) {
        all[i].depth = all[i].parent == MEASUREMENT_NONE ? 0 : all[all[i].parent].depth + 1;
        reader->faults.open += all[i].end_ns == INTERVAL_OPEN;
    }
}
