/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/draft.h"

#include <stdarg.h>

uint32_t draft_format(struct draft *draft, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = alloc_vformat(format, args);
    va_end(args);
    uint32_t offset = draft_text(draft, text);
    free(text);
    return offset;
}

void draft_list_table(struct draft *draft, enum table_id id, size_t first_cell, size_t cell_count)
{
    char kinds[TABLE_MAX_WIDTH];
    struct db_table table = {.name = draft_text(draft, table_schemas[id].name),
                             .first_cell = first_cell,
                             .row_count =
                                 cell_count / table_kinds(kinds, table_schemas[id].columns)};
    table.columns = draft_text(draft, table_schemas[id].columns);
    vec_push(&draft->tables, table);
}

void draft_add_table(struct draft *draft, enum table_id id, const union db_cell *cells,
                     size_t count)
{
    draft_list_table(draft, id, draft->cells.count, count);
    for (size_t i = 0; i < count; i++)
        vec_push(&draft->cells, cells[i]);
}

struct database draft_as_database(const struct draft *draft)
{
    /* Readers add offsets to an empty array too, which C does not allow with a null pointer. */
    static const max_align_t nothing;
    const void *empty = &nothing;
#define VIEW(type, field) .field = {draft->field.at ?: empty, draft->field.count},
    return (struct database){.title = draft->title,
                             .run_id = draft->run_id,
                             .world_size = draft->world_size,
                             .input_bytes = draft->input_bytes,
                             .strings = {draft->strings.bytes.at, draft->strings.bytes.count},
                             .timeline_records[TIMELINE_SAMPLES] = draft->samples.at ?: empty,
                             DRAFT_ARRAYS(VIEW)};
#undef VIEW
}

void draft_free(struct draft *draft)
{
    strtab_free(&draft->strings);
    vec_free(&draft->samples);
#define FREE(type, field) vec_free(&draft->field);
    DRAFT_ARRAYS(FREE)
#undef FREE
}
