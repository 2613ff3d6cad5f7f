/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/notes.h"

void notes_add_row(struct notes *notes, enum table_id table, const union db_cell *cells)
{
    vec_push(&notes->rows, CELL(table));
    for (size_t i = 0, width = row_shape(table)->width; i < width; i++)
        vec_push(&notes->rows, cells[i]);
}

void notes_add_quality(struct notes *notes, const char *name, const char *text, double value)
{
    struct db_quality row = {.name = notes_text(notes, name), .value = value};
    row.text = notes_text(notes, text);
    vec_push(&notes->quality, row);
}

void notes_pack(struct notes *notes)
{
    parcel_put_array(&notes->bytes, &notes->texts.bytes);
    parcel_put_array(&notes->bytes, &notes->values);
    parcel_put_array(&notes->bytes, &notes->rows);
    parcel_put_array(&notes->bytes, &notes->quality);
}

struct packed_notes notes_unpack(struct cursor in)
{
    struct packed_notes notes;
    parcel_take_view(&in, &notes.texts);
    parcel_take_view(&in, &notes.values);
    parcel_take_view(&in, &notes.rows);
    parcel_take_view(&in, &notes.quality);
    return notes;
}

void notes_free(struct notes *notes)
{
    vec_free(&notes->bytes);
    strtab_free(&notes->texts);
    vec_free(&notes->values);
    vec_free(&notes->rows);
    vec_free(&notes->quality);
}
