/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/rows.h"

#include "lib/base/text.h"

#define LARGE_BATCH_BYTES (1 << 20)

/* A key is the stream, the place, and then the number of the flush. */
#define STREAM_SHIFT 56
#define PLACE_SHIFT 24

static struct row_shape shapes[TABLE_COUNT];

__attribute__((constructor)) static void find_shapes(void)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        struct row_shape *shape = &shapes[table];
        const char *column = table_schemas[table].columns;
        shape->width = table_kinds(shape->kinds, column);
        for (size_t i = 0; i < shape->width; i++, column = strchrnul(column, ' ') + 1)
            if (text_starts_with(column, "ts:"))
                shape->kinds[i] = KIND_TIME;
    }
}

const struct row_shape *row_shape(enum table_id table)
{
    return &shapes[table];
}

void batch_add(struct batch *batch, int stream, const void *items, size_t size)
{
    parcel_put_bytes(&batch->streams[stream], items, size);
    batch->bytes += size;
}

void batch_add_row(struct batch *batch, enum table_id table, const union db_cell *cells)
{
    batch_add(batch, table, cells, shapes[table].width * sizeof *cells);
}

static int flush(struct batch *batch, struct shelf *shelf, struct error *err)
{
    uint64_t order = (uint64_t)batch->place << PLACE_SHIFT | batch->flushes++;
    for (uint64_t stream = 0; stream < STREAM_COUNT; batch->streams[stream++].count = 0)
        if (shelf_put(shelf, stream << STREAM_SHIFT | order, &batch->streams[stream], err) < 0)
            return -1;
    batch->bytes = 0;
    return 0;
}

int batch_relieve(struct batch *batch, struct shelf *shelf, struct error *err)
{
    return batch->bytes < LARGE_BATCH_BYTES ? 0 : flush(batch, shelf, err);
}

int batch_finish(struct batch *batch, struct shelf *shelf, int rc, struct error *err)
{
    rc = rc ?: flush(batch, shelf, err);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        vec_free(&batch->streams[stream]);
    return rc;
}

struct copy {
    const struct shelf_entry *from;
    const struct bulk *to;
    uint64_t offset;
};

struct copier {
    struct shelf *shelf;
    struct chore chore;
    struct bulk rows, values;
    uint64_t row_bytes, value_bytes;
    VEC(struct copy) copies; /* this member's */
};

static void plan_copies(struct copier *copier, uint64_t sizes[STREAM_COUNT])
{
    const struct shelf *shelf = copier->shelf;
    memset(sizes, 0, STREAM_COUNT * sizeof *sizes);
    for (size_t i = 0; i < shelf->entries.count; i++) {
        const struct shelf_entry *entry = &shelf->entries.at[i];
        uint64_t stream = entry->key >> STREAM_SHIFT;
        bool is_values = stream == STREAM_VALUES;
        uint64_t *end = is_values ? &copier->value_bytes : &copier->row_bytes;
        if (entry->member == (uint64_t)shelf->team->member)
            vec_push(&copier->copies,
                     (struct copy){entry, is_values ? &copier->values : &copier->rows, *end});
        *end += entry->size;
        sizes[stream] += entry->size;
    }
}

static int do_task(void *state, size_t task, struct error *err)
{
    const struct copier *copier = state;
    /* Of members with one worker each, half then copy while the others do their chore. */
    size_t chore_task = copier->shelf->team->member % 2 ? copier->copies.count : 0;
    if (task == chore_task) {
        copier->chore.run(copier->chore.state);
        return 0;
    }
    const struct copy *copy = &copier->copies.at[task - (task > chore_task)];
    struct cursor bytes = shelf_read(copier->shelf, copy->from);
    return bulk_write(copy->to, copy->offset, bytes.at, bytes.left, err);
}

static int create_files(const struct copier *copier, struct error *err)
{
    return bulk_create(BULK_ROWS, copier->row_bytes, err)
               ?: bulk_create(BULK_VALUES, copier->value_bytes, err);
}

static int open_files(struct copier *copier, struct error *err)
{
    return bulk_open(&copier->rows, BULK_ROWS, true, err)
               ?: bulk_open(&copier->values, BULK_VALUES, true, err);
}

int rows_write(uint64_t sizes[STREAM_COUNT], struct shelf *shelf, struct chore chore,
               struct error *err)
{
    const struct team *team = shelf->team;
    if (shelf_open(shelf, SHELF_OWN_OF_ALL_LISTED, err) < 0)
        return -1;
    struct copier copier = {shelf, chore, .rows.fd = -1, .values.fd = -1};
    plan_copies(&copier, sizes);
    int rc = team_agree(team, team_leads(team) ? create_files(&copier, err) : 0, err)
                 ?: team_agree(team, open_files(&copier, err), err)
                 ?: team_work(team, "writing tables and values",
                              (struct range){0, 1 + copier.copies.count}, do_task, &copier, err);
    rc = bulk_close(&copier.rows, bulk_close(&copier.values, rc, err), err);
    vec_free(&copier.copies);
    return team_agree(team, rc, err);
}
