/* SPDX-License-Identifier: BSD-3-Clause */
/* threads.c - the processes and threads of an imported database. */
#include "lib/database/import/import.h"
#include "lib/database/import/importer.h"

static int compare_keys(const void *left, const void *right)
{
    return compare_thread_keys(left, right);
}

static int compare_parts(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    return compare_thread_keys(&a->thread, &b->thread) ?: COMPARE(a->group, b->group)
                                                              ?: strcmp(a->name, b->name);
}

static void collect_keys(struct importer *importer)
{
    const struct experiment *experiment = &importer->experiment;
    for (size_t i = 0; i < importer->parts.count; i++)
        vec_push(&importer->keys, importer->parts.at[i].thread);
    for (size_t i = 0; i < experiment->columns.count; i++)
        if (experiment->columns.at[i].is_of_thread)
            vec_push(&importer->keys, experiment->columns.at[i].thread);
    vec_sort(&importer->keys, compare_keys);
    size_t kept = 0;
    for (size_t i = 0; i < importer->keys.count; i++)
        if (!kept || compare_thread_keys(&importer->keys.at[kept - 1], &importer->keys.at[i]) != 0)
            importer->keys.at[kept++] = importer->keys.at[i];
    importer->keys.count = kept;
}

static void add_thread(struct draft *draft, uint32_t number, uint32_t name)
{
    vec_push(&draft->threads, (struct db_thread){(uint32_t)draft->processes.count - 1, number,
                                                 .name = name, .last_context = DATABASE_NONE});
}

void import_threads(struct importer *importer)
{
    struct draft *draft = importer->draft;
    vec_sort(&importer->parts, compare_parts);
    collect_keys(importer);
    size_t next = 0;
    for (size_t i = 0; i < importer->keys.count; i++) {
        const struct thread_key *key = &importer->keys.at[i];
        if (!i || key->rank != key[-1].rank || key->process != key[-1].process)
            vec_push(&draft->processes,
                     (struct db_process){.rank = (int32_t)key->rank, .name = draft->title});
        add_thread(draft, key->number, 0);
        draft->world_size = key->rank + 1;
        struct db_process *process = &draft->processes.at[draft->processes.count - 1];
        for (const struct part *part; import_next_part(importer, i, &next, &part);)
            if (part->pid) {
                process->pid = part->pid;
                process->host = draft_format(draft, "%08x", part->host);
            }
    }
}

uint32_t import_all_threads(struct importer *importer)
{
    struct draft *draft = importer->draft;
    if (draft->threads.count == importer->keys.count) {
        uint32_t name = draft_text(draft, IMPORT_ALL_THREADS);
        vec_push(&draft->processes, (struct db_process){.rank = -1, .name = name});
        add_thread(draft, 0, name);
        draft->threads.at[importer->keys.count].first_value = draft->values.count;
    }
    return (uint32_t)importer->keys.count;
}
