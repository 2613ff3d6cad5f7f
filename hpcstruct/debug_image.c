/* SPDX-License-Identifier: BSD-3-Clause */
/* The image is a private mapping of the file, with the inflated sections after it and the section
 * headers rewritten to match. */
#include "hpcstruct/debug_image.h"

#include <endian.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum {
    COMPRESS_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
    MAX_EXPANSION = 4096,
    ALIGNMENT = 16,
};

/* The first three are those of struct debug_image. */
static const char *const needed[] = {"line", "line_str", "str",    "info",     "abbrev",
                                     "addr", "types",    "ranges", "rnglists", "str_offsets"};

struct placement {
    const struct elf_section *section; /* NULL if the file has none */
    uint32_t compression;              /* 0 for none */
    struct cursor packed;
    uint64_t offset, size; /* in the image */
};

static bool has_old_name(const struct elf_section *section)
{
    return section->name[1] == 'z';
}

static struct placement place(const struct elf_section *section, size_t *image_size)
{
    if (!section)
        return (struct placement){0};
    struct placement placement = {section, 0, section->bytes, section->header.sh_offset,
                                  section->bytes.left};
    if (section->header.sh_flags & SHF_COMPRESSED) {
        Elf64_Chdr header;
        cursor_copy(&placement.packed, &header, sizeof header);
        placement.compression = header.ch_type ? header.ch_type : UINT32_MAX;
        placement.size = header.ch_size;
    } else if (has_old_name(section)) {
        cursor_take(&placement.packed, strlen("ZLIB"));
        placement.compression = ELFCOMPRESS_ZLIB;
        placement.size = be64toh(cursor_uint(&placement.packed, 8));
    } else {
        return placement;
    }
    if (placement.size / MAX_EXPANSION > placement.packed.left)
        placement.size = 0; /* which then fails to inflate */
    placement.offset = (*image_size + ALIGNMENT) & -ALIGNMENT;
    *image_size = placement.offset + placement.size;
    return placement;
}

static bool inflate_section(char *image, const struct placement *placement)
{
    char *out = image + placement->offset;
    struct cursor in = placement->packed;
    if (placement->compression == COMPRESS_ZSTD)
        return ZSTD_decompress(out, placement->size, in.at, in.left) == placement->size;
    if (placement->compression != ELFCOMPRESS_ZLIB)
        return !placement->compression;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool done = inflater && libdeflate_zlib_decompress(inflater, in.at, in.left, out,
                                                       placement->size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return done;
}

static void write_header(char *image, const struct elf_file *file,
                         const struct elf_section *section, const GElf_Shdr *header)
{
    size_t index = section - file->sections.at;
    memcpy(image + file->header.e_shoff + index * sizeof *header, header, sizeof *header);
}

/* The link to a dwz file is hidden too, or libdw would follow it without checking the build id. */
static void hide_sections(char *image, const struct elf_file *file)
{
    for (size_t i = 0; i < file->sections.count; i++) {
        const struct elf_section *section = &file->sections.at[i];
        if (strstr(section->name, "debug"))
            write_header(image, file, section, &(GElf_Shdr){.sh_type = SHT_NOBITS});
    }
}

static void show_section(char *image, const struct elf_file *file,
                         const struct placement *placement)
{
    const struct elf_section *section = placement->section;
    GElf_Shdr header = {.sh_name = section->header.sh_name,
                        .sh_type = SHT_PROGBITS,
                        .sh_offset = placement->offset,
                        .sh_size = placement->size};
    if (has_old_name(section)) {
        image[section->name + 1 - (const char *)file->mapping.data] = '.';
        header.sh_name++;
    }
    write_header(image, file, section, &header);
}

static int map_image(struct debug_image *image, const struct elf_file *file, struct error *err)
{
    const int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_NORESERVE;
    char *data = mmap(NULL, image->size, access, flags | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return error_set(err, "%m");
    image->data = data;
    int fd = open(file->path, O_RDONLY | O_CLOEXEC), rc = 0;
    if (fd < 0 || mmap(data, file->mapping.size, access, flags | MAP_FIXED, fd, 0) == MAP_FAILED)
        rc = error_set(err, "%m");
    else if (lseek(fd, 0, SEEK_END) != (off_t)file->mapping.size)
        rc = error_set(err, "the file changed while it was read");
    if (fd >= 0)
        close(fd);
    return rc;
}

static struct cursor placed_bytes(const struct debug_image *image,
                                  const struct placement *placement)
{
    return cursor_over(image->data + placement->offset, placement->size);
}

static int fill_image(struct debug_image *image, const struct elf_file *file,
                      const struct placement *placements, int jobs, struct error *err)
{
    bool intact = true;
#pragma omp parallel for num_threads(jobs) schedule(dynamic) reduction(&& : intact) if (image->size > file->mapping.size)
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        intact = intact && inflate_section(image->data, &placements[i]);
    if (!intact)
        return error_set(err, "a compressed section is damaged, or is neither zlib nor zstd");
    hide_sections(image->data, file);
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (placements[i].section)
            show_section(image->data, file, &placements[i]);
    image->line = placed_bytes(image, &placements[0]);
    image->line_str = placed_bytes(image, &placements[1]);
    image->str = placed_bytes(image, &placements[2]);
    return 0;
}

int debug_image_make(struct debug_image *out, const struct elf_file *file, int jobs,
                     struct error *err)
{
    struct placement placements[COUNT_OF(needed)];
    *out = (struct debug_image){.size = file->mapping.size};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        placements[i] = place(elf_file_debug_section(file, needed[i]), &out->size);
    if (map_image(out, file, err) < 0 || fill_image(out, file, placements, jobs, err) < 0) {
        debug_image_free(out);
        return -1;
    }
    return 0;
}

void debug_image_free(struct debug_image *image)
{
    if (image->data)
        munmap(image->data, image->size);
    *image = (struct debug_image){0};
}
