/* SPDX-License-Identifier: BSD-3-Clause */
/* site.h - all that unwinding needs to know about one address, worked out once and kept.
 * Threads: any; a site never changes once it is published, and adding one takes no lock.
 * Signals: safe, but for sites_start.
 * Cost:    a site fills one cache line. Sites lie in the order that they were met, so those of one
 *          call path are adjacent. */
#pragma once

#include "hpcrun/unwind/module.h"
#include "hpcrun/unwind/rule.h"

enum site_kind {
    SITE_PLAIN,   /* the return address and frame pointer are saved near `sp.base`, SP or FP */
    SITE_GENERAL, /* any other rule from unwind tables */
    SITE_DECODED, /* a rule from the instructions */
    SITE_SIGNAL,  /* the code that a signal handler returns to */
    SITE_ROOT,
    SITE_NO_RULE,
};

struct site {
    uint64_t addr; /* inside the instruction: a return address less one, or a sampled pc */
    uint64_t frame;
    uint32_t next;     /* in the same bucket */
    uint32_t function; /* equal for the sites of one function, or 0 */
    uint8_t kind;
    bool permanent; /* its module is */
    bool can_return_here;
    struct location sp, return_addr, fp, indirect;
} __attribute__((aligned(64)));

#define SITE_BUCKET_LOG 14

struct site_table {
    _Atomic uint32_t buckets[1 << SITE_BUCKET_LOG];
    struct site sites[]; /* from 1 */
};

extern struct site_table *site_table;

bool sites_start(void);

static inline _Atomic uint32_t *site_bucket(uint64_t addr)
{
    return &site_table->buckets[(uint32_t)addr * 0x9e3779b1u >> (32 - SITE_BUCKET_LOG)];
}

/* Works out a site, and keeps it if there is room; otherwise it is returned in `scratch`. NULL if
 * there is no code at the address. */
const struct site *site_learn(struct site *scratch, uint64_t addr, bool after_call);

/* The site of an instruction that has just run, or of a call; kept or else learned. */
const struct site *site_find(struct site *scratch, uint64_t pc);
const struct site *site_of_call(struct site *scratch, uint64_t return_addr);

/* The site's rule for every register, which is needed too rarely to keep. */
bool site_full_rule(struct rule *out, const struct site *site, bool after_call);
