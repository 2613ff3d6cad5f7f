/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/data/variables.h"

#include "hpcprof/binaries.h"
#include "hpcstruct/debug_files.h"
#include "hpcstruct/names.h"
#include "hpcstruct/symbols.h"

static void read_table(struct variables *out, const struct elf_file *file, const char *name)
{
    const struct elf_section *table = elf_file_section(file, name);
    for (size_t i = 0; table && i < table->bytes.left / sizeof(Elf64_Sym); i++) {
        Elf64_Sym entry;
        const char *symbol = symbols_entry(&entry, file, (size_t)(table - file->sections.at), i);
        if (*symbol && ELF64_ST_TYPE(entry.st_info) == STT_OBJECT && entry.st_size &&
            entry.st_shndx != SHN_UNDEF)
            vec_push(&out->list, (struct variable){entry.st_value, entry.st_size,
                                                   strtab_add(&out->symbols, symbol)});
    }
}

static int compare_variables(const void *left, const void *right)
{
    const struct variable *a = left, *b = right;
    return COMPARE(a->addr, b->addr) ?: COMPARE(a->size, b->size) ?: COMPARE(a->symbol, b->symbol);
}

void variables_read(struct variables *out, const struct measurement_module *module,
                    const struct path_rules *rules)
{
    *out = (struct variables){.is_read = true};
    struct elf_file file;
    if (!binary_open_module(&file, module, rules))
        return;
    struct debug_files debug;
    struct structure notes = {0};
    debug_files_find(&debug, &file, module->path, &notes);
    read_table(out, &file, ".dynsym");
    read_table(out, &file, ".symtab");
    read_table(out, &debug.separate, ".symtab");
    debug_files_close(&debug);
    structure_free(&notes);
    elf_file_close(&file);
    vec_sort(&out->list, compare_variables);
}

void variables_free(struct variables *variables)
{
    vec_free(&variables->list);
    strtab_free(&variables->symbols);
}

const struct variable *variables_find(const struct variables *variables, uint64_t addr)
{
    const struct variable *low = variables->list.at;
    for (size_t count = variables->list.count; count > 1; count -= count / 2)
        if (low[count / 2].addr <= addr)
            low += count / 2;
    return low && addr - low->addr < low->size ? low : NULL;
}

char *variables_name(const struct variables *variables, const struct variable *variable)
{
    char *name = name_from_symbol(strtab_get(&variables->symbols, variable->symbol));
    /* GCC numbers a function's own static variables, as in "table.0". */
    char *dot = strrchr(name, '.');
    if (dot && dot > name && !dot[1 + strspn(dot + 1, "0123456789")])
        *dot = '\0';
    return name;
}
