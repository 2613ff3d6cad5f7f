/* SPDX-License-Identifier: BSD-3-Clause */
/* Each process numbers the kernel's addresses in its own way, so only names can be merged. Every
 * function becomes a module of its own, with one address. */
#include "lib/base/intern.h"
#include "lib/measurement/reader.h"

#define MAX_NUMBER 65535

/* For each number, its name as an offset into `names`. */
static uint32_t *read_names(const struct measurement *out, struct strtab *names)
{
    uint32_t *by_number = alloc_zeroed(MAX_NUMBER + 1, sizeof *by_number);
    const struct measurement_table *table =
        measurement_find_table(out, KERNEL_TABLE, KERNEL_COLUMNS);
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        if (row[0] <= MAX_NUMBER)
            by_number[row[0]] = strtab_add(names, strtab_get(&table->texts, (uint32_t)row[1]));
    }
    return by_number;
}

void measurement_name_kernel(struct measurement *out)
{
    struct strtab names = {0};
    INTERNED(uint32_t) used = {0};
    uint32_t *by_number = NULL, first_module = (uint32_t)out->modules.count;
    for (size_t i = 0; i < out->nodes.count; i++) {
        struct measurement_node *node = &out->nodes.at[i];
        if (node->module == MEASUREMENT_NONE || out->modules.at[node->module].kind != MODULE_KERNEL)
            continue;
        by_number = by_number ?: read_names(out, &names);
        uint32_t name = node->file_addr <= MAX_NUMBER ? by_number[node->file_addr] : 0;
        node->module = first_module + intern(&used, name);
        node->file_addr = 0;
        if (node->module == out->modules.count)
            measurement_add_function(out, MODULE_KERNEL, KERNEL_MODULE_PATH,
                                     name ? strtab_get(&names, name) : "<kernel code>");
    }
    intern_free(&used);
    strtab_free(&names);
    free(by_number);
}
