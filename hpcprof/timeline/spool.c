/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/timeline/spool.h"

#include "lib/database/staging.h"

void spool_init(struct spool *out, enum timeline_kind kind, size_t record_size,
                const struct inputs *inputs, const struct options *options)
{
    *out = (struct spool){kind, record_size, options->dry_run, .input_count = inputs->files.count};
    out->threads = alloc_zeroed(out->input_count, sizeof *out->threads);
}

void spool_free(struct spool *spool)
{
    for (size_t i = 0; i < spool->input_count; i++)
        vec_free(&spool->threads[i]);
    free(spool->threads);
    if (spool->file)
        fclose(spool->file);
}

static int append(struct spool *spool, struct spooled *place, const void *records,
                  struct error *err)
{
    if (!spool->file && !(spool->file = staging_scratch(err)))
        return -1;
    place->offset = ftello(spool->file);
    if (fwrite(records, spool->record_size, place->count, spool->file) != place->count)
        return error_set(err, "cannot write a scratch file beside the database: %m");
    return 0;
}

int spool_add(struct spool *spool, size_t input, const void *records, size_t count, bool is_thinned,
              struct error *err)
{
    struct spooled place = {.count = count, .is_thinned = is_thinned};
    int rc = 0;
    if (count && !spool->is_unused) {
#pragma omp critical(spool)
        rc = append(spool, &place, records, err);
    }
    vec_push(&spool->threads[input], place);
    return rc;
}

static int read_back(const struct spool *spool, struct spooled place, void *records,
                     struct error *err)
{
    if (place.count &&
        (fseeko(spool->file, place.offset, SEEK_SET) < 0 ||
         fread(records, spool->record_size, place.count, spool->file) != place.count))
        return error_set(err, "cannot use a scratch file beside the database: %m");
    return 0;
}

int spool_write(struct spool *spool, struct outcome *outcome, spool_translate *translate,
                void *state, struct error *err)
{
    if (!spool->file)
        return 0;
    struct timeline_writer writer = {.kind = spool->kind};
    VEC(char) records = {0};
    int rc = 0;
    for (size_t input = 0; input < spool->input_count; input++)
        for (size_t i = 0; rc == 0 && i < spool->threads[input].count; i++) {
            struct spooled place = spool->threads[input].at[i];
            size_t thread = outcome->first_thread_of_input[input] + i;
            struct db_timeline *timeline = profile_timeline(outcome->profile, thread);
            timeline->is_thinned |= place.is_thinned;
            vec_reserve(&records, (place.count + 1) * spool->record_size);
            rc = read_back(spool, place, records.at, err)
                     ?: translate(state, input, thread, records.at, place.count, err)
                     ?: timeline_writer_add(&writer, timeline, records.at, place.count, err);
        }
    vec_free(&records);
    struct error later;
    return timeline_writer_close(&writer, rc < 0 ? &later : err) ?: rc;
}
