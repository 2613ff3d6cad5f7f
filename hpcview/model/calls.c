/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/calls.h"

enum {
    LEVELS_ABOVE_SHADING = 3
};

typedef VEC(uint32_t) frame_list;

struct sweep {
    struct calls *calls;
    const struct shading *shading;
    frame_list stack; /* of the column, the innermost first */
    struct call_bar open[CALLS_MAX_LEVELS];
    uint32_t open_count;
};

static void read_stack(struct sweep *sweep, uint32_t line)
{
    const struct profile *profile = sweep->shading->profile;
    sweep->stack.count = 0;
    if (line == DATABASE_NONE || sweep->shading->of_context[line] == DATABASE_NONE)
        return;
    for (uint32_t frame = profile->frame[line];
         frame != DATABASE_NONE && !context_is_plain_root(profile->db, frame);
         frame = profile_caller(profile, frame))
        vec_push(&sweep->stack, frame);
}

static void close_from(struct sweep *sweep, uint32_t level, uint32_t column)
{
    while (sweep->open_count > level) {
        struct call_bar bar = sweep->open[--sweep->open_count];
        bar.end = column;
        if (bar.end - bar.start >= CALLS_LEAST_COLUMNS)
            vec_push(&sweep->calls->bars, bar);
    }
}

static void add_column(struct sweep *sweep, uint32_t column, uint32_t line)
{
    const struct shading *shading = sweep->shading;
    struct calls *calls = sweep->calls;
    read_stack(sweep, line);
    uint32_t level = 0;
    for (; level < calls->levels && calls->top + level < sweep->stack.count; level++) {
        uint32_t frame = sweep->stack.at[sweep->stack.count - 1 - calls->top - level];
        struct call_bar *bar = &sweep->open[level];
        if (level < sweep->open_count &&
            profile_source(shading->profile, bar->frame) != profile_source(shading->profile, frame))
            close_from(sweep, level, column);
        if (level == sweep->open_count) {
            *bar = (struct call_bar){level, column, 0, frame, shading->of_context[frame]};
            sweep->open_count++;
        }
        if (calls->top + level + 1 < shading->depth && bar->shade != shading->of_context[line])
            bar->shade = DATABASE_NONE;
    }
    close_from(sweep, level, column);
    calls->heights[column] = level;
}

int calls_find(struct calls *out, const struct shading *shading, size_t thread,
               struct time_axis axis, struct error *err)
{
    uint32_t deepest =
        shading->depth > shading->deepest_of_note ? shading->depth : shading->deepest_of_note;
    uint32_t top = deepest > CALLS_MAX_LEVELS && shading->depth > LEVELS_ABOVE_SHADING
                       ? shading->depth - LEVELS_ABOVE_SHADING - 1
                       : 0;
    uint32_t below = deepest - top;
    *out = (struct calls){top, below < CALLS_MAX_LEVELS ? below : CALLS_MAX_LEVELS,
                          .heights = alloc_zeroed(axis.columns, sizeof *out->heights)};
    uint32_t *lines = alloc_zeroed(axis.columns, sizeof *lines);
    struct sweep sweep = {.calls = out, .shading = shading};
    int rc = lanes_find_lines(lines, shading->profile, thread, axis, err);
    for (uint32_t column = 0; rc == 0 && column < axis.columns; column++)
        add_column(&sweep, column, lines[column]);
    close_from(&sweep, 0, axis.columns);
    vec_free(&sweep.stack);
    free(lines);
    return rc;
}

void calls_free(struct calls *calls)
{
    free(calls->heights);
    vec_free(&calls->bars);
}
