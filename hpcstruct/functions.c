/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/functions.h"

#include "hpcstruct/gaps.h"

/* Whether `from` jumps into `to` as no tail call would, or at all if `tail_calls` count. */
static bool jumps_into(const struct code_map *map, const struct part *from, const struct part *to,
                       bool tail_calls)
{
    for (uint64_t addr = from->span.start; addr < from->span.end;) {
        struct isa_insn insn = part_decode(map, from, addr);
        if (isa_jumps_to_target(&insn) && span_holds(to->span, insn.target) &&
            (tail_calls || insn.flow == ISA_BRANCH || insn.target != to->span.start))
            return true;
        addr += insn.size;
    }
    return false;
}

/* Linkers put cold code below the rest, so there any jump is proof enough. */
static bool jumps_prove_cold(const struct code_map *map, const struct part *part)
{
    const struct part *hot = &map->parts.list.at[part->hot];
    bool below = part->span.start < hot->span.start;
    return jumps_into(map, hot, part, below) || (below && jumps_into(map, part, hot, false));
}

static bool is_cold(const struct code_map *map, const struct part *part)
{
    if (part->hot == NONE || (part->hot_is_guess && !jumps_prove_cold(map, part)))
        return false;
    const struct part *hot = &map->parts.list.at[part->hot];
    return hot->hot == NONE || (hot->hot_is_guess && !jumps_prove_cold(map, hot));
}

static struct function function_of(const struct code_map *map, const struct part *part)
{
    const struct part *parts = map->parts.list.at;
    if (is_cold(map, part))
        return (struct function){parts[part->hot].span.start, &parts[part->hot], part};
    bool split = part->cold != NONE && is_cold(map, &parts[part->cold]);
    return (struct function){part->span.start, part, split ? &parts[part->cold] : NULL};
}

void functions_choose(struct functions *out, const struct code_map *map, const uint64_t *addrs,
                      size_t addr_count, int jobs)
{
    *out = (struct functions){0};
    for (size_t i = 0; i < map->parts.list.count; i++) {
        const struct part *part = &map->parts.list.at[i];
        if (span_is_wanted(part->span, addrs, addr_count))
            vec_push(&out->list, (struct function){.hot = part});
    }
#pragma omp parallel for num_threads(jobs) schedule(dynamic, 64) if (out->list.count > 64)
    for (size_t i = 0; i < out->list.count; i++)
        out->list.at[i] = function_of(map, out->list.at[i].hot);

    gaps_find_functions(&out->gap_parts, map, addrs, addr_count);
    for (size_t i = 0; i < out->gap_parts.list.count; i++) {
        const struct part *part = &out->gap_parts.list.at[i];
        vec_push(&out->list, (struct function){part->span.start, part, NULL});
    }

    vec_sort(&out->list, compare_leading_addrs);
    size_t kept = 0;
    for (size_t i = 0; i < out->list.count; i++)
        if (!kept || out->list.at[kept - 1].hot != out->list.at[i].hot)
            out->list.at[kept++] = out->list.at[i];
    out->list.count = kept;
}

void functions_free(struct functions *functions)
{
    vec_free(&functions->list);
    vec_free(&functions->gap_parts.list);
}
