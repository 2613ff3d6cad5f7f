/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/code_map.h"

#include "hpcstruct/names.h"
#include "hpcstruct/stubs.h"
#include "lib/elf/eh_frame.h"

/* An entry of the unwind table, with the one that stands before it there. */
struct unwind_entry {
    struct span span;
    uint64_t lsda_addr;
    struct span previous;
};

struct unwind_entries {
    VEC(struct unwind_entry) list;
};

static void add_section(struct code_map *map, uint64_t addr, uint64_t size)
{
    size_t held = elf_file_bytes_at(map->file, addr).left;
    struct span span = {addr, addr + (size < held ? size : held)};
    if (span.start < span.end)
        vec_push(&map->sections, span);
}

static void find_sections(struct code_map *map)
{
    const struct elf_file *file = map->file;
    for (size_t i = 0; i < file->sections.count; i++)
        if (file->sections.at[i].header.sh_flags & SHF_EXECINSTR)
            add_section(map, file->sections.at[i].header.sh_addr, file->sections.at[i].bytes.left);
    for (size_t i = 0; !file->sections.count && i < file->segments.count; i++)
        if (file->segments.at[i].p_flags & PF_X)
            add_section(map, file->segments.at[i].p_vaddr, file->segments.at[i].p_filesz);
    vec_sort(&map->sections, compare_leading_addrs);
    size_t kept = 0;
    for (size_t i = 0; i < map->sections.count; i++)
        if (!kept || map->sections.at[kept - 1].end <= map->sections.at[i].start)
            map->sections.at[kept++] = map->sections.at[i];
    map->sections.count = kept;
}

struct part code_map_new_part(const struct code_map *map, struct span span)
{
    uint64_t section_addr = map->sections.at[vec_find_span(&map->sections, span.start)].start;
    const uint8_t *code = elf_file_bytes_at(map->file, section_addr).at;
    return (struct part){
        .span = span, .code = code + (span.start - section_addr), .hot = NONE, .cold = NONE};
}

/* Empty if it does not start in code. */
static struct span clip(const struct code_map *map, uint64_t addr, uint64_t size)
{
    uint32_t section = vec_find_span(&map->sections, addr);
    uint64_t room = section == NONE ? 0 : map->sections.at[section].end - addr;
    return (struct span){addr, addr + (size < room ? size : room)};
}

static void read_unwind_table(struct unwind_entries *out, const struct code_map *map,
                              const struct elf_section *section, bool is_debug_frame)
{
    if (!section || (section->header.sh_flags & SHF_COMPRESSED))
        return;
    struct eh_frame table = {section->bytes.at, section->bytes.left, section->header.sh_addr,
                             is_debug_frame};
    struct span previous = {0};
    struct fde fde;
    for (size_t offset = 0; eh_frame_next(&table, &offset, &fde);) {
        struct span span = clip(map, fde.start_addr, fde.size);
        if (span.start < span.end)
            vec_push(&out->list, (struct unwind_entry){span, fde.lsda_addr, previous});
        previous = span;
    }
}

static void add_symbols(struct code_map *map)
{
    for (size_t i = 0; i < map->symbols.list.count; i++) {
        const struct symbol *symbol = &map->symbols.list.at[i];
        struct span span = clip(map, symbol->addr, symbol->size);
        if (span.start < span.end) {
            struct part part = code_map_new_part(map, span);
            part.symbol = symbol->name;
            vec_push(&map->parts.list, part);
        }
    }
}

/* A part inside another is one more entry to it. Where two overlap, the later has its way. */
static void make_disjoint(struct parts *parts)
{
    vec_sort(&parts->list, compare_leading_addrs);
    size_t kept = 0;
    for (size_t i = 0; i < parts->list.count; i++) {
        struct span span = parts->list.at[i].span;
        struct span *last = kept ? &parts->list.at[kept - 1].span : NULL;
        if (last && (span.end <= last->end || span.start == last->start))
            continue;
        if (last && last->end > span.start)
            last->end = span.start;
        parts->list.at[kept++] = parts->list.at[i];
    }
    parts->list.count = kept;
}

static bool holds_other_function(const struct code_map *map, struct span span)
{
    const struct symbols *symbols = &map->symbols;
    for (size_t i = vec_count_up_to(&symbols->list, span.start);
         i < symbols->list.count && symbols->list.at[i].addr < span.end; i++)
        if (symbols->list.at[i].function || !symbols->list.at[i].local)
            return true;
    return false;
}

