/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/elf/eh_frame.h"

/* Pointer encodings, from the Linux Standard Base's "DWARF Exception Header Encoding". */
enum {
    PE_ABSPTR = 0x00,
    PE_ULEB128 = 0x01,
    PE_UDATA2 = 0x02,
    PE_UDATA4 = 0x03,
    PE_UDATA8 = 0x04,
    PE_SDATA2 = 0x0a,
    PE_SDATA4 = 0x0b,
    PE_SDATA8 = 0x0c,
    PE_FORMAT = 0x0f,
    PE_PCREL = 0x10,
    PE_DATAREL = 0x30,
    PE_RELATION = 0x70,
    PE_OMIT = 0xff,
};

struct entry {
    struct cursor body; /* after the id */
    size_t end, cie_offset;
    bool is_cie;
};

struct cie {
    unsigned address_encoding, lsda_encoding;
    bool is_augmented;
    struct cursor rules;
};

static uint64_t read_number(struct cursor *in, unsigned encoding)
{
    switch (encoding & PE_FORMAT) {
    case PE_ULEB128:
        return cursor_uleb(in);
    case PE_UDATA2:
        return cursor_uint(in, 2);
    case PE_UDATA4:
        return cursor_uint(in, 4);
    case PE_SDATA2:
        return (uint64_t)(int16_t)cursor_uint(in, 2);
    case PE_SDATA4:
        return (uint64_t)(int32_t)cursor_uint(in, 4);
    case PE_ABSPTR:
    case PE_UDATA8:
    case PE_SDATA8:
        return cursor_uint(in, 8);
    default:
        cursor_fail(in);
        return 0;
    }
}

static uint64_t read_pointer(const struct eh_frame *section, struct cursor *in, unsigned encoding)
{
    uint64_t here = section->addr + (uint64_t)(in->at - section->data);
    uint64_t value = read_number(in, encoding);
    if ((encoding & PE_RELATION) > PE_PCREL)
        cursor_fail(in);
    return value && (encoding & PE_PCREL) ? here + value : value;
}

static bool read_entry(const struct eh_frame *section, size_t offset, struct entry *out)
{
    if (offset >= section->size)
        return false;
    struct cursor in = cursor_over(section->data + offset, section->size - offset);
    uint64_t length = cursor_uint(&in, 4);
    bool wide = length == UINT32_MAX;
    if (wide)
        length = cursor_uint(&in, 8);
    size_t id_offset = (size_t)(in.at - section->data);
    out->body = cursor_split(&in, length);
    if (in.failed)
        return false;

    out->end = id_offset + length;
    if (section->is_debug_frame) {
        out->cie_offset = cursor_uint(&out->body, wide ? 8 : 4);
        out->is_cie = out->cie_offset == (wide ? UINT64_MAX : UINT32_MAX);
    } else {
        uint64_t distance = cursor_uint(&out->body, 4);
        out->cie_offset = id_offset - distance;
        out->is_cie = distance == 0;
    }
    return true;
}

static bool read_cie(const struct eh_frame *section, size_t offset, struct cie *out)
{
    struct entry entry;
    if (!read_entry(section, offset, &entry) || !entry.is_cie)
        return false;
    struct cursor *in = &entry.body;
    *out = (struct cie){.address_encoding = PE_ABSPTR, .lsda_encoding = PE_OMIT};
    uint64_t version = cursor_uint(in, 1);
    if (in->failed)
        return false;
    const char *augmentation = cursor_text(in);
    if (version >= 4)
        cursor_take(in, 2); /* address and segment sizes */
    cursor_uleb(in);        /* code alignment */
    cursor_uleb(in);        /* data alignment; signed, but of the same length */
    if (version == 1)       /* return address column */
        cursor_take(in, 1);
    else
        cursor_uleb(in);
    out->is_augmented = *augmentation == 'z';
    out->rules = *in;
    if (!out->is_augmented)
        return !in->failed;

    *in = cursor_split(&out->rules, cursor_uleb(&out->rules));
    while (*++augmentation) {
        if (*augmentation == 'R')
            out->address_encoding = (unsigned)cursor_uint(in, 1);
        else if (*augmentation == 'L')
            out->lsda_encoding = (unsigned)cursor_uint(in, 1);
        else if (*augmentation == 'P')
            read_number(in, (unsigned)cursor_uint(in, 1));
    }
    return !in->failed;
}

bool eh_frame_next(const struct eh_frame *section, size_t *offset, struct fde *out)
{
    for (struct entry entry; read_entry(section, *offset, &entry);) {
        *offset = entry.end;
        struct cie cie;
        if (entry.is_cie || !read_cie(section, entry.cie_offset, &cie))
            continue;
        *out = (struct fde){.start_addr = read_pointer(section, &entry.body, cie.address_encoding)};
        out->size = read_number(&entry.body, cie.address_encoding);
        struct cursor extra =
            cursor_split(&entry.body, cie.is_augmented ? cursor_uleb(&entry.body) : 0);
        if (cie.lsda_encoding != PE_OMIT && extra.left)
            out->lsda_addr = read_pointer(section, &extra, cie.lsda_encoding);
        out->initial_rules = cie.rules;
        out->rules = entry.body;
        if (!extra.failed)
            return true;
    }
    return false;
}

bool eh_frame_read_index(const void *header, size_t size, struct eh_frame_index *out)
{
    struct cursor in = cursor_over(header, size);
    uint64_t version = cursor_uint(&in, 1);
    unsigned section_encoding = (unsigned)cursor_uint(&in, 1);
    unsigned count_encoding = (unsigned)cursor_uint(&in, 1);
    uint64_t table_encoding = cursor_uint(&in, 1);
    read_number(&in, section_encoding);
    out->count = read_number(&in, count_encoding);
    out->offset = size - in.left;
    return !in.failed && version == 1 && table_encoding == (PE_DATAREL | PE_SDATA4) &&
           out->count <= in.left / (2 * sizeof(int32_t));
}

int64_t eh_frame_search_index(const void *header, const struct eh_frame_index *index, int64_t place)
{
    const unsigned char *table = (const unsigned char *)header + index->offset;
    int32_t row[2] = {0}; /* the function, and its FDE */
    size_t low = 0;
    for (size_t high = index->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        memcpy(row, table + middle * sizeof row, sizeof row);
        *(row[0] <= place ? &low : &high) = middle;
    }
    if (index->count)
        memcpy(row, table + low * sizeof row, sizeof row);
    return row[1];
}
