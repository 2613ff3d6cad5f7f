/* SPDX-License-Identifier: BSD-3-Clause */
/* detail.h - one object with the loops that use it, and one loop with the objects that it uses. */
#pragma once

#include "hpcview/data/names.h"

#define DATA_NAME_WIDTH 40
#define DATA_PLACE_WIDTH 26

/* Each prints a heading, and up to `limit` lines under it. */
void data_print_object_loops(FILE *out, const struct data *data, uint32_t object, size_t limit);
void data_print_loop_objects(FILE *out, const struct data *data, const struct data_use *loop,
                             size_t limit);

void data_print_object(FILE *out, const struct data *data, const struct data_object *object);
