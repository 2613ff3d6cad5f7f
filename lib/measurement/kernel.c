/* SPDX-License-Identifier: BSD-3-Clause */
/* Each process numbers the kernel's addresses in its own way, so only names can be merged. Every
 * function becomes a module of its own, with one address. */
#include "lib/measurement/reader.h"

#define MAX_NUMBER 65535

static const char **read_names(const struct measurement *from)
{
    const char **by_number = alloc_zeroed(MAX_NUMBER + 1, sizeof *by_number);
    const struct measurement_table *table =
        measurement_find_table(from, KERNEL_TABLE, KERNEL_COLUMNS);
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        if (row[0] <= MAX_NUMBER)
            by_number[row[0]] = strtab_get(&table->texts, (uint32_t)row[1]);
    }
    return by_number;
}

/* Most processes have no kernel frame, so the names are read at the first. */
static const char *name_of(void *state, const struct measurement *from,
                           const struct measurement_node *node)
{
    const char ***by_number = state;
    *by_number = *by_number ?: read_names(from);
    const char *name = node->file_addr <= MAX_NUMBER ? (*by_number)[node->file_addr] : NULL;
    return name && *name ? name : "<kernel code>";
}

void measurement_name_kernel(struct measurement *out)
{
    const char **by_number = NULL;
    measurement_name_functions(out, MODULE_KERNEL, KERNEL_MODULE_PATH, name_of, &by_number);
    free(by_number);
}
