/* SPDX-License-Identifier: BSD-3-Clause */
/* path.h - one path through code that is run on symbols rather than numbers: each register holds a
 * location, in terms of the registers where the run began. decode.c chooses the paths, and the
 * CPU's decoder in hpcrun/arch/ runs their instructions. Signal-safe. */
#pragma once

#include "hpcrun/unwind/rule.h"

#define LOCATION_NONE ((struct location){0})
/* Not a register: a location with this base is a plain number. It never reaches a rule. */
#define REG_NUMBER (REG_INDIRECT + 1)

enum {
    MAX_STORES = 16,
    WORD = 8,
    PATH_CODE_AROUND = 16,
};

struct path {
    uint64_t pc;
    struct location reg[REG_COUNT], indirect;
    struct location sp_at_call; /* of the last one */
    unsigned store_count;
    struct {
        struct location addr, value;
    } stores[MAX_STORES];
};

enum flow {
    FLOW_NEXT,
    FLOW_BRANCH, /* to the target or to the next instruction */
    FLOW_JUMP,
    FLOW_RETURN, /* or a tail call */
    FLOW_DEAD_END,
};

/* Runs the instruction at `path->pc` and steps past it. `code` is a copy of it, with
 * PATH_CODE_AROUND bytes on either side. */
enum flow arch_execute(struct path *path, const unsigned char *code, uint64_t *target);

/* Does what a return would do, and gives the address that it would go to. */
struct location arch_return(struct path *path);

static inline struct location location_add(struct location value, int64_t amount)
{
    int64_t offset = value.offset + amount;
    bool fits = value.kind == LOCATION_VALUE && offset == (int32_t)offset;
    return fits ? location_value(value.base, (int32_t)offset) : LOCATION_NONE;
}

static inline struct location path_load(const struct path *path, struct location addr)
{
    if (addr.kind != LOCATION_VALUE || addr.base == REG_NUMBER)
        return LOCATION_NONE;
    for (unsigned i = 0; i < path->store_count; i++)
        if (location_equal(path->stores[i].addr, addr))
            return path->stores[i].value;
    return location_saved(addr.base, addr.offset);
}

static inline bool location_is_callers(struct location value)
{
    return value.kind == LOCATION_VALUE && (CALLEE_SAVED_REGS | 1ull << REG_SP) >> value.base & 1;
}

/* There is little room, so a new address is remembered only if it `matters`. */
static inline void path_store(struct path *path, struct location addr, struct location value,
                              bool matters)
{
    unsigned i = 0;
    while (i < path->store_count && !location_equal(path->stores[i].addr, addr))
        i++;
    if (addr.kind != LOCATION_VALUE || (i == path->store_count && (!matters || i == MAX_STORES)))
        return;
    path->store_count += i == path->store_count;
    path->stores[i].addr = addr;
    path->stores[i].value = value;
}

static inline void path_pass_call(struct path *path)
{
    path->sp_at_call = path->reg[REG_SP];
    for (int reg = 0; reg < REG_COUNT; reg++)
        if (reg != REG_SP && !(CALLEE_SAVED_REGS >> reg & 1))
            path->reg[reg] = LOCATION_NONE;
}
