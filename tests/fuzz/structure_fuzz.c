/* SPDX-License-Identifier: BSD-3-Clause */
/* The readers of structure files, cache entries, line tables and exception tables. */
#include "hpcstruct/cache.h"
#include "hpcstruct/line_table.h"
#include "hpcstruct/lsda.h"
#include "hpcstruct/merge.h"
#include "hpcstruct/xml_read.h"

static void read_xml(struct cursor bytes)
{
    struct structure structure;
    struct error err;
    char *module_path;
    if (structure_parse_xml(&structure, &module_path, bytes.at, bytes.left, &err) == 0) {
        structure_free(&structure);
        free(module_path);
    }
}

static void read_cache_entry(struct cursor bytes)
{
    struct structure entry, merged = {0};
    struct pieces pieces = {0};
    bool complete;
    if (!cache_parse(&entry, &complete, cursor_split(&bytes, bytes.left - sizeof(uint32_t))))
        return;
    vec_push(&pieces.list, entry);
    pieces_merge(&merged, &pieces, NULL, 0);
    structure_free(&merged);
    pieces_free(&pieces);
}

static void read_line_table(struct cursor bytes)
{
    struct debug_image image = {.line = bytes, .line_str = bytes, .str = bytes};
    struct line_table table;
    line_table_open(&table, &image, 0, "/top");
    line_table_read_rows(&table);
    for (size_t i = 0; i <= table.files.count; i++)
        free(line_table_path(&table, i));
    line_table_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor bytes = cursor_over(data, size);
    struct call_sites sites = {0};
    read_xml(bytes);
    read_cache_entry(bytes);
    read_line_table(bytes);
    lsda_read(&sites, bytes, 0x1000);
    vec_free(&sites.list);
    return 0;
}
