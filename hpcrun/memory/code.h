/* SPDX-License-Identifier: BSD-3-Clause */
/* code.h - where an instruction lies that was logged without its callers, as by a page fault. It
 * may borrow those of a sample in the same function. Signal-safe. */
#pragma once

#include "hpcrun/unwind/site.h"

struct code_place {
    uint64_t frame;    /* or 0 if there is no code */
    uint64_t function; /* equal for the instructions of one function */
};

static inline struct code_place code_place_of(uint64_t pc)
{
    struct site scratch;
    const struct site *site = site_find(&scratch, pc);
    if (!site)
        return (struct code_place){0, pc};
    return (struct code_place){
        site->frame, site->function ? frame_make(frame_module(site->frame), site->function) : pc};
}
