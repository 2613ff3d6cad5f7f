/* SPDX-License-Identifier: BSD-3-Clause */
/* pieces.h - parameters and parts of answers that the endpoints for drawn views share. */
#pragma once

#include "hpcview/jsonify.h"
#include "hpcview/label.h"
#include "hpcview/model/levels.h"
#include "hpcview/page.h"
#include "hpcview/server/endpoints.h"

#define MAX_PIXELS_A_SIDE 4096

/* Some of a list's items, shown in so many rows or columns. */
struct window {
    uint32_t first, count, parts;
};

/* From the parameters first, count and `parts_name`, cut to fit the list. */
int request_window(struct window *out, const struct request *request, size_t item_count,
                   const char *parts_name, struct error *err);

/* From the parameters start and end, in seconds since the run began, and columns. */
int request_axis(struct time_axis *out, const struct request *request, struct error *err);

/* A time that a parameter gives in seconds since the run began; `out` is left alone without it. */
int request_time(uint64_t *out, const struct request *request, const char *name, struct error *err);

json_t *seconds_json(uint64_t time_ns, uint64_t origin_ns);

/* Each has a label, and the numbers by which the selection names it. The process must have a
 * thread. */
json_t *process_json(const struct database *db, size_t process);
json_t *thread_json(const struct database *db, size_t thread);

/* The context with its name and place, or null for DATABASE_NONE. */
json_t *code_json(const struct profile *profile, uint32_t context);

/* The frames around a context, the outermost first, without a plain root. The place of each is the
 * line that it had reached. There are none for DATABASE_NONE. */
json_t *stack_json(const struct profile *profile, uint32_t context);

/* The ranks' memory in each column; null if nothing was recorded in sight. A column is null where
 * no rank was alive. */
json_t *levels_json(const struct database *db, enum level_kind kind, struct time_axis axis);

/* Takes down what the terminal would say, so that the page can say the same. */
struct transcript {
    struct page page;
    char *text;
    size_t size;
};

struct page *transcript_begin(struct transcript *out);

/* Its lines, without blank ones. */
json_t *transcript_end(struct transcript *transcript);
