/* SPDX-License-Identifier: BSD-3-Clause */
/* pieces.h - parts of answers that several endpoints share. */
#pragma once

#include "hpcview/jsonify.h"
#include "hpcview/label.h"
#include "hpcview/model/levels.h"
#include "hpcview/server/endpoints.h"

json_t *seconds_json(uint64_t time_ns, uint64_t origin_ns);

/* Each has a label, and the numbers by which the selection names it. The process must have a
 * thread. */
json_t *process_json(const struct database *db, size_t process);
json_t *thread_json(const struct database *db, size_t thread);

/* A function's name, cut to fit a table, as one of C++ may have thousands of letters. */
json_t *label_json(const char *name);

/* Gives an object that has a "name", or each of a list of them, its "label". Returns the same. */
json_t *add_labels(json_t *json);

/* The context with its name and place, or null for DATABASE_NONE. */
json_t *code_json(const struct profile *profile, uint32_t context);

/* The frames around a context, the outermost first, without a plain root. The place of each is the
 * line that it had reached. There are none for DATABASE_NONE. */
json_t *stack_json(const struct profile *profile, uint32_t context);

/* The ranks' memory in each column; null if nothing was recorded in sight. A column is null where
 * no rank was alive. */
json_t *levels_json(const struct database *db, enum level_kind kind, struct time_axis axis);
