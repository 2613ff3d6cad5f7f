/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/timeline/spool.h"

#define LARGE_PARCEL_BYTES (1 << 19)

/* A worker's finished records. Those of neighbouring processes go to the file in one write. */
struct unwritten {
    uint64_t offset;
    parcel records;
};

/* It comes before a thread's records. */
struct heading {
    uint32_t thread, is_thinned;
    uint64_t count;
};

void spool_init(struct spool *out, enum timeline_kind kind, const struct team *team,
                const struct inputs *inputs)
{
    bool is_samples = kind == TIMELINE_SAMPLES;
    *out = (struct spool){
        .kind = kind,
        .record_size = is_samples ? sizeof(struct db_sample) : sizeof(struct db_slice),
        .of_input = alloc_zeroed(inputs->files.count, sizeof *out->of_input),
        .file.fd = -1,
        .unwritten = alloc_zeroed(team->jobs, sizeof *out->unwritten),
    };
    shelf_init(&out->shelf, team, is_samples ? "samples" : "slices");
}

static int write_records(const struct spool *spool, struct unwritten *unwritten, struct error *err)
{
    size_t size = unwritten->records.count;
    unwritten->records.count = 0;
    return bulk_write(&spool->file, unwritten->offset, unwritten->records.at, size, err);
}

int spool_close(struct spool *spool, struct error *err)
{
    int rc = 0;
    for (int i = 0; rc == 0 && i < spool->shelf.team->jobs; i++)
        rc = write_records(spool, &spool->unwritten[i], err);
    rc = bulk_close(&spool->file, rc, err);
    spool->file.fd = -1;
    return rc;
}

void spool_free(struct spool *spool)
{
    struct error ignored;
    bulk_close(&spool->file, 0, &ignored);
    for (int i = 0; i < spool->shelf.team->jobs; i++)
        vec_free(&spool->unwritten[i].records);
    free(spool->unwritten);
    shelf_free(&spool->shelf);
    free(spool->of_input);
}

void *spooler_add(struct spooler *spooler, size_t thread, size_t count, bool is_thinned)
{
    if (!count && !is_thinned)
        return NULL;
    parcel *bytes = &spooler->bytes;
    size_t size = count * spooler->spool->record_size;
    parcel_put(bytes, (&(struct heading){(uint32_t)thread, is_thinned, count}));
    vec_reserve(bytes, bytes->count + size);
    bytes->count += size;
    spooler->spool->of_input[spooler->input] += count;
    return bytes->at + bytes->count - size;
}

static int flush(struct spooler *spooler, struct error *err)
{
    int rc = shelf_put(&spooler->spool->shelf, spooler->input << 32 | spooler->flushes++,
                       &spooler->bytes, err);
    spooler->bytes.count = 0;
    return rc;
}

int spooler_relieve(struct spooler *spooler, struct error *err)
{
    return spooler->bytes.count < LARGE_PARCEL_BYTES ? 0 : flush(spooler, err);
}

int spooler_finish(struct spooler *spooler, int rc, struct error *err)
{
    rc = rc ?: flush(spooler, err);
    vec_free(&spooler->bytes);
    return rc;
}

int spool_settle(struct spool *spool, struct outcome *outcome, struct error *err)
{
    const struct team *team = outcome->team;
    team_share_ranges(team, spool->of_input, sizeof *spool->of_input, outcome->inputs->own);
    for (size_t i = 0; i < outcome->inputs->files.count; i++) {
        uint64_t count = spool->of_input[i];
        spool->of_input[i] = spool->total;
        spool->total += count;
    }
    if (!spool->total)
        return 0;
    struct profile *profile = outcome->profile;
    if (!profile->draft.timelines.count) {
        profile->draft.timelines.count = profile->draft.timelines.capacity =
            profile->draft.threads.count;
        profile->draft.timelines.at =
            alloc_zeroed(profile->draft.threads.count, sizeof(struct db_timeline));
    }
    enum bulk_kind kind = (enum bulk_kind)spool->kind;
    int rc = team_leads(team) ? bulk_create(kind, spool->total * spool->record_size, err) : 0;
    return team_agree(team, rc, err)
               ?: shelf_open(&spool->shelf, SHELF_OWN, err)
               ?: bulk_open(&spool->file, kind, true, err);
}

/* Where one process's writing stands. */
struct unwinding {
    struct spool *spool;
    const struct emission *emission;
    spool_translate *translate;
    void *state;
    size_t thread; /* the next, of the profile's */
    uint64_t next; /* record, in the file */
};

static void add_thread(struct unwinding *at, const void *records, size_t count, bool is_thinned)
{
    struct db_timeline *timeline =
        &at->emission->outcome->profile->draft.timelines.at[at->thread++];
    timeline->extents[at->spool->kind] = timeline_extent(at->spool->kind, at->next, records, count);
    timeline->is_thinned |= is_thinned;
    at->next += count;
}

static void skip_to_thread(struct unwinding *at, size_t thread)
{
    while (at->thread < thread)
        add_thread(at, "", 0, false);
}

static int write_parcel(struct unwinding *at, struct cursor in, struct error *err)
{
    size_t record_size = at->spool->record_size;
    struct unwritten *unwritten = &at->spool->unwritten[team_worker()];
    parcel *records = &unwritten->records;
    int rc = 0;
    if (records->count >= LARGE_PARCEL_BYTES ||
        unwritten->offset + records->count != at->next * record_size) {
        rc = write_records(at->spool, unwritten, err);
        unwritten->offset = at->next * record_size;
    }
    vec_reserve(records, records->count + in.left);
    while (rc == 0 && in.left) {
        struct heading heading;
        parcel_take(&in, &heading);
        size_t size = heading.count * record_size;
        void *copy = memcpy(records->at + records->count, parcel_take_bytes(&in, size), size);
        records->count += size;
        skip_to_thread(at, at->emission->first_thread + heading.thread);
        rc = at->translate(at->state, at->emission, at->thread, copy, heading.count, err);
        add_thread(at, copy, heading.count, heading.is_thinned);
    }
    return rc;
}

int spool_emit(struct spool *spool, const struct emission *emission, spool_translate *translate,
               void *state, struct error *err)
{
    if (!spool->total)
        return 0;
    size_t input = emission->input;
    struct unwinding at = {
        spool, emission, translate, state, emission->first_thread, spool->of_input[input]};
    shelf_entries parcels = shelf_between(&spool->shelf, input << 32, (input + 1) << 32);
    for (size_t i = 0; i < parcels.count; i++)
        if (write_parcel(&at, shelf_read(&spool->shelf, &parcels.at[i]), err) < 0)
            return -1;
    skip_to_thread(&at, emission->outcome->first_thread_of_input[input + 1]);
    return 0;
}
