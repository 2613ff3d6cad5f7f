/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/profile.h"

#include <string.h>

void profile_note(struct profile *profile, const char *name, const char *text)
{
    struct db_quality row = {.process = DATABASE_NONE, .name = profile_text(profile, name)};
    row.text = profile_text(profile, text);
    vec_push(&profile->quality, row);
}

void profile_add_row(struct profile *profile, enum table_id id, const union db_cell *cells)
{
    const struct table_schema *schema = &table_schemas[id];
    struct db_table *last =
        profile->tables.count ? &profile->tables.at[profile->tables.count - 1] : NULL;
    if (!last || strcmp(strtab_get(&profile->strings, last->name), schema->name) != 0) {
        struct db_table table = {profile_text(profile, schema->name),
                                 .first_cell = profile->cells.count};
        table.columns = profile_text(profile, schema->columns);
        vec_push(&profile->tables, table);
        last = &profile->tables.at[profile->tables.count - 1];
    }
    char kinds[TABLE_MAX_WIDTH];
    for (size_t i = 0, width = table_kinds(kinds, schema->columns); i < width; i++)
        vec_push(&profile->cells, cells[i]);
    last->row_count++;
}

struct db_timeline *profile_timeline(struct profile *profile, size_t thread)
{
    while (profile->timelines.count < profile->threads.count)
        vec_push(&profile->timelines, (struct db_timeline){0});
    return &profile->timelines.at[thread];
}

struct database profile_as_database(const struct profile *profile)
{
    return (struct database){
        .title = profile->title,
        .run_id = profile->run_id,
        .world_size = profile->world_size,
        .input_bytes = profile->input_bytes,
        .strings = {profile->strings.bytes.at, profile->strings.bytes.count},
        .metrics = {profile->metrics.at, profile->metrics.count},
        .scopes = {profile->scopes.at, profile->scopes.count},
        .contexts = {profile->contexts.at, profile->contexts.count},
        .processes = {profile->processes.at, profile->processes.count},
        .threads = {profile->threads.at, profile->threads.count},
        .quality = {profile->quality.at, profile->quality.count},
        .sources = {profile->sources.at, profile->sources.count},
        .tables = {profile->tables.at, profile->tables.count},
        .timelines = {profile->timelines.at, profile->timelines.count},
        .cells = {profile->cells.at, profile->cells.count},
    };
}

void profile_free(struct profile *profile)
{
    strtab_free(&profile->strings);
    vec_free(&profile->metrics);
    vec_free(&profile->scopes);
    vec_free(&profile->contexts);
    vec_free(&profile->processes);
    vec_free(&profile->threads);
    vec_free(&profile->quality);
    vec_free(&profile->sources);
    vec_free(&profile->tables);
    vec_free(&profile->cells);
    vec_free(&profile->timelines);
}
