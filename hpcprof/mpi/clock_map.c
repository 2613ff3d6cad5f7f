/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/clock_map.h"

#include <math.h>

#define MAX_DRIFT 1e-3 /* twice what the kernel will slew */
#define ESTIMATES_PER_KNOT 32
#define MAX_KNOTS 256
#define SLACK_NS 2000
#define MISMATCHED_SHARE 0.01
#define MAX_OFFSET 0x1p60

static int compare_times(const void *left, const void *right)
{
    const struct clock_clue *a = left, *b = right;
    return COMPARE(a->time, b->time) ?: COMPARE(a->kind, b->kind) ?: COMPARE(a->offset, b->offset);
}

static int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* The middle of the densest quarter. A median would follow the estimates that are off, as they are
 * often off to one side. */
static double find_mode(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    size_t width = (count + 2) / 4, best = 0;
    for (size_t i = 1; i + width < count; i++)
        if (values[i + width] - values[i] < values[best + width] - values[best])
            best = i;
    return values[best + width / 2];
}

static double find_drift(const clock_clues *estimates, double *room)
{
    size_t half = estimates->count / 2, count = 0;
    for (size_t i = 0; i < half; i++) {
        const struct clock_clue *a = &estimates->at[i], *b = a + half;
        if (b->time > a->time)
            room[count++] = ((double)b->offset - (double)a->offset) / (double)(b->time - a->time);
    }
    double drift = count >= ESTIMATES_PER_KNOT / 2 ? find_mode(room, count) : 0;
    return fabs(drift) <= MAX_DRIFT ? drift : 0;
}

/* The offset at `time`, from clues that lie around it. */
static int64_t find_offset(const struct clock_clue *clues, size_t count, int64_t time, double drift,
                           int64_t guess, double *room)
{
    double least = -INFINITY, most = INFINITY; /* like the estimates, relative to the guess */
    size_t estimates = 0;
    for (const struct clock_clue *clue = clues; clue < clues + count; clue++) {
        double offset = (double)(clue->offset - guess) + drift * (double)(time - clue->time);
        if (clue->kind == CLUE_AT_LEAST)
            least = fmax(least, offset);
        else if (clue->kind == CLUE_AT_MOST)
            most = fmin(most, offset);
        else
            room[estimates++] = offset;
    }
    double offset = estimates ? find_mode(room, estimates) : 0;
    if (!estimates && (offset < least || offset > most) && isfinite(most - least))
        offset = (least + most) / 2;
    else if (least <= most)
        offset = fmin(fmax(offset, least), most);
    return fabs(offset + (double)guess) < MAX_OFFSET ? guess + (int64_t)offset : guess;
}

struct clock_map *clock_map_fit(clock_clues *clues, int64_t guess)
{
    vec_sort(clues, compare_times);
    clock_clues estimates = {0};
    for (size_t i = 0; i < clues->count; i++)
        if (clues->at[i].kind == CLUE_ABOUT)
            vec_push(&estimates, clues->at[i]);
    size_t knots = estimates.count / ESTIMATES_PER_KNOT ?: 1;
    knots = knots < MAX_KNOTS ? knots : MAX_KNOTS;
    double *room = alloc_zeroed(clues->count, sizeof *room);
    struct clock_map *map = alloc_zeroed(1, sizeof *map + knots * sizeof map->knots[0]);
    map->drift = find_drift(&estimates, room);
    map->count = 1;
    map->knots[0].offset = guess;
    for (size_t k = 0, first = 0; k < knots && first < clues->count; k++) {
        int64_t end_time =
            k + 1 < knots ? estimates.at[(k + 1) * estimates.count / knots].time : INT64_MAX;
        size_t end = first + 1;
        while (end < clues->count && clues->at[end].time < end_time)
            end++;
        int64_t time = clues->at[(first + end) / 2].time;
        map->knots[k] = (struct clock_knot){
            time, find_offset(clues->at + first, end - first, time, map->drift, guess, room)};
        map->count = k + 1;
        first = end;
    }
    free(room);
    vec_free(&estimates);
    return map;
}

bool clock_map_agrees(const struct clock_map *map, const clock_clues *clues)
{
    size_t bounds = 0, broken = 0;
    for (size_t i = 0; i < clues->count; i++) {
        const struct clock_clue *clue = &clues->at[i];
        int64_t excess = clock_map_apply(map, clue->time) - clue->time - clue->offset;
        bounds += clue->kind != CLUE_ABOUT;
        broken += clue->kind == CLUE_AT_LEAST ? excess < -SLACK_NS
                                              : clue->kind == CLUE_AT_MOST && excess > SLACK_NS;
    }
    return (double)broken <= MISMATCHED_SHARE * (double)bounds;
}

int64_t clock_map_apply(const struct clock_map *map, int64_t time)
{
    const struct clock_knot *knot = map->knots, *last = map->knots + map->count - 1;
    for (size_t count = map->count; count > 1; count -= count / 2)
        if (knot[count / 2].time <= time)
            knot += count / 2;
    double slope = map->drift;
    if (knot < last && time >= knot->time)
        slope = (double)(knot[1].offset - knot->offset) / (double)(knot[1].time - knot->time);
    return time + knot->offset + (int64_t)(slope * (double)(time - knot->time));
}
