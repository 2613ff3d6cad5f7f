/* SPDX-License-Identifier: BSD-3-Clause */
/* Names generated code from the lines "START SIZE name" that its compiler wrote for perf. Code that
 * has no such line is named after its mapping. */
#include <string.h>

#include "lib/measurement/reader.h"

#define GENERATED_MODULE_PATH "[generated code]"

struct symbol {
    uint64_t start, size;
    uint32_t name, line;
};

typedef VEC(struct symbol) symbol_list;

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    return COMPARE(a->start, b->start) ?: COMPARE(a->line, b->line);
}

static symbol_list read_symbols(const struct measurement *out, struct strtab *names)
{
    const struct measurement_table *table =
        measurement_find_table(out, PERF_MAP_TABLE, PERF_MAP_COLUMNS);
    VEC(char) text = {0};
    for (size_t row = 0; table && row < table->threads.count; row++)
        for (const char *at = strtab_get(&table->texts, (uint32_t)*measurement_row(table, row));
             *at;)
            vec_push(&text, *at++);
    vec_push(&text, '\0');

    symbol_list symbols = {0};
    for (char *rest = text.at, *line; (line = strtok_r(rest, "\r\n", &rest));) {
        struct symbol symbol = {.start = strtoull(line, &line, 16),
                                .line = (uint32_t)symbols.count};
        symbol.size = strtoull(line, &line, 16);
        symbol.name = strtab_add(names, line + strspn(line, " \t"));
        if (symbol.size && symbol.name)
            vec_push(&symbols, symbol);
    }
    vec_free(&text);
    vec_sort(&symbols, compare_symbols);
    return symbols;
}

/* Where an address was used again, the later line counts. */
static uint32_t find_name(const symbol_list *symbols, uint64_t addr)
{
    size_t after = 0;
    for (size_t end = symbols->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (symbols->at[middle].start <= addr)
            after = middle + 1;
        else
            end = middle;
    }
    const struct symbol *symbol = after ? &symbols->at[after - 1] : NULL;
    return symbol && addr - symbol->start < symbol->size ? symbol->name : 0;
}

struct perf_map {
    symbol_list symbols;
    struct strtab names;
};

static const char *name_of(void *state, const struct measurement *from,
                           const struct measurement_node *node)
{
    const struct perf_map *map = state;
    const char *mapping = from->modules.at[node->module].path; /* "[anonymous 0x...]" */
    uint64_t addr = strtoull(mapping + strcspn(mapping, " "), NULL, 16) + node->file_addr;
    uint32_t name = find_name(&map->symbols, addr);
    return name ? strtab_get(&map->names, name) : mapping;
}

void measurement_name_generated(struct measurement *out)
{
    struct perf_map map = {0};
    map.symbols = read_symbols(out, &map.names);
    measurement_name_functions(out, MODULE_ANONYMOUS, GENERATED_MODULE_PATH, name_of, &map);
    vec_free(&map.symbols);
    strtab_free(&map.names);
}
