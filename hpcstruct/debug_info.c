/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/debug_info.h"

#include <dwarf.h>

static Dwarf *open_dwarf(Elf **elf, const struct debug_image *image)
{
    *elf = image->data ? elf_memory(image->data, image->size) : NULL;
    return *elf ? dwarf_begin_elf(*elf, DWARF_C_READ, NULL) : NULL;
}

void debug_handle_open(struct debug_handle *out, const struct debug_info *info)
{
    out->dwarf = open_dwarf(&out->elf, &info->image);
    out->shared = open_dwarf(&out->shared_elf, &info->shared_image);
    if (out->dwarf && out->shared)
        dwarf_setalt(out->dwarf, out->shared);
}

void debug_handle_close(struct debug_handle *handle)
{
    dwarf_end(handle->dwarf);
    dwarf_end(handle->shared);
    elf_end(handle->elf);
    elf_end(handle->shared_elf);
    *handle = (struct debug_handle){0};
}

static void add_ranges(struct debug_info *info, Dwarf_Die *unit)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
        if (start && start < end && vec_find_span(&info->map->sections, start) != NONE)
            vec_push(&info->ranges, (struct unit_range){{start, end}, dwarf_dieoffset(unit)});
}

static int compare_ranges(const void *a, const void *b)
{
    const struct unit_range *x = a, *y = b;
    int order = COMPARE(x->span.start, y->span.start);
    return order ? order : COMPARE(x->unit_offset, y->unit_offset);
}

/* Each unit that had a copy of an inline function may claim the one that was kept: the first. */
static void make_disjoint(struct debug_info *info)
{
    vec_sort(&info->ranges, compare_ranges);
    size_t kept = 0;
    for (size_t i = 0; i < info->ranges.count; i++) {
        struct unit_range range = info->ranges.at[i];
        if (kept && range.span.start < info->ranges.at[kept - 1].span.end)
            range.span.start = info->ranges.at[kept - 1].span.end;
        if (range.span.start < range.span.end)
            info->ranges.at[kept++] = range;
    }
    info->ranges.count = kept;
}

/* The units' own ranges are used, as clang writes no .debug_aranges. dwarf_get_units would open
 * every split unit's file. */
static int index_units(struct debug_info *info, struct error *err)
{
    struct debug_handle handle;
    debug_handle_open(&handle, info);
    int rc = handle.dwarf ? 0 : -1;
    for (Dwarf_Off offset = 0, next; rc == 0; offset = next) {
        size_t header_size;
        Dwarf_Die unit;
        rc = dwarf_nextcu(handle.dwarf, offset, &next, &header_size, NULL, NULL, NULL);
        if (rc == 0 && (next <= offset || !dwarf_offdie(handle.dwarf, offset + header_size, &unit)))
            rc = -1;
        if (rc == 0)
            add_ranges(info, &unit);
    }
    make_disjoint(info);
    debug_handle_close(&handle);
    return rc < 0 ? error_set(err, "it is damaged (%s)", dwarf_errmsg(-1)) : 0;
}

int debug_info_open(struct debug_info *out, const struct code_map *map,
                    const struct debug_files *files, int jobs, struct error *err)
{
    *out = (struct debug_info){.map = map};
    const struct elf_file *file = files->separate.elf ? &files->separate : map->file;
    if (!elf_file_debug_section(file, "info"))
        return 0;
    if (debug_image_make(&out->image, file, jobs, err) < 0)
        return -1;
    int rc =
        files->shared.elf ? debug_image_make(&out->shared_image, &files->shared, jobs, err) : 0;
    return index_units(out, err) < 0 ? -1 : rc;
}

void debug_info_close(struct debug_info *info)
{
    debug_image_free(&info->image);
    debug_image_free(&info->shared_image);
    vec_free(&info->ranges);
}

uint64_t debug_info_unit_at(const struct debug_info *info, uint64_t addr)
{
    uint32_t index = vec_find_span(&info->ranges, addr);
    return index == NONE ? NO_UNIT : info->ranges.at[index].unit_offset;
}
