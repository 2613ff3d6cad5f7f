/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/events.h"

#include <string.h>

#include "lib/database/derived.h"

enum {
    NAME,
    MODE,
    FIRST_NUMBER,
    NUMBERS = 6,
};

static const uint64_t *last_row_named(const struct measurement_table *table, const char *name)
{
    for (size_t i = table->threads.count; i-- > 0;)
        if (!strcmp(strtab_get(&table->texts, (uint32_t)measurement_row(table, i)[NAME]), name))
            return measurement_row(table, i);
    return NULL;
}

static int collect(void *unused, const struct merged_input *input, struct error *err)
{
    (void)unused, (void)err;
    const struct measurement *file = input->file;
    const struct measurement_table *table =
        measurement_find_table(file, EVENT_TABLE, EVENT_COLUMNS);
    for (size_t i = 0; table && i < file->metrics.count; i++) {
        const uint64_t *row = last_row_named(table, file->metrics.at[i].name);
        if (!row)
            continue;
        const char *mode = strtab_get(&table->texts, (uint32_t)row[MODE]);
        union db_cell cells[EVENT_COLUMN_COUNT] = {
            [EVENT_METRIC] = CELL(input->metrics[i]),
            [EVENT_MODE] = CELL(notes_text(input->notes, mode)),
        };
        for (size_t k = 0; k < NUMBERS; k++)
            cells[EVENT_ENABLED_NS + k] = CELL(row[FIRST_NUMBER + k] & INT64_MAX);
        notes_add_row(input->notes, TABLE_EVENT, cells);
    }
    return 0;
}

static int add_formulas(struct outcome *outcome, struct error *err)
{
    const word_list *formulas = &outcome->options->formulas;
    struct database db = draft_as_database(&outcome->profile->draft);
    derived_list checked = derived_of(&db);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < formulas->count; i++)
        rc = derived_add(&checked, &db, formulas->at[i], err);
    vec_free(&checked);
    for (size_t i = 0; rc == 0 && i < formulas->count; i++)
        profile_add_row(outcome->profile, TABLE_FORMULA,
                        &CELL(profile_text(outcome->profile, formulas->at[i])));
    return rc;
}

static int settle(void *unused, struct outcome *outcome, struct error *err)
{
    (void)unused;
    return team_leads(outcome->team) ? add_formulas(outcome, err) : 0;
}

const struct analysis events_analysis = {.collect = collect, .settle = settle};
