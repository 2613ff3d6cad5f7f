/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/origins.h"

#include <dwarf.h>

#include "hpcstruct/names.h"

struct walk {
    struct origins *origins;
    const struct flow *flow;
    struct unit *unit;
};

/* Returns the call's frame. Inner calls come later, and claim their instructions in turn. */
static uint32_t enter_call(struct walk *walk, Dwarf_Die *call, uint32_t parent)
{
    struct origins *origins = walk->origins;
    struct frame frame = {.parent = parent,
                          .call_line = die_number(call, DW_AT_call_line),
                          .definition = unit_define_inlined(walk->unit, call)};
    /* With -g, clang wraps an OpenMP body in a second function of the same name. */
    if (symbol_is_anonymous_outlined(strtab_get(walk->unit->strings, frame.definition.name)))
        return parent;
    if (dwarf_hasattr(call, DW_AT_call_file))
        frame.call_file = unit_path(walk->unit, die_number(call, DW_AT_call_file));
    uint32_t id = intern(&origins->frames, frame);

    const struct flow *flow = walk->flow;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(call, at, &base, &start, &end)) > 0;)
        for (size_t i = vec_count_up_to(&flow->insns, start - 1);
             i < flow->insns.count && flow->insns.at[i].addr < end; i++)
            origins->of_insn.at[i].frame = id;
    return id;
}

static void find_calls(struct walk *walk, Dwarf_Die *die, uint32_t frame, int depth)
{
    Dwarf_Die child;
    FOR_EACH_CHILD(child, die)
    {
        int tag = depth < DIE_MAX_DEPTH ? dwarf_tag(&child) : DW_TAG_invalid;
        if (tag == DW_TAG_inlined_subroutine)
            find_calls(walk, &child, enter_call(walk, &child, frame), depth + 1);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                 tag == DW_TAG_catch_block)
            find_calls(walk, &child, frame, depth + 1);
    }
}

static void find_lines(struct origins *origins, const struct flow *flow, struct unit *unit)
{
    const struct line_table *table = unit_lines(unit);
    size_t next = 0;
    for (size_t i = 0; i < flow->insns.count; i++) {
        const struct isa_insn *insn = &flow->insns.at[i];
        if (!i || insn[-1].addr + insn[-1].size != insn->addr)
            next = vec_count_up_to(&table->rows, insn->addr);
        while (next < table->rows.count && table->rows.at[next].addr <= insn->addr)
            next++;
        const struct line_row *row = next ? &table->rows.at[next - 1] : NULL;
        if (row && row->file != NONE && row->line) {
            origins->of_insn.at[i].file = unit_path(unit, row->file);
            origins->of_insn.at[i].line = row->line;
        }
    }
}

static uint32_t symbol_name(const struct part *part, struct strtab *strings)
{
    char *name = name_from_symbol(part->symbol);
    bool is_table = part->symbol[0] == '.';
    char *full_name = alloc_format("%s%s", name, part->stub && !is_table ? "@plt" : "");
    uint32_t offset = strtab_add(strings, full_name);
    free(full_name);
    free(name);
    return offset;
}

static uint32_t link_name(const struct part *part, struct strtab *strings)
{
    char *name = alloc_format("%.*s%s", (int)symbol_length(part->symbol), part->symbol,
                              part->stub ? "@plt" : "");
    uint32_t offset = strtab_add(strings, name);
    free(name);
    return offset;
}

void origins_find(struct origins *origins, const struct flow *flow, struct unit *unit,
                  struct strtab *strings)
{
    const struct part *part = flow->function->hot;
    index_free(&origins->frames.index);
    origins->frames.count = 0;
    vec_push(&origins->frames, (struct frame){0});
    vec_reserve(&origins->of_insn, flow->insns.count);
    memset(origins->of_insn.at, 0, flow->insns.count * sizeof *origins->of_insn.at);

    struct definition definition = {0};
    Dwarf_Die die;
    if (unit)
        find_lines(origins, flow, unit);
    if (unit && unit_find_function(unit, part->span.start, &die)) {
        definition = unit_define_function(unit, &die, part->symbol);
        find_calls(&(struct walk){origins, flow, unit}, &die, 0, 0);
    }
    if (part->symbol) {
        definition.link_name = link_name(part, strings);
        definition.name = definition.name ? definition.name : symbol_name(part, strings);
    }
    if (!definition.file || !definition.line) {
        definition.file = origins->of_insn.at[flow->entry].file;
        definition.line = origins->of_insn.at[flow->entry].line;
    }
    origins->frames.at[0].definition = definition;
}

void origins_free(struct origins *origins)
{
    intern_free(&origins->frames);
    vec_free(&origins->of_insn);
}

uint32_t origins_common_frame(const struct origins *origins, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a > b)
            a = origins->frames.at[a].parent;
        else
            b = origins->frames.at[b].parent;
    }
    return a;
}

struct origin origins_seen_from(const struct origins *origins, uint32_t insn, uint32_t frame)
{
    struct origin origin = origins->of_insn.at[insn];
    while (origin.frame > frame) {
        const struct frame *call = &origins->frames.at[origin.frame];
        origin = (struct origin){call->parent, call->call_file, call->call_line};
    }
    return origin.frame == frame ? origin : (struct origin){0};
}
