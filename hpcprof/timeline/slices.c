/* SPDX-License-Identifier: BSD-3-Clause */
/* The program's named intervals, and quality rows for the calls that did not pair up. */
#include "hpcprof/timeline/spool.h"
#include "hpcprof/timeline/timeline.h"
#include "lib/measurement/intervals.h"

/* Until they are translated, records hold these names, and their process's own clock. */
struct slices {
    struct spool spool;
    struct strtab names;
    struct interval_faults *faults; /* by input */
    struct outcome *outcome;
};

static void *begin(const struct inputs *inputs, const struct options *options)
{
    struct slices *slices = alloc_zeroed(1, sizeof *slices);
    spool_init(&slices->spool, TIMELINE_SLICES, sizeof(struct db_slice), inputs, options);
    slices->faults = alloc_zeroed(inputs->files.count, sizeof *slices->faults);
    return slices;
}

/* Remembers the last few names, as most intervals repeat one. */
struct name_cache {
    uint32_t from[256], to[256];
};

static uint32_t move_name(struct name_cache *cache, struct strtab *to, const struct strtab *from,
                          uint32_t name)
{
    size_t slot = name % COUNT_OF(cache->from);
    if (cache->from[slot] != name) {
        cache->from[slot] = name;
#pragma omp critical(slice_names)
        cache->to[slot] = strtab_add(to, strtab_get(from, name));
    }
    return cache->to[slot];
}

static int collect(void *state, const struct merged_input *input, struct error *err)
{
    struct slices *slices = state;
    struct interval_reader reader;
    interval_reader_open(&reader, input->file);
    struct name_cache cache = {0};
    VEC(struct db_slice) records = {0};
    int rc = 0;
    for (size_t thread = 0; rc == 0 && thread < input->file->threads.count; thread++) {
        interval_reader_read(&reader, thread);
        vec_reserve(&records, reader.intervals.count);
        for (size_t i = 0; i < reader.intervals.count; i++) {
            const struct interval *from = &reader.intervals.at[i];
            records.at[i] = (struct db_slice){
                .start_ns = from->start_ns,
                .duration_ns = from->end_ns == INTERVAL_OPEN
                                   ? SLICE_OPEN
                                   : (int64_t)(from->end_ns - from->start_ns),
                .name = move_name(&cache, &slices->names, &reader.table->texts, from->name),
                .parent = from->parent,
                .depth = from->depth,
            };
        }
        rc =
            spool_add(&slices->spool, input->input, records.at, reader.intervals.count, false, err);
    }
    slices->faults[input->input] = reader.faults;
    vec_free(&records);
    interval_reader_close(&reader);
    return rc;
}

static int translate(void *state, size_t input, size_t thread, void *records, size_t count,
                     struct error *err)
{
    (void)thread, (void)err;
    struct slices *slices = state;
    const struct process_clock *clock = &slices->outcome->clocks[input];
    struct name_cache cache = {0};
    struct db_slice *first = records;
    for (struct db_slice *slice = first; slice < first + count; slice++) {
        uint64_t start_ns = clock_convert(clock, slice->start_ns);
        if (slice->duration_ns != SLICE_OPEN)
            slice->duration_ns = (int64_t)(clock_convert(clock, slice_end_ns(slice)) - start_ns);
        slice->start_ns = start_ns;
        slice->name =
            move_name(&cache, &slices->outcome->profile->strings, &slices->names, slice->name);
    }
    return 0;
}

static void note_fault(const struct outcome *outcome, size_t input, const char *name,
                       uint64_t count)
{
    if (count)
        vec_push(&outcome->profile->quality,
                 (struct db_quality){outcome->process_of_input[input],
                                     profile_text(outcome->profile, name), .value = (double)count});
}

static int finish(void *state, struct outcome *outcome, struct error *err)
{
    struct slices *slices = state;
    slices->outcome = outcome;
    for (size_t i = 0; i < outcome->inputs->files.count; i++) {
        note_fault(outcome, i, "intervals_open", slices->faults[i].open);
        note_fault(outcome, i, "intervals_unmatched", slices->faults[i].unmatched);
        note_fault(outcome, i, "intervals_impossible", slices->faults[i].impossible);
    }
    return spool_write(&slices->spool, outcome, translate, slices, err);
}

static void free_slices(void *state)
{
    struct slices *slices = state;
    spool_free(&slices->spool);
    strtab_free(&slices->names);
    free(slices->faults);
    free(slices);
}

const struct analysis slices_analysis = {begin, NULL, collect, finish, free_slices};