/* Entries supply the bounds only where no sized symbol does. */
static void add_unwind_entries(struct code_map *map, const struct unwind_entries *entries)
{
    struct parts merged = {0};
    size_t next = 0;
    for (size_t i = 0; i < entries->list.count; i++) {
        const struct unwind_entry *entry = &entries->list.at[i];
        for (;
             next < map->parts.list.count && map->parts.list.at[next].span.start < entry->span.end;
             next++)
            vec_push(&merged.list, map->parts.list.at[next]);
        struct part *last = merged.list.count ? &merged.list.at[merged.list.count - 1] : NULL;
        if (last && last->span.start == entry->span.start)
            last->lsda_addr = entry->lsda_addr;
        if ((last && last->span.end > entry->span.start) || holds_other_function(map, entry->span))
            continue;
        struct part part = code_map_new_part(map, entry->span);
        uint32_t symbol = vec_find_addr(&map->symbols.list, entry->span.start);
        part.symbol = symbol == NONE ? NULL : map->symbols.list.at[symbol].name;
        part.lsda_addr = entry->lsda_addr;
        vec_push(&merged.list, part);
    }
    for (; next < map->parts.list.count; next++)
        vec_push(&merged.list, map->parts.list.at[next]);
    vec_free(&map->parts.list);
    map->parts = merged;
}

static void link_halves(struct code_map *map, uint64_t hot_addr, uint64_t cold_addr, bool guess)
{
    struct part *parts = map->parts.list.at;
    uint32_t hot = vec_find_addr(&map->parts.list, hot_addr);
    uint32_t cold = vec_find_addr(&map->parts.list, cold_addr);
    if (hot == NONE || cold == NONE || hot == cold || parts[hot].cold != NONE ||
        parts[cold].hot != NONE || parts[hot].stub)
        return;
    if (guess && parts[cold].symbol && !symbol_hot_length(parts[cold].symbol))
        return;
    parts[hot].cold = cold;
    parts[cold].hot = hot;
    parts[cold].hot_is_guess = guess;
}

/* GCC writes a cold part's unwind entry right after its function's, and linkers keep that order.
 * So an unnamed entry that does not also follow in memory may be a cold part. */
static void link_cold_parts(struct code_map *map, const struct unwind_entries *entries)
{
    for (size_t i = 0; i < map->symbols.list.count; i++)
        if (map->symbols.list.at[i].hot_addr)
            link_halves(map, map->symbols.list.at[i].hot_addr, map->symbols.list.at[i].addr, false);
    for (size_t i = 0; i < entries->list.count; i++) {
        const struct unwind_entry *entry = &entries->list.at[i];
        if (!i || entries->list.at[i - 1].span.start != entry->previous.start)
            link_halves(map, entry->previous.start, entry->span.start, true);
    }
}

static void find_parts(struct code_map *map, const struct elf_file *debug)
{
    stubs_find(&map->parts, map);
    add_symbols(map);
    make_disjoint(&map->parts);

    struct unwind_entries entries = {0};
    read_unwind_table(&entries, map, elf_file_section(map->file, ".eh_frame"), false);
    read_unwind_table(&entries, map,
                      elf_file_section(debug->elf ? debug : map->file, ".debug_frame"), true);
    vec_sort(&entries.list, compare_leading_addrs);
    add_unwind_entries(map, &entries);
    link_cold_parts(map, &entries);
    vec_free(&entries.list);
}

int code_map_build(struct code_map *out, const struct elf_file *binary,
                   const struct elf_file *debug, struct error *err)
{
    *out = (struct code_map){.file = binary};
    int machine = binary->header.e_machine;
    if (machine != EM_X86_64 && machine != EM_AARCH64)
        return error_set(err, "its code is for neither x86-64 nor AArch64");
    if (binary->header.e_type != ET_EXEC && binary->header.e_type != ET_DYN)
        return error_set(err,
                         "not a program or shared library; an object file must be linked first");
    out->isa = machine == EM_X86_64 ? &isa_x86_64 : &isa_aarch64;
    find_sections(out);
    if (!out->sections.count) {
        code_map_free(out);
        return error_set(err, "it holds no code; it may be damaged, or a debug file");
    }
    symbols_read(&out->symbols, binary, debug);
    find_parts(out, debug);
    return 0;
}

void code_map_free(struct code_map *map)
{
    vec_free(&map->sections);
    vec_free(&map->symbols.list);
    vec_free(&map->parts.list);
}
