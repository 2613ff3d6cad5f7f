/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/stubs.h"

struct slot {
    uint64_t addr;
    const char *symbol;
    uint64_t target;
};

struct slots {
    VEC(struct slot) list;
};

static void add_slot(struct slots *slots, const struct code_map *map, size_t table_index,
                     const Elf64_Rela *relocation)
{
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
        uint32_t resolver = vec_find_addr(&map->symbols.list, relocation->r_addend);
        if (resolver != NONE)
            vec_push(&slots->list,
                     (struct slot){relocation->r_offset, map->symbols.list.at[resolver].name, 0});
    } else if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT ||
               type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT) {
        Elf64_Sym entry;
        const char *name =
            symbols_entry(&entry, map->file, table_index, ELF64_R_SYM(relocation->r_info));
        bool defined = entry.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(entry.st_info) == STT_FUNC;
        if (*name)
            vec_push(&slots->list,
                     (struct slot){relocation->r_offset, name, defined ? entry.st_value : 0});
    }
}

static void read_slots(struct slots *slots, const struct code_map *map)
{
    for (size_t i = 0; i < map->file->sections.count; i++) {
        const struct elf_section *section = &map->file->sections.at[i];
        if (section->header.sh_type != SHT_RELA || !(section->header.sh_flags & SHF_ALLOC))
            continue;
        Elf64_Rela relocation;
        for (struct cursor bytes = section->bytes; bytes.left >= sizeof relocation;) {
            cursor_copy(&bytes, &relocation, sizeof relocation);
            add_slot(slots, map, section->header.sh_link, &relocation);
        }
    }
    vec_sort(&slots->list, compare_leading_addrs);
}

/* The slot that the code up to an indirect jump loads from: in one step on x86-64, and by page and
 * offset on AArch64. */
static uint64_t slot_addr(const struct code_map *map, const struct part *table, uint64_t addr,
                          uint64_t jump_addr)
{
    uint64_t page = 0;
    for (;; addr += part_decode(map, table, addr).size) {
        struct isa_effect effect = part_effect(map, table, addr);
        if (effect.op == ISA_OP_LOAD)
            return effect.constant + (effect.base == ISA_NO_REG ? 0 : page);
        if (effect.op == ISA_OP_SET)
            page = effect.constant;
        if (addr == jump_addr)
            return 0;
    }
}

/* Linkers differ in entry sizes, so a stub is taken to run from the end of a jump to the next
 * stub. What jumps through no slot, such as the lazy binder's entry, is named after the section. */
static void split_table(struct parts *out, const struct code_map *map, const struct slots *slots,
                        const struct part *table)
{
    struct part stub = *table;
    uint64_t start = table->span.start;
    for (uint64_t addr = start; addr < table->span.end;) {
        struct isa_insn insn = part_decode(map, table, addr);
        uint32_t slot = NONE;
        if (insn.flow == ISA_INDIRECT_JUMP)
            slot = vec_find_addr(&slots->list, slot_addr(map, table, start, addr));
        if (slot != NONE) {
            stub.span.end = start;
            if (stub.span.start < start)
                vec_push(&out->list, stub);
            stub = code_map_new_part(map, (struct span){start, table->span.end});
            stub.stub = true;
            stub.symbol = slots->list.at[slot].symbol;
            stub.stub_target = slots->list.at[slot].target;
        }
        addr += insn.size;
        if (!isa_falls_through(&insn) || (insn.flow == ISA_PADDING && insn.addr == start))
            start = addr;
    }
    vec_push(&out->list, stub);
}

void stubs_find(struct parts *out, const struct code_map *map)
{
    static const char *const names[] = {".plt", ".plt.got", ".plt.sec", ".iplt"};
    struct slots slots = {0};
    read_slots(&slots, map);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct elf_section *section = elf_file_section(map->file, names[i]);
        uint32_t index = section ? vec_find_addr(&map->sections, section->header.sh_addr) : NONE;
        if (index == NONE)
            continue;
        struct part table = code_map_new_part(map, map->sections.at[index]);
        table.symbol = names[i];
        split_table(out, map, &slots, &table);
    }
    vec_free(&slots.list);
}
