/* SPDX-License-Identifier: BSD-3-Clause */
/* A function runs on until control cannot fall further and no branch crosses the point. It takes a
 * symbol's name only if it starts there. */
#include "hpcstruct/gaps.h"

enum {
    FUNCTION_ALIGNMENT = 16
};

struct gap_insn {
    struct isa_insn insn;
    int32_t crossings; /* the change here in the number of branches that pass over */
    bool entry;        /* it is called, or has a function's symbol */
};

struct gap {
    const struct code_map *map;
    VEC(struct gap_insn) insns;
};

static const struct symbol *symbol_at(const struct code_map *map, uint64_t addr)
{
    uint32_t index = vec_find_addr(&map->symbols.list, addr);
    return index == NONE ? NULL : &map->symbols.list.at[index];
}

/* Decoding starts afresh at each symbol, as data may lie before it. */
static void decode_gap(struct gap *gap, struct span span)
{
    const struct symbols *symbols = &gap->map->symbols;
    size_t next = vec_count_up_to(&symbols->list, span.start);
    gap->insns.count = 0;
    for (uint64_t addr = span.start; addr < span.end; next++) {
        bool last = next == symbols->list.count || symbols->list.at[next].addr > span.end;
        struct span piece = {addr, last ? span.end : symbols->list.at[next].addr};
        struct part part = code_map_new_part(gap->map, piece);
        const struct symbol *symbol = symbol_at(gap->map, addr);
        for (bool entry = symbol && (symbol->function || !symbol->local); addr < piece.end;) {
            struct isa_insn insn = part_decode(gap->map, &part, addr);
            if (!entry && !part.code[addr - piece.start] && insn.size == 2 &&
                !part.code[addr - piece.start + 1])
                insn.flow = ISA_PADDING; /* zeros between sections */
            vec_push(&gap->insns, (struct gap_insn){.insn = insn, .entry = entry});
            addr += insn.size;
            entry = false;
        }
    }
}

static void mark_calls(struct gap *gap)
{
    for (size_t i = 0; i < gap->insns.count; i++) {
        const struct isa_insn *insn = &gap->insns.at[i].insn;
        uint32_t callee = insn->flow == ISA_CALL ? vec_find_addr(&gap->insns, insn->target) : NONE;
        if (callee != NONE && callee != i + 1)
            gap->insns.at[callee].entry = true;
    }
}

/* A jump to or over an entry leaves its function, and so binds nothing. */
static void mark_branches(struct gap *gap)
{
    struct gap_insn *insns = gap->insns.at;
    uint32_t *entries = alloc_zeroed(gap->insns.count, sizeof *entries); /* up to each */
    for (size_t i = 0; i < gap->insns.count; i++)
        entries[i] = (i ? entries[i - 1] : 0) + insns[i].entry;
    for (size_t i = 0; i < gap->insns.count; i++) {
        const struct isa_insn *insn = &insns[i].insn;
        uint32_t to = isa_jumps_to_target(insn) ? vec_find_addr(&gap->insns, insn->target) : NONE;
        if (to == NONE || entries[to] != entries[i])
            continue;
        size_t low = to < i ? to : i, high = to < i ? i : to;
        if (low < high)
            insns[low + 1].crossings++;
        if (low < high && high + 1 < gap->insns.count)
            insns[high + 1].crossings--;
    }
    free(entries);
}

static bool is_filler(const struct gap_insn *at)
{
    return !at->entry && (at->insn.flow == ISA_PADDING || at->insn.flow == ISA_STOP);
}

/* After an indirect jump come the cases of its table, unless something says otherwise. */
static bool starts_function(const struct gap *gap, const struct gap_insn *at,
                            const struct isa_insn *previous, int32_t crossings)
{
    if (at->entry || !previous)
        return true;
    if (crossings || isa_falls_through(previous))
        return false;
    const struct symbol *symbol = symbol_at(gap->map, at->insn.addr);
    return (symbol && previous->flow != ISA_INDIRECT_JUMP) || previous->flow == ISA_RETURN ||
           at->insn.addr % FUNCTION_ALIGNMENT == 0;
}

static void split_gap(struct parts *out, const struct gap *gap)
{
    const struct isa_insn *previous = NULL;
    int32_t crossings = 0;
    for (size_t i = 0; i < gap->insns.count; i++) {
        const struct gap_insn *at = &gap->insns.at[i];
        struct span span = {at->insn.addr, at->insn.addr + at->insn.size};
        crossings += at->crossings;
        if (is_filler(at)) {
            if (previous && at->insn.flow == ISA_STOP && isa_falls_through(previous))
                previous = &at->insn;
            continue;
        }
        if (starts_function(gap, at, previous, crossings)) {
            const struct symbol *symbol = symbol_at(gap->map, span.start);
            struct part part = code_map_new_part(gap->map, span);
            part.symbol = symbol ? symbol->name : NULL;
            vec_push(&out->list, part);
        }
        out->list.at[out->list.count - 1].span.end = span.end;
        previous = &at->insn;
    }
}

static void search_gap(struct parts *out, struct gap *gap, struct span span, const uint64_t *addrs,
                       size_t addr_count)
{
    if (span.start >= span.end || !span_is_wanted(span, addrs, addr_count))
        return;
    size_t kept = out->list.count;
    decode_gap(gap, span);
    mark_calls(gap);
    mark_branches(gap);
    split_gap(out, gap);
    for (size_t i = kept; i < out->list.count; i++)
        if (span_is_wanted(out->list.at[i].span, addrs, addr_count))
            out->list.at[kept++] = out->list.at[i];
    out->list.count = kept;
}

void gaps_find_functions(struct parts *out, const struct code_map *map, const uint64_t *addrs,
                         size_t addr_count)
{
    struct gap gap = {.map = map};
    size_t next = 0;
    for (size_t i = 0; i < map->sections.count; i++) {
        struct span rest = map->sections.at[i];
        for (; next < map->parts.list.count && map->parts.list.at[next].span.start < rest.end;
             next++) {
            struct span taken = map->parts.list.at[next].span;
            search_gap(out, &gap, (struct span){rest.start, taken.start}, addrs, addr_count);
            rest.start = taken.end;
        }
        search_gap(out, &gap, rest, addrs, addr_count);
    }
    vec_free(&gap.insns);
}
