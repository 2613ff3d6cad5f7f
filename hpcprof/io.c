/* SPDX-License-Identifier: BSD-3-Clause */
/* I/O by thread, calling line and file. */
#include "hpcprof/analysis.h"
#include "lib/measurement/io_format.h"

struct entry {
    uint32_t thread;
    uint32_t place;                  /* a frame, and then its line's context; or none */
    uint32_t path;                   /* a handle */
    uint64_t amounts[IO_CELL_COUNT]; /* from IO_CELL_READS */
};

typedef VEC(struct entry) entry_list;

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return COMPARE(a->thread, b->thread) ?: COMPARE(a->path, b->path) ?: COMPARE(a->place, b->place);
}

static void sum_equal_entries(entry_list *entries)
{
    vec_sort(entries, compare_entries);
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = &entries->at[i];
        if (!kept || compare_entries(&entries->at[kept - 1], entry))
            entries->at[kept++] = *entry;
        else
            for (size_t cell = IO_CELL_READS; cell < IO_CELL_COUNT; cell++)
                entries->at[kept - 1].amounts[cell] += entry->amounts[cell];
    }
    entries->count = kept;
}

static int collect(void *unused, const struct merged_input *input, struct error *err)
{
    (void)unused, (void)err;
    const struct measurement_table *table =
        measurement_find_table(input->file, IO_TABLE, IO_COLUMNS);
    entry_list entries = {0};
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        const char *path = strtab_get(&table->texts, (uint32_t)row[IO_CELL_PATH]);
        struct entry entry = {
            .thread = table->threads.at[i],
            .place = renumber(input->frames, row[IO_CELL_NODE]),
            .path = notes_text(input->notes, path),
        };
        memcpy(entry.amounts, row, sizeof entry.amounts);
        vec_push(&entries, entry);
    }
    sum_equal_entries(&entries);
    parcel_put_array(&input->notes->bytes, &entries);
    vec_free(&entries);
    return 0;
}

static int emit(void *unused, struct emission *emission, struct cursor own, struct error *err)
{
    (void)unused, (void)err;
    entry_list entries = {0};
    parcel_take_vec(&own, &entries);
    for (struct entry *entry = entries.at; entry < entries.at + entries.count; entry++)
        entry->place = renumber(emission->outcome->line_of_frame, entry->place);
    sum_equal_entries(&entries);
    for (const struct entry *entry = entries.at; entry < entries.at + entries.count; entry++) {
        union db_cell cells[] = {
            CELL(emission->first_thread + entry->thread),
            CELL_INDEX(entry->place),
            CELL(emission_text(emission, entry->path)),
            CELL(entry->amounts[IO_CELL_READS]),
            CELL(entry->amounts[IO_CELL_WRITES]),
            CELL(entry->amounts[IO_CELL_BYTES_READ]),
            CELL(entry->amounts[IO_CELL_BYTES_WRITTEN]),
            CELL_REAL((double)entry->amounts[IO_CELL_TIME_NS] / 1e9),
        };
        batch_add_row(emission->batch, TABLE_IO, cells);
    }
    vec_free(&entries);
    return 0;
}

const struct analysis io_analysis = {.collect = collect, .emit = emit};
