/* SPDX-License-Identifier: BSD-3-Clause */
/* spool.h - keeps each thread's records in a scratch file, from when its process is read until
 * contexts and clocks are known, and then writes them as one of the timeline's files.
 * Cost: memory for one thread's records at a time. */
#pragma once

#include "hpcprof/analysis.h"
#include "lib/database/timeline.h"

struct spooled {
    off_t offset;
    size_t count;
    bool is_thinned;
};

struct spool {
    enum timeline_kind kind;
    size_t record_size;
    bool is_unused; /* on a dry run */
    FILE *file;     /* or NULL, while there is nothing in it */
    size_t input_count;
    VEC(struct spooled) * threads; /* by input */
};

void spool_init(struct spool *out, enum timeline_kind kind, size_t record_size,
                const struct inputs *inputs, const struct options *options);
void spool_free(struct spool *spool);

/* Takes the records of the input's next thread. Workers may call this at once. */
int spool_add(struct spool *spool, size_t input, const void *records, size_t count, bool is_thinned,
              struct error *err);

/* Completes a thread's records in place. `thread` is the profile's. */
typedef int spool_translate(void *state, size_t input, size_t thread, void *records, size_t count,
                            struct error *err);

int spool_write(struct spool *spool, struct outcome *outcome, spool_translate *translate,
                void *state, struct error *err);
