/* SPDX-License-Identifier: BSD-3-Clause */
/* part.h - a part of the runtime that measures something besides samples: MPI, memory, the
 * timeline. The core calls each part that is in use at these moments. Any function but `start` may
 * be NULL. All but `start` run with signals blocked, and must be signal-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct sample;
struct thread;

struct part {
    /* Before any other thread or constructor. Declares metrics and tables; false if not in use. */
    bool (*start)(void);
    /* On the thread itself, which may have the state of one that has ended. Also in a child of
     * fork, after `after_fork`. */
    void (*thread_start)(struct thread *thread);
    void (*thread_end)(struct thread *thread);
    void (*after_fork)(void);
    /* The sampling signal has arrived, perhaps for an event of the part's own. */
    void (*poll)(struct sample *sample);
    /* A sample was charged to `sample->node`. */
    void (*sampled)(struct sample *sample, uint32_t metric, uint64_t value);
    /* These may call flush_write_row. They run on any thread, under the flusher's lock, and only if
     * there is a file. The first is called under the state's lock, for a thread that has run. */
    void (*flush_thread)(struct thread *thread);
    void (*flush_process)(bool is_last);
};

/* Those in use, ending with NULL. */
extern const struct part *parts_in_use[];

void parts_start(void);

#define PARTS_CALL(function, ...)                                                                  \
    for (const struct part **part_ = parts_in_use; *part_; part_++)                                \
        if ((*part_)->function)                                                                    \
    (*part_)->function(__VA_ARGS__)
