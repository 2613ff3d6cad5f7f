/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/profile.h"

void profile_note(struct profile *profile, const char *name, const char *text)
{
    struct db_quality row = {.process = DATABASE_NONE, .name = profile_text(profile, name)};
    row.text = profile_text(profile, text);
    vec_push(&profile->quality, row);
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
}
