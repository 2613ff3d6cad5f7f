/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/profile.h"

void profile_note(struct profile *profile, const char *name, const char *text)
{
    struct db_quality row = {.process = DATABASE_NONE, .name = profile_text(profile, name)};
    row.text = profile_text(profile, text);
    batch_add(&profile->rows, STREAM_QUALITY, &row, sizeof row);
}

struct bulk_rows profile_list_tables(struct profile *profile, const uint64_t *stream_sizes)
{
    struct bulk_rows rows = {.quality_count =
                                 stream_sizes[STREAM_QUALITY] / sizeof(struct db_quality)};
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        uint64_t cell_count = stream_sizes[id] / sizeof(union db_cell);
        if (!cell_count)
            continue;
        struct db_table table = {profile_text(profile, table_schemas[id].name),
                                 .first_cell = rows.cell_count,
                                 .row_count = cell_count / row_shape(id)->width};
        table.columns = profile_text(profile, table_schemas[id].columns);
        vec_push(&profile->tables, table);
        rows.cell_count += cell_count;
    }
    return rows;
}

#define SHARED_ARRAYS(X) X(metrics) X(scopes) X(contexts) X(processes)

static void put_additions(parcel *out, const void *items, size_t count, size_t *shared, size_t size)
{
    parcel_put_items(out, count ? (const char *)items + *shared * size : NULL, count - *shared,
                     size);
    *shared = count;
}

static void pack_additions(parcel *out, struct profile *profile)
{
    parcel_put(out, &profile->title);
    parcel_put(out, &profile->world_size);
    put_additions(out, profile->strings.bytes.at, profile->strings.bytes.count,
                  &profile->shared.strings, 1);
#define PUT(field)                                                                                 \
    put_additions(out, profile->field.at, profile->field.count, &profile->shared.field,            \
                  sizeof *profile->field.at);
    SHARED_ARRAYS(PUT)
#undef PUT
}

static void take_additions(struct profile *profile, struct cursor in)
{
    parcel_take(&in, &profile->title);
    parcel_take(&in, &profile->world_size);
    size_t count;
    const void *items = parcel_take_items(&in, &count, 1);
    strtab_add_all(&profile->strings, items, count);
#define TAKE(field)                                                                                \
    items = parcel_take_items(&in, &count, sizeof *profile->field.at);                             \
    vec_reserve(&profile->field, profile->field.count + count + 1);                                \
    memcpy(profile->field.at + profile->field.count, items, count * sizeof *profile->field.at);    \
    profile->field.count += count;
    SHARED_ARRAYS(TAKE)
#undef TAKE
}

void profile_share(struct profile *profile, const struct team *team)
{
    parcel message = {0};
    if (team_leads(team) && team->size > 1)
        pack_additions(&message, profile);
    team_broadcast(team, &message);
    if (!team_leads(team))
        take_additions(profile, parcel_open(&message));
    vec_free(&message);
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
        .sources = {profile->sources.at, profile->sources.count},
        .tables = {profile->tables.at, profile->tables.count},
        .timelines = {profile->timelines.at, profile->timelines.count},
    };
}
