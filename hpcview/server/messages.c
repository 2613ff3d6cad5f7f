/* SPDX-License-Identifier: BSD-3-Clause */
/* messages.c - the matrix of point-to-point messages. */
#include <math.h>

#include "hpcview/model/traffic.h"
#include "hpcview/server/endpoints.h"

enum {
    MAX_SIDE = 128
};

static json_t *pair_json(struct traffic_pair pair)
{
    return json_pack("[I I f f]", (json_int_t)pair.source, (json_int_t)pair.destination,
                     pair.traffic.messages, pair.traffic.bytes);
}

/* Each is named by the first ranks of its groups. */
static json_t *cells_json(const struct traffic_matrix *matrix, struct traffic_window window)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < matrix->side * matrix->side; i++) {
        struct traffic_pair pair = {
            window.first_source + i / matrix->side * matrix->ranks_per_cell,
            window.first_destination + i % matrix->side * matrix->ranks_per_cell, matrix->cells[i]};
        if (pair.traffic.messages)
            json_array_append_new(list, pair_json(pair));
    }
    return list;
}

static json_t *sizes_json(const struct traffic_matrix *matrix)
{
    json_t *list = json_array();
    for (int i = 0; i < TRAFFIC_SIZE_CLASSES; i++)
        if (matrix->sizes[i].messages)
            json_array_append_new(list, json_pack("{sf sf sf}", "least", i ? ldexp(1, i - 1) : 0,
                                                  "messages", matrix->sizes[i].messages, "bytes",
                                                  matrix->sizes[i].bytes));
    return list;
}

int endpoint_messages(struct request *request, struct error *err)
{
    const struct database *db = request->session->db;
    uint32_t ranks = db->world_size ?: 1;
    struct traffic_window window = {.span = ranks};
    if (request_index(request, "source", ranks, &window.first_source, err) < 0 ||
        request_index(request, "destination", ranks, &window.first_destination, err) < 0 ||
        request_index(request, "span", (size_t)ranks + 1, &window.span, err) < 0)
        return -1;
    window.span = window.span ?: 1;
    struct traffic_matrix matrix;
    traffic_make(&matrix, db, window, MAX_SIDE);
    json_t *heaviest = json_array();
    for (size_t i = 0; i < matrix.pair_count && i < TRAFFIC_MAX_PAIRS; i++)
        json_array_append_new(heaviest, pair_json(matrix.heaviest[i]));
    json_t *json = json_pack("{sI sI sI sI}", "source", (json_int_t)window.first_source,
                             "destination", (json_int_t)window.first_destination, "span",
                             (json_int_t)window.span, "group", (json_int_t)matrix.ranks_per_cell);
    json_object_update_new(json,
                           json_pack("{so so so sI sf sf}", "cells", cells_json(&matrix, window),
                                     "heaviest", heaviest, "sizes", sizes_json(&matrix), "pairs",
                                     (json_int_t)matrix.pair_count, "messages",
                                     matrix.total.messages, "bytes", matrix.total.bytes));
    free(matrix.cells);
    return reply_json(request, json);
}
