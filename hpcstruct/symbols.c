/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/symbols.h"

#include "hpcstruct/names.h"
#include "lib/base/hash.h"
#include "lib/base/index.h"

static struct cursor section_bytes(const struct elf_file *file, size_t index)
{
    return index < file->sections.count ? file->sections.at[index].bytes : cursor_failed();
}

const char *symbols_entry(Elf64_Sym *out, const struct elf_file *file, size_t table_index,
                          size_t index)
{
    struct cursor table = section_bytes(file, table_index);
    cursor_take(&table, index * sizeof *out);
    cursor_copy(&table, out, sizeof *out);
    if (table.failed)
        return "";
    struct cursor names = section_bytes(file, file->sections.at[table_index].header.sh_link);
    if (out->st_name >= names.left || names.at[names.left - 1])
        return "";
    return (const char *)names.at + out->st_name;
}

static bool names_code(const struct elf_file *file, const Elf64_Sym *entry, const char *name)
{
    int type = ELF64_ST_TYPE(entry->st_info);
    if (!*name || entry->st_shndx == SHN_UNDEF)
        return false;
    if (type != STT_NOTYPE)
        return type == STT_FUNC || type == STT_GNU_IFUNC;
    /* Assembly often omits the type. "$x" marks AArch64 code, and hidden labels are annobin's. */
    return entry->st_shndx < file->sections.count &&
           (file->sections.at[entry->st_shndx].header.sh_flags & SHF_EXECINSTR) && name[0] != '$' &&
           name[0] != '.';
}

static void read_table(struct symbols *symbols, const struct elf_file *file, const char *table_name)
{
    const struct elf_section *table = elf_file_section(file, table_name);
    uint32_t source = 0;
    for (size_t i = 0; table && i < table->bytes.left / sizeof(Elf64_Sym); i++) {
        Elf64_Sym entry;
        const char *name = symbols_entry(&entry, file, table - file->sections.at, i);
        int type = ELF64_ST_TYPE(entry.st_info);
        source += type == STT_FILE;
        if (names_code(file, &entry, name))
            vec_push(&symbols->list,
                     (struct symbol){.addr = entry.st_value,
                                     .size = entry.st_size,
                                     .name = name,
                                     .source = source,
                                     .local = ELF64_ST_BIND(entry.st_info) == STB_LOCAL,
                                     .function = type != STT_NOTYPE,
                                     .resolver = type == STT_GNU_IFUNC});
    }
}

/* A static function of the same source file comes before a global one, and that before the rest. */
static int kinship(const struct symbol *cold, const struct symbol *hot)
{
    return !hot->local ? 2 : hot->source == cold->source ? 3 : 1;
}

static void link_cold_parts(struct symbols *symbols)
{
    struct symbol *list = symbols->list.at;
    struct index cold_parts = {0};
    for (size_t i = 0; i < symbols->list.count; i++) {
        size_t length = list[i].local ? symbol_hot_length(list[i].name) : 0;
        if (length)
            index_add(&cold_parts, hash_bytes(0, list[i].name, length), i);
    }
    uint8_t *best = alloc_zeroed(symbols->list.count, 1);
    for (size_t i = 0; cold_parts.count && i < symbols->list.count; i++) {
        size_t length = symbol_length(list[i].name);
        struct index_probe probe = index_probe(&cold_parts, hash_bytes(0, list[i].name, length));
        for (uint32_t cold; index_next(&cold_parts, &probe, &cold);) {
            if (kinship(&list[cold], &list[i]) > best[cold] &&
                symbol_hot_length(list[cold].name) == length &&
                memcmp(list[cold].name, list[i].name, length) == 0) {
                best[cold] = kinship(&list[cold], &list[i]);
                list[cold].hot_addr = list[i].addr;
            }
        }
    }
    free(best);
    index_free(&cold_parts);
}

/* Of two aliases, prefers the one that a programmer would have written. */
static bool is_better_name(const struct symbol *a, const struct symbol *b)
{
    size_t keys[][2] = {
        {!a->function, !b->function},
        {a->resolver, b->resolver},
        {strspn(a->name, "_"), strspn(b->name, "_")},
        {a->local, b->local},
        {symbol_length(a->name), symbol_length(b->name)},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1];
    return strcmp(a->name, b->name) < 0;
}

static void merge_aliases(struct symbols *symbols)
{
    struct symbol *list = symbols->list.at;
    size_t kept = 0;
    for (size_t i = 0; i < symbols->list.count; i++) {
        if (!kept || list[kept - 1].addr != list[i].addr) {
            list[kept++] = list[i];
            continue;
        }
        struct symbol *chosen = &list[kept - 1];
        uint64_t size = chosen->size > list[i].size ? chosen->size : list[i].size;
        if (is_better_name(&list[i], chosen))
            *chosen = list[i];
        chosen->size = size;
    }
    symbols->list.count = kept;
}

void symbols_read(struct symbols *out, const struct elf_file *binary, const struct elf_file *debug)
{
    *out = (struct symbols){0};
    read_table(out, elf_file_section(debug, ".symtab") ? debug : binary, ".symtab");
    link_cold_parts(out);
    read_table(out, binary, ".dynsym"); /* a partial strip may have left these only here */
    vec_sort(&out->list, compare_leading_addrs);
    merge_aliases(out);
}
