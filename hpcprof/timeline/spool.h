/* SPDX-License-Identifier: BSD-3-Clause */
/* spool.h - keeps each thread's records on a shelf, from when its process is read until contexts
 * and clocks are known, and then writes them straight to their place in one of the timeline's
 * files. Cost: memory for a megabyte of records, or one thread's, on each worker. */
#pragma once

#include "hpcprof/analysis.h"
#include "lib/database/timeline.h"

struct spool {
    enum timeline_kind kind;
    size_t record_size;
    struct shelf shelf;
    uint64_t *of_input; /* its records; once it is settled, those of all before it */
    uint64_t total;
    struct bulk file;
    struct unwritten *unwritten; /* by worker */
};

void spool_init(struct spool *out, enum timeline_kind kind, const struct team *team,
                const struct inputs *inputs);
void spool_free(struct spool *spool);

/* One process, as a worker collects it. */
struct spooler {
    struct spool *spool;
    size_t input;
    uint32_t flushes;
    parcel bytes;
};

/* Returns room for the records of the next thread, to be filled at once. */
void *spooler_add(struct spooler *spooler, size_t thread, size_t count, bool is_thinned);

/* As batch_relieve and batch_finish. */
int spooler_relieve(struct spooler *spooler, struct error *err);
int spooler_finish(struct spooler *spooler, int rc, struct error *err);

/* COLLECTIVE */
int spool_settle(struct spool *spool, struct outcome *outcome, struct error *err);

/* Completes a thread's records in place. `thread` is the profile's. */
typedef int spool_translate(void *state, const struct emission *emission, size_t thread,
                            void *records, size_t count, struct error *err);

int spool_emit(struct spool *spool, const struct emission *emission, spool_translate *translate,
               void *state, struct error *err);
int spool_close(struct spool *spool, struct error *err);
