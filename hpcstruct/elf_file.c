/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/elf_file.h"

#include <elfutils/libdwelf.h>
#include <pthread.h>
#include <stdio.h>

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

/* As much of the range as the file holds. */
static struct cursor file_range(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    struct cursor bytes = cursor_over(file->mapping.data, file->mapping.size);
    cursor_take(&bytes, offset);
    if (bytes.left > size)
        bytes.left = size;
    return bytes;
}

static void read_sections(struct elf_file *file)
{
    size_t count = 0, names_index = 0;
    if (elf_getshdrnum(file->elf, &count) < 0 || elf_getshdrstrndx(file->elf, &names_index) < 0)
        count = 0;
    for (size_t i = 0; i < count; i++) {
        struct elf_section section = {.bytes = cursor_failed()};
        if (!gelf_getshdr(elf_getscn(file->elf, i), &section.header))
            break;
        if (section.header.sh_type != SHT_NOBITS)
            section.bytes = file_range(file, section.header.sh_offset, section.header.sh_size);
        vec_push(&file->sections, section);
    }
    for (size_t i = 0; i < file->sections.count; i++) {
        struct cursor names = cursor_failed();
        if (names_index < file->sections.count)
            names = file->sections.at[names_index].bytes;
        cursor_take(&names, file->sections.at[i].header.sh_name);
        file->sections.at[i].name = cursor_text(&names);
    }
    file->cut_short = file->header.e_shoff && !file->sections.count;
}

static void read_segments(struct elf_file *file)
{
    GElf_Phdr segment;
    for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            vec_push(&file->segments, segment);
}

static int read_headers(struct elf_file *file, struct error *err)
{
    file->elf = elf_memory((char *)file->mapping.data, file->mapping.size);
    if (!file->elf || !gelf_getehdr(file->elf, &file->header))
        return error_set(err, "not an ELF program or library");
    if (file->header.e_ident[EI_CLASS] != ELFCLASS64 ||
        file->header.e_ident[EI_DATA] != ELFDATA2LSB)
        return error_set(err, "not a 64-bit little-endian binary");
    read_sections(file);
    read_segments(file);
    const void *id = NULL;
    ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
    file->build_id = elf_build_id_text(id, id_size > 0 ? id_size : 0);
    return 0;
}

int elf_file_open(struct elf_file *out, const char *path, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    *out = (struct elf_file){0};
    if (mapping_open(&out->mapping, path, err) < 0)
        return -1;
    if (read_headers(out, err) < 0) {
        elf_file_close(out);
        return error_prefix(err, "%s", path);
    }
    out->path = alloc_text(path);
    return 0;
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    mapping_close(&file->mapping);
    vec_free(&file->sections);
    vec_free(&file->segments);
    free(file->path);
    free(file->build_id);
    *file = (struct elf_file){0};
}

static const struct elf_section *find_section(const struct elf_file *file, const char *prefix,
                                              const char *suffix)
{
    size_t length = strlen(prefix);
    for (size_t i = 0; i < file->sections.count; i++) {
        const struct elf_section *section = &file->sections.at[i];
        if (section->bytes.left && strncmp(section->name, prefix, length) == 0 &&
            strcmp(section->name + length, suffix) == 0)
            return section;
    }
    return NULL;
}

const struct elf_section *elf_file_section(const struct elf_file *file, const char *name)
{
    return find_section(file, "", name);
}

const struct elf_section *elf_file_debug_section(const struct elf_file *file, const char *suffix)
{
    const struct elf_section *section = find_section(file, ".debug_", suffix);
    return section ? section : find_section(file, ".zdebug_", suffix);
}

struct cursor elf_file_bytes_at(const struct elf_file *file, uint64_t addr)
{
    for (size_t i = 0; i < file->segments.count; i++) {
        const GElf_Phdr *segment = &file->segments.at[i];
        if (addr >= segment->p_vaddr && addr - segment->p_vaddr < segment->p_filesz) {
            struct cursor bytes = file_range(file, segment->p_offset, segment->p_filesz);
            cursor_take(&bytes, addr - segment->p_vaddr);
            return bytes;
        }
    }
    return cursor_failed();
}

char *elf_build_id_text(const void *bytes, size_t size)
{
    char *text = alloc_zeroed(2 * size + 1, 1);
    for (size_t i = 0; i < size; i++)
        snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)bytes)[i]);
    return text;
}
