/* SPDX-License-Identifier: BSD-3-Clause */
/* Chooses the blocks to track. Allocations are laid end to end, the line is cut into intervals,
 * and one point is drawn in each. A block that gets a point stands for its interval. That is
 * unbiased whatever the program's pattern, and varies less than independent draws would. */
#include "hpcrun/memory/heap.h"
#include "hpcrun/runtime/process.h"
#include "lib/base/hash.h"

/* By default a thread starts finely, so that a small heap is known as well as a large one. */
#define FIRST_INTERVAL 4096
#define LAST_INTERVAL (512 * 1024)
#define SAMPLES_PER_DOUBLING 2048

__thread struct heap_sampler heap_sampler;

static bool has_started;

void heap_start(void)
{
    has_started = true;
}

static int64_t random_below(struct heap_sampler *sampler, int64_t limit)
{
    sampler->random = sampler->random ?: monotonic_ns() ^ (uint64_t)sampler;
    sampler->random += 0x2545f4914f6cdd1d;
    return (int64_t)(hash_mix(hash_mix(0, sampler->random), 1) % (uint64_t)limit);
}

static void draw_next_point(struct heap_sampler *sampler)
{
    int64_t asked = (int64_t)process.settings.memory.interval;
    if (asked || !sampler->interval)
        sampler->interval = asked ?: FIRST_INTERVAL;
    else if (++sampler->samples % SAMPLES_PER_DOUBLING == 0 && sampler->interval < LAST_INTERVAL)
        sampler->interval *= 2;
    int64_t offset = random_below(sampler, sampler->interval);
    sampler->countdown += 1 + sampler->rest_of_interval + offset;
    sampler->rest_of_interval = sampler->interval - 1 - offset;
}

static uint64_t choose_by_bytes(struct heap_sampler *sampler, int64_t length)
{
    /* A block that no gap between points could hold is kept exactly, and left off the line. */
    if (length >= 2 * (sampler->interval ?: HEAP_LARGE)) {
        sampler->countdown += length;
        return 1;
    }
    int64_t covered = 0;
    while (sampler->countdown < 0) {
        covered += sampler->interval;
        draw_next_point(sampler);
    }
    return (uint64_t)((covered + random_below(sampler, length)) / length);
}

/* The same with a line of calls. `rest_of_interval` counts down, and `interval` is the point. */
static uint64_t choose_by_calls(struct heap_sampler *sampler, int64_t count)
{
    if (!sampler->rest_of_interval) {
        sampler->rest_of_interval = count;
        sampler->interval = random_below(sampler, count);
    }
    return --sampler->rest_of_interval == sampler->interval ? (uint64_t)count : 0;
}

uint64_t heap_choose(size_t size)
{
    struct heap_sampler *sampler = &heap_sampler;
    const struct memory_settings *settings = &process.settings.memory;
    sampler->choices++;
    if (size >= HEAP_LARGE)
        return has_started;
    if (has_started && settings->tracking == TRACK_BY_BYTES)
        return choose_by_bytes(sampler, (int64_t)size + HEAP_CALL_BYTES);
    sampler->countdown = 0;
    if (has_started && settings->tracking == TRACK_BY_CALLS)
        return choose_by_calls(sampler, (int64_t)settings->interval);
    return has_started;
}
