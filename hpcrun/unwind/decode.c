/* SPDX-License-Identifier: BSD-3-Clause */
/* Any one path through a function shows its frame, so this searches for one that gets through. */
#include "hpcrun/unwind/decode.h"

#include "hpcrun/unwind/path.h"
#include "hpcrun/unwind/peek.h"

enum {
    MAX_INSTRUCTIONS = 20000,
    MAX_PENDING = 768 / REG_COUNT, /* the stack's room */
    VISITED_SLOTS = 2048,
    CODE_WINDOW = 256,
};

struct search {
    unsigned budget, pending_count, visited_count;
    struct path pending[MAX_PENDING];
    uint32_t visited[VISITED_SLOTS];
    uint64_t code_addr;
    unsigned char code[PATH_CODE_AROUND + CODE_WINDOW + PATH_CODE_AROUND];
};

static bool visit_first_time(struct search *search, uint64_t addr)
{
    uint32_t key = (uint32_t)addr | 1u << 31, at = key * 0x9e3779b1u % (VISITED_SLOTS - 1);
    while (search->visited[at] && search->visited[at] != key)
        at = (at + 1) % VISITED_SLOTS;
    if (search->visited[at] || ++search->visited_count >= VISITED_SLOTS)
        return false;
    search->visited[at] = key;
    return true;
}

static enum flow branch(struct search *search, struct path *path, uint64_t target, bool conditional)
{
    if (!visit_first_time(search, path->pc))
        return FLOW_DEAD_END;
    /* Forward first, which leaves loops and reaches the end of unrolled code soonest. */
    uint64_t next = path->pc;
    bool taken = !conditional || target > next;
    if (conditional && search->pending_count < MAX_PENDING) {
        search->pending[search->pending_count] = *path;
        search->pending[search->pending_count++].pc = taken ? next : target;
    }
    path->pc = taken ? target : next;
    return FLOW_NEXT;
}

/* FLOW_NEXT, FLOW_RETURN or FLOW_DEAD_END. */
static enum flow step(struct search *search, struct path *path)
{
    if (!search->budget || path->pc < CODE_WINDOW)
        return FLOW_DEAD_END;
    search->budget--;
    if (path->pc - search->code_addr >= CODE_WINDOW) {
        search->code_addr = path->pc;
        peek_or_zero(search->code, path->pc - PATH_CODE_AROUND, sizeof search->code);
    }
    const unsigned char *code = search->code + PATH_CODE_AROUND + (path->pc - search->code_addr);
    uint64_t target = 0;
    enum flow flow = arch_execute(path, code, &target);
    if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
        return branch(search, path, target, flow == FLOW_BRANCH);
    return flow;
}

static void search_start(struct search *search, struct path *path, uint64_t pc)
{
    search->budget = MAX_INSTRUCTIONS;
    search->pending_count = search->visited_count = 0;
    search->code_addr = 0;
    __builtin_memset(search->visited, 0, sizeof search->visited);
    *path = (struct path){.pc = pc};
    for (unsigned reg = 0; reg < REG_COUNT; reg++)
        path->reg[reg] = location_value(reg, 0);
}

static bool take_pending(struct search *search, struct path *path)
{
    if (!search->pending_count)
        return false;
    *path = search->pending[--search->pending_count];
    return true;
}

/* A path that returns with the stack pointer of one of its own calls has run on, past a call that
 * never returns, into the next function. A function that calls has a frame otherwise. */
static bool is_real_return(const struct path *path)
{
    return path->reg[REG_SP].kind == LOCATION_VALUE &&
           !location_equal(path->reg[REG_SP], path->sp_at_call);
}

static struct location unless_number(struct location location)
{
    return location.base == REG_NUMBER ? LOCATION_NONE : location;
}

/* On failure `out` is unchanged. */
static bool rule_by_returning(struct rule *out, struct path *path)
{
    struct location return_addr = unless_number(arch_return(path));
    if (!return_addr.kind)
        return false;
    out->return_addr = return_addr;
    out->indirect = path->indirect;
    for (unsigned reg = 0; reg < REG_COUNT; reg++)
        out->reg[reg] = unless_number(path->reg[reg]);
    return true;
}

bool decode_epilogue(struct rule *out, uint64_t pc, bool after_call)
{
    struct search search;
    struct path path;
    search_start(&search, &path, pc);
    if (after_call)
        path_pass_call(&path);
    for (;;) {
        enum flow flow = step(&search, &path);
        if (flow == FLOW_RETURN && is_real_return(&path))
            break;
        if (flow != FLOW_NEXT && !take_pending(&search, &path))
            return false;
    }
    return rule_by_returning(out, &path);
}

/* Turns "where the registers came from" around, given one that points into the frame. */
static bool invert(struct rule *out, const struct path *path, unsigned base)
{
    int32_t entry_sp = -path->reg[base].offset;
    struct path entry = {0};
    for (unsigned reg = 0; reg < REG_COUNT; reg++) {
        struct location original = location_value(reg, 0);
        if (location_equal(path->reg[reg], original))
            entry.reg[reg] = original;
        for (unsigned i = 0; i < path->store_count; i++)
            if (location_equal(path->stores[i].value, original) &&
                path->stores[i].addr.base == REG_SP)
                entry.reg[reg] = location_saved(base, entry_sp + path->stores[i].addr.offset);
    }
    entry.reg[REG_SP] = location_value(base, entry_sp);
    return rule_by_returning(out, &entry);
}

static bool points_into_frame(const struct path *path, unsigned reg)
{
    return path->reg[reg].kind == LOCATION_VALUE && path->reg[reg].base == REG_SP;
}

static bool find_path(struct path *path, uint64_t function_start, uint64_t pc)
{
    struct search search;
    search_start(&search, path, function_start);
    while (path->pc != pc)
        if (step(&search, path) != FLOW_NEXT && !take_pending(&search, path))
            return false;
    return true;
}

bool decode_frame_pointer(int32_t *offset, uint64_t function_start, uint64_t pc)
{
    struct path path;
    if (!find_path(&path, function_start, pc) || !points_into_frame(&path, REG_FP) ||
        !points_into_frame(&path, REG_SP))
        return false;
    *offset = path.reg[REG_FP].offset - path.reg[REG_SP].offset;
    return true;
}

bool decode_prologue(struct rule *out, uint64_t function_start, uint64_t pc)
{
    struct path path;
    if (!find_path(&path, function_start, pc))
        return false;
    /* FP and SP are the two that every walk keeps. */
    for (unsigned i = 0; i < REG_COUNT; i++) {
        unsigned base = (REG_FP + i) % REG_COUNT;
        if (points_into_frame(&path, base))
            return invert(out, &path, base);
    }
    return false;
}

void decode_frame_record(struct rule *out)
{
    *out = (struct rule){.return_addr = location_saved(REG_FP, WORD)};
    out->reg[REG_FP] = location_saved(REG_FP, 0);
    out->reg[REG_SP] = location_value(REG_FP, 2 * WORD);
}

void decode_start(void)
{
    struct rule rule;
    decode_epilogue(&rule, (uint64_t)decode_frame_record, false);
}
