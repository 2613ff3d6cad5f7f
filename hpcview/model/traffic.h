/* SPDX-License-Identifier: BSD-3-Clause */
/* traffic.h - the point-to-point messages of the whole run, as a matrix of senders and receivers.
 * Cost: a pass over the pairs that talked; memory follows the cells, not the ranks. */
#pragma once

#include "lib/database/database.h"

struct traffic {
    double messages, bytes;
};

struct traffic_pair {
    uint32_t source, destination; /* world ranks */
    struct traffic traffic;
};

/* A square of `span` senders and as many receivers. */
struct traffic_window {
    uint32_t first_source, first_destination, span;
};

#define TRAFFIC_MAX_PAIRS 10
#define TRAFFIC_SIZE_CLASSES 65

struct traffic_matrix {
    uint32_t side, ranks_per_cell;
    struct traffic *cells; /* a row for each group of senders; the caller frees them */
    struct traffic total;
    size_t pair_count;                               /* that talked */
    struct traffic_pair heaviest[TRAFFIC_MAX_PAIRS]; /* by bytes; as many as there are */
    /* Of all that the window's senders sent. Class 0 is empty messages, and class `i` those of
     * 2^(i-1) bytes or more, but under twice that. */
    struct traffic sizes[TRAFFIC_SIZE_CLASSES];
};

/* The span and `most_cells`, which limits the side, must not be 0. */
void traffic_make(struct traffic_matrix *out, const struct database *db,
                  struct traffic_window window, uint32_t most_cells);
