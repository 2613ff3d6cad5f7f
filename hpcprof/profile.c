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
        draft_list_table(&profile->draft, id, rows.cell_count, cell_count);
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
    parcel_put(out, &profile->draft.title);
    parcel_put(out, &profile->draft.world_size);
    put_additions(out, profile->draft.strings.bytes.at, profile->draft.strings.bytes.count,
                  &profile->shared.strings, 1);
#define PUT(field)                                                                                 \
    put_additions(out, profile->draft.field.at, profile->draft.field.count,                        \
                  &profile->shared.field, sizeof *profile->draft.field.at);
    SHARED_ARRAYS(PUT)
#undef PUT
}

static void take_additions(struct profile *profile, struct cursor in)
{
    parcel_take(&in, &profile->draft.title);
    parcel_take(&in, &profile->draft.world_size);
    size_t count;
    const void *items = parcel_take_items(&in, &count, 1);
    strtab_add_all(&profile->draft.strings, items, count);
#define TAKE(field)                                                                                \
    items = parcel_take_items(&in, &count, sizeof *profile->draft.field.at);                       \
    vec_reserve(&profile->draft.field, profile->draft.field.count + count + 1);                    \
    memcpy(profile->draft.field.at + profile->draft.field.count, items,                            \
           count * sizeof *profile->draft.field.at);                                               \
    profile->draft.field.count += count;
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
