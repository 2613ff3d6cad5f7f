/* SPDX-License-Identifier: BSD-3-Clause */
/* notes.h - what is kept of one process from when its file is read until it can be written, when
 * contexts, metrics and clocks are known. Notes wait on a shelf, and one worker has them at a time.
 */
#pragma once

#include "hpcprof/rows.h"
#include "lib/base/strtab.h"

struct notes {
    parcel bytes; /* each analysis's own part, in turn */
    struct strtab texts;
    VEC(struct db_value) values; /* of each thread in turn, on frames and merged metrics */
    VEC(union db_cell) rows;     /* each is its table's id, and then its cells */
    VEC(struct db_quality) quality;
};

/* Returns a handle, which emission_text turns into the database's string. */
static inline uint32_t notes_text(struct notes *notes, const char *text)
{
    return strtab_add(&notes->texts, text);
}

/* A row in the terms of this process, which are translated later by the kinds of its columns: a
 * text is a handle, a context is a frame, a thread counts within the process, a metric is a merged
 * one, and "ts" is on the process's clock. Any number stands for the process itself. A row is
 * dropped if its metric is. */
void notes_add_row(struct notes *notes, enum table_id table, const union db_cell *cells);

void notes_add_quality(struct notes *notes, const char *name, const char *text, double value);

/* Appends all the rest to `bytes`. */
void notes_pack(struct notes *notes);
void notes_free(struct notes *notes);

struct packed_notes {
    VIEW(char) texts;
    VIEW(struct db_value) values;
    VIEW(union db_cell) rows;
    VIEW(struct db_quality) quality;
};

/* From what follows the analyses' parts. */
struct packed_notes notes_unpack(struct cursor in);
