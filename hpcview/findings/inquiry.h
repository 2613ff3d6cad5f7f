/* SPDX-License-Identifier: BSD-3-Clause */
/* inquiry.h - what the findings about threads share: whether a loss matters, which code is to
 * blame, and the words for both. `costs` are inclusive, by context. */
#pragma once

#include "hpcview/findings/findings.h"
#include "hpcview/label.h"
#include "hpcview/model/openmp.h"
#include "lib/base/intern.h"

#define LEAST_SHARE 0.05 /* of the threads' time */
#define NAME_WIDTH 40
#define PLACE_WIDTH 40

struct inquiry {
    findings *list;
    const struct profile *profile;
    const struct database *db;
    struct team_times times;
    bool *waiting; /* by context */
};

bool inquiry_matters(const struct inquiry *inquiry, double seconds);

/* Whether threads that lost their CPU could explain a wait, with the machine's other noise. */
bool inquiry_may_be_noise(const struct inquiry *inquiry, double seconds);

/* Among the contexts from `first` to `end` and not inside one another; DATABASE_NONE if none has a
 * cost. */
uint32_t inquiry_heaviest(const struct database *db, const double *costs, uint32_t first,
                          uint32_t end);

/* Follows the cost down from a context while most of it goes one way, and not into a library. */
uint32_t inquiry_find_cause(const struct database *db, const double *costs, uint32_t context);

/* "solve > ... > sweep at heat.c:41": of the frames from `top` to a cause, the outermost, the
 * innermost, and the function that the innermost was inlined into. */
struct label inquiry_name_cause(const struct profile *profile, uint32_t top, uint32_t cause);
struct label inquiry_name_loss(const struct inquiry *inquiry, double seconds);

/* A NULL metric is the first. */
void inquiry_give_evidence(struct finding *finding, const struct database *db, const char *metric,
                           uint32_t context, uint32_t cause);

/* The contexts of one place in the source. */
struct site {
    uint32_t source, line;
    uint32_t context; /* the heaviest */
    double seconds;
};

typedef VEC(struct site) site_list;

/* All zeros is empty. */
struct sites {
    INTERNED(uint64_t) keys;
    site_list list;
};

void sites_add(struct sites *sites, struct site site, const double *costs);

/* The heaviest first. The caller frees the list alone. */
site_list sites_finish(struct sites *sites);

void find_serial_code(const struct inquiry *inquiry, const double *idle);
