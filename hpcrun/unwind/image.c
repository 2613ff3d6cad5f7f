/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/unwind/image.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "hpcrun/runtime/sys.h"
#include "hpcrun/unwind/peek.h"
#include "lib/base/cursor.h"
#include "lib/base/hash.h"

#define MAX_SEGMENTS 64

static void find_build_id(struct module *out, const Elf64_Phdr *segment)
{
    unsigned char notes[512];
    size_t size = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
    if (out->has_build_id || !peek(notes, out->bias + segment->p_vaddr, size))
        return;
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (struct cursor in = cursor_over(notes, size); in.left;) {
        Elf64_Nhdr note;
        cursor_copy(&in, &note, sizeof note);
        const void *name = cursor_take(&in, note.n_namesz);
        cursor_take(&in, -(size - in.left) % alignment);
        size_t offset = size - in.left;
        const void *id = cursor_take(&in, note.n_descsz);
        if (!in.failed && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
            memcmp(name, "GNU", 4) == 0 && note.n_descsz && note.n_descsz <= sizeof out->build_id) {
            uint64_t addr = out->bias + segment->p_vaddr + offset;
            out->has_build_id = true;
            out->fingerprint = (struct span){addr, addr + note.n_descsz};
            out->fingerprint_offset = segment->p_offset + offset;
            out->fingerprint_hash = hash_bytes(0, id, note.n_descsz);
            memcpy(out->build_id, id, note.n_descsz);
            return;
        }
        cursor_take(&in, -(size - in.left) % alignment);
    }
}

static void fingerprint_start(struct module *out, const Elf64_Phdr *first)
{
    unsigned char bytes[IMAGE_MAX_FINGERPRINT];
    size_t size = first->p_filesz < sizeof bytes ? first->p_filesz : sizeof bytes;
    uint64_t addr = out->bias + first->p_vaddr;
    peek_or_zero(bytes, addr, size);
    out->fingerprint = (struct span){addr, addr + size};
    out->fingerprint_offset = first->p_offset;
    out->fingerprint_hash = hash_bytes(0, bytes, size);
}

bool image_describe(struct module *out, const Elf64_Phdr *segments, size_t count, uint64_t bias)
{
    const Elf64_Phdr *first = NULL;
    size_t readable = 0;
    out->bias = bias;
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        struct span span = {bias + segment->p_vaddr, bias + segment->p_vaddr + segment->p_memsz};
        if (segment->p_type == PT_GNU_EH_FRAME)
            out->eh_frame_hdr = span;
        if (segment->p_type == PT_NOTE)
            find_build_id(out, segment);
        if (segment->p_type != PT_LOAD)
            continue;
        first = first ? first : segment;
        if (segment->p_flags & PF_X)
            out->code = (struct span){out->code.end ? out->code.start : span.start, span.end};
        /* libunwind reads aligned words, which may reach past either end, but not off a page. */
        if (segment->p_flags & PF_R && readable < sizeof out->readable / sizeof *out->readable)
            out->readable[readable++] = (struct span){span.start & ~7ull, (span.end + 7) & ~7ull};
    }
    if (first && !out->has_build_id)
        fingerprint_start(out, first);
    return out->code.end != 0;
}

bool image_describe_mapped(struct module *out, const struct map_entry *entry, uint64_t addr)
{
    Elf64_Ehdr header;
    Elf64_Phdr segments[MAX_SEGMENTS];
    if (!peek(&header, entry->header_addr, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > MAX_SEGMENTS ||
        !peek(segments, entry->header_addr + header.e_phoff, header.e_phnum * sizeof *segments))
        return false;
    /* lld maps a small file's first page several times, so the header's place is not the bias. */
    uint64_t offset = entry->file_offset + (addr - entry->start);
    for (const Elf64_Phdr *at = segments; at < segments + header.e_phnum; at++)
        if (at->p_type == PT_LOAD && at->p_flags & PF_X && offset - at->p_offset < at->p_filesz)
            return image_describe(out, segments, header.e_phnum,
                                  addr - (at->p_vaddr + offset - at->p_offset));
    return false;
}

static struct cursor part_of(struct cursor file, uint64_t offset, uint64_t size)
{
    cursor_take(&file, offset);
    const void *bytes = cursor_take(&file, size);
    return cursor_over(bytes, bytes ? size : 0);
}

static Elf64_Shdr section_header(struct cursor file, const Elf64_Ehdr *header, size_t index)
{
    Elf64_Shdr section;
    struct cursor in = part_of(file, header->e_shoff + index * sizeof section, sizeof section);
    cursor_copy(&in, &section, sizeof section);
    return section;
}

static bool visit_tables(struct cursor file, symbol_visitor *visit, void *state)
{
    Elf64_Ehdr header;
    struct cursor start = file;
    cursor_copy(&start, &header, sizeof header);
    bool has_full_table = false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr table = section_header(file, &header, i);
        if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM)
            continue;
        has_full_table |= table.sh_type == SHT_SYMTAB;
        Elf64_Shdr names = section_header(file, &header, table.sh_link);
        for (struct cursor in = part_of(file, table.sh_offset, table.sh_size); in.left;) {
            Elf64_Sym symbol;
            cursor_copy(&in, &symbol, sizeof symbol);
            struct cursor name = part_of(file, names.sh_offset, names.sh_size);
            cursor_take(&name, symbol.st_name);
            if (visit(&symbol, name, state))
                return has_full_table;
        }
    }
    return has_full_table;
}

bool image_visit_symbols(const struct module *module, symbol_visitor *visit, void *state)
{
    int fd = module_open_file(module);
    if (fd < 0)
        return false;
    struct stat status = {0};
    sys(SYS_fstat, fd, &status);
    long file = sys(SYS_mmap, NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    sys(SYS_close, fd);
    if (file < 0)
        return false;
    bool has_full_table =
        visit_tables(cursor_over((const void *)file, (size_t)status.st_size), visit, state);
    sys(SYS_munmap, file, status.st_size);
    return has_full_table;
}

struct function_search {
    uint64_t file_addr, start;
};

static bool find_function(const Elf64_Sym *symbol, struct cursor name, void *state)
{
    struct function_search *search = state;
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
        search->file_addr - symbol->st_value >= symbol->st_size)
        return false;
    /* A function's cold part has a symbol, but is entered with the frame already made. */
    search->start = strstr(cursor_text(&name), ".cold") ? 0 : symbol->st_value;
    return true;
}

uint64_t image_function_start(const struct module *module, uint64_t addr)
{
    struct function_search search = {.file_addr = addr - module->bias};
    image_visit_symbols(module, find_function, &search);
    return search.start ? search.start + module->bias : 0;
}
