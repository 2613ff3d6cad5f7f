/* SPDX-License-Identifier: BSD-3-Clause */
/* The program's named intervals, and quality rows for the calls that did not pair up. */
#include "hpcprof/timeline/spool.h"
#include "hpcprof/timeline/timeline.h"
#include "lib/measurement/intervals.h"

static void *begin(const struct team *team, const struct inputs *inputs,
                   const struct options *options)
{
    (void)options;
    struct spool *spool = alloc_zeroed(1, sizeof *spool);
    spool_init(spool, TIMELINE_SLICES, team, inputs);
    return spool;
}

/* Remembers the last few names, as most intervals repeat one. */
struct name_cache {
    uint32_t from[256], to[256];
};

static uint32_t note_name(struct name_cache *cache, struct notes *notes, const struct strtab *from,
                          uint32_t name)
{
    size_t slot = name % COUNT_OF(cache->from);
    if (cache->from[slot] != name) {
        cache->from[slot] = name;
        cache->to[slot] = notes_text(notes, strtab_get(from, name));
    }
    return cache->to[slot];
}

static void note_fault(struct notes *notes, const char *name, uint64_t count)
{
    if (count)
        notes_add_quality(notes, name, "", (double)count);
}

/* Until they are translated, records hold handles of names, and their process's own clock. */
static int collect(void *spool, const struct merged_input *input, struct error *err)
{
    struct interval_reader reader;
    interval_reader_open(&reader, input->file);
    struct spooler spooler = {spool, .input = input->input};
    struct name_cache cache = {0};
    int rc = 0;
    for (size_t thread = 0; rc == 0 && thread < input->file->threads.count; thread++) {
        interval_reader_read(&reader, thread);
        struct db_slice *records = spooler_add(&spooler, thread, reader.intervals.count, false);
        for (size_t i = 0; i < reader.intervals.count; i++) {
            const struct interval *from = &reader.intervals.at[i];
            records[i] = (struct db_slice){
                .start_ns = from->start_ns,
                .duration_ns = from->end_ns == INTERVAL_OPEN
                                   ? SLICE_OPEN
                                   : (int64_t)(from->end_ns - from->start_ns),
                .name = note_name(&cache, input->notes, &reader.table->texts, from->name),
                .parent = from->parent,
                .depth = from->depth,
            };
        }
        rc = spooler_relieve(&spooler, err);
    }
    note_fault(input->notes, "intervals_open", reader.faults.open);
    note_fault(input->notes, "intervals_unmatched", reader.faults.unmatched);
    note_fault(input->notes, "intervals_impossible", reader.faults.impossible);
    interval_reader_close(&reader);
    return spooler_finish(&spooler, rc, err);
}

static int settle(void *spool, struct outcome *outcome, struct error *err)
{
    return spool_settle(spool, outcome, err);
}

static int translate(void *unused, const struct emission *emission, size_t thread, void *records,
                     size_t count, struct error *err)
{
    (void)unused, (void)thread, (void)err;
    const struct process_clock *clock = &emission->outcome->clocks[emission->input];
    struct db_slice *first = records;
    for (struct db_slice *slice = first; slice < first + count; slice++) {
        uint64_t start_ns = clock_convert(clock, slice->start_ns);
        if (slice->duration_ns != SLICE_OPEN)
            slice->duration_ns = (int64_t)(clock_convert(clock, slice_end_ns(slice)) - start_ns);
        slice->start_ns = start_ns;
        slice->name = emission_text(emission, slice->name);
    }
    return 0;
}

static int emit(void *spool, struct emission *emission, struct cursor own, struct error *err)
{
    (void)own;
    return spool_emit(spool, emission, translate, NULL, err);
}

static int conclude(void *spool, struct outcome *outcome, struct error *err)
{
    (void)outcome;
    return spool_close(spool, err);
}

static void free_spool(void *spool)
{
    spool_free(spool);
    free(spool);
}

const struct analysis slices_analysis = {.begin = begin,
                                         .collect = collect,
                                         .settle = settle,
                                         .emit = emit,
                                         .conclude = conclude,
                                         .free = free_spool};
