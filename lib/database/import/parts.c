/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/import/parts.h"

#include <dirent.h>
#include <fnmatch.h>

#include "lib/database/format.h"
#include "lib/database/import/import.h"

#define MERGED_END UINT64_C(0xffffffffdeadf00d)
#define MERGED_ENTRY_BYTES 16
#define MAGIC_BYTES 18
#define VERSION_BYTES 5

struct listing {
    const char *directory;
    struct dirent **entries;
    int count;
};

int part_blame(const struct part *part, const char *directory, struct error *err)
{
    return error_prefix(err, "%s/%s", directory, part->name);
}

int part_damaged(const struct part *part, const char *directory, const char *how, struct error *err)
{
    error_set(err, "damaged (%s); copy it again, or remove it to see the rest", how);
    return part_blame(part, directory, err);
}

int compare_thread_keys(const struct thread_key *a, const struct thread_key *b)
{
    return COMPARE(a->rank, b->rank) ?: COMPARE(a->process, b->process)
                                            ?: COMPARE(a->number, b->number);
}

static int read_merged(part_list *parts, struct part whole, struct mapping file,
                       const char *directory, struct error *err)
{
    struct cursor bytes = cursor_over(file.data, file.size);
    uint64_t count = cursor_big_endian(&bytes, 8) & UINT32_MAX;
    struct cursor table = cursor_split(&bytes, count * MERGED_ENTRY_BYTES);
    uint64_t start = file.size - bytes.left, end = file.size - 8;
    cursor_take(&bytes, bytes.left - 8);
    if (cursor_big_endian(&bytes, 8) != MERGED_END || bytes.failed)
        return part_damaged(&whole, directory, "cut short", err);
    for (uint64_t i = 0; i < count; i++) {
        struct part part = whole;
        part.thread.rank = (uint32_t)cursor_big_endian(&table, 4);
        part.thread.number = (uint32_t)cursor_big_endian(&table, 4);
        part.offset = cursor_big_endian(&table, 8);
        if (part.offset < start || part.offset > end || part.thread.rank >= IMPORT_MAX_RANKS)
            return part_damaged(&whole, directory, "its list of threads is impossible", err);
        if (i)
            parts->at[parts->count - 1].size = part.offset - start;
        start = part.offset;
        part.size = end - start;
        part.name = alloc_text(whole.name);
        vec_push(parts, part);
    }
    return 0;
}

static int add_merged(part_list *parts, struct part whole, const char *directory, struct error *err)
{
    struct mapping file;
    if (database_map_file(&file, directory, whole.name, err) < 0)
        return -1;
    int rc = read_merged(parts, whole, file, directory, err);
    mapping_close(&file);
    return rc;
}

/* "PROGRAM-RANK-THREAD-HOST-PID-GENERATION.SUFFIX", in which the program may have dashes too. */
static bool parse_name(struct part *part)
{
    uint32_t *const fields[] = {&part->generation, &part->pid, &part->host, &part->thread.number,
                                &part->thread.rank};
    const char *end = strrchr(part->name, '.');
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *dash = end ? memrchr(part->name, '-', (size_t)(end - part->name)) : NULL;
        if (!dash)
            return false;
        char *stop;
        *fields[i] = (uint32_t)strtoul(dash + 1, &stop, fields[i] == &part->host ? 16 : 10);
        if (stop != end || stop == dash + 1)
            return false;
        end = dash;
    }
    return part->thread.rank < IMPORT_MAX_RANKS;
}

static int compare_processes(const struct part *a, const struct part *b)
{
    return COMPARE(a->thread.rank, b->thread.rank)
               ?: COMPARE(a->host, b->host)
                      ?: COMPARE(a->pid, b->pid) ?: COMPARE(a->generation, b->generation);
}

static int compare_parts(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    return compare_processes(a, b) ?: COMPARE(a->thread.number, b->thread.number)
                                          ?: COMPARE(a->offset, b->offset);
}

/* A rank has several processes if it forked, or if there was no MPI. Names tell them apart; in a
 * merged file, all that shows is that a thread's number comes again. */
static void number_processes(struct part *parts, size_t count, bool is_merged)
{
    if (count)
        qsort(parts, count, sizeof *parts, compare_parts);
    for (struct part *part = parts + 1; part < parts + count; part++) {
        const struct part *last = part - 1;
        bool repeats = part->thread.number == last->thread.number;
        if (part->thread.rank == last->thread.rank && (repeats || !is_merged))
            part->thread.process =
                last->thread.process + (is_merged || compare_processes(last, part) != 0);
    }
}

/* Like hpcviewer, this prefers the merged file: some of the others may be gone. */
static int add_group(part_list *parts, const struct listing *listing, uint32_t group,
                     const char *pattern, char *merged_name, struct error *err)
{
    size_t first = parts->count;
    bool is_merged = false;
    for (int i = 0; i < listing->count; i++)
        is_merged |= !strcmp(listing->entries[i]->d_name, merged_name);
    if (is_merged &&
        add_merged(parts, (struct part){merged_name, .group = group}, listing->directory, err) < 0)
        return -1;
    for (int i = 0; !is_merged && i < listing->count; i++) {
        /* A leading dot is left alone, as macOS puts its own files beside those that it copies. */
        if (fnmatch(pattern, listing->entries[i]->d_name, FNM_PERIOD) != 0)
            continue;
        vec_push(parts, (struct part){alloc_text(listing->entries[i]->d_name), .size = PART_WHOLE,
                                      .group = group});
        if (!parse_name(&parts->at[parts->count - 1])) {
            error_set(err, "its name gives no rank and thread; restore the name, or remove it");
            return part_blame(&parts->at[parts->count - 1], listing->directory, err);
        }
    }
    if (parts->count > first)
        number_processes(parts->at + first, parts->count - first, is_merged);
    return 0;
}

int parts_find(part_list *parts, const struct experiment *experiment, const char *directory,
               struct error *err)
{
    struct listing listing = {.directory = directory};
    listing.count = scandir(directory, &listing.entries, NULL, NULL);
    if (listing.count < 0)
        return error_set(err, "%s: %m", directory);
    int rc = 0;
    for (uint32_t group = 0; rc == 0 && group < experiment->file_patterns.count; group++) {
        char *merged_name = alloc_format("experiment-%u.mdb", group + 1);
        const char *pattern =
            strtab_get(&experiment->draft->strings, experiment->file_patterns.at[group]);
        rc = add_group(parts, &listing, group, pattern, merged_name, err);
        free(merged_name);
    }
    if (rc == 0 && experiment->trace_header_bytes)
        rc = add_group(parts, &listing, GROUP_OF_TRACES, "*.hpctrace", "experiment.mt", err);
    for (int i = 0; i < listing.count; i++)
        free(listing.entries[i]);
    free(listing.entries);
    return rc;
}

void parts_free(part_list *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        free(parts->at[i].name);
    vec_free(parts);
}

int part_open(struct cursor *out, struct mapping *file, const struct part *part,
              const char *directory, struct error *err)
{
    *file = (struct mapping){"", 0};
    if (database_map_file(file, directory, part->name, err) < 0)
        return -1;
    struct cursor bytes = cursor_over(file->data, file->size);
    cursor_take(&bytes, part->offset);
    *out = cursor_split(&bytes, part->size == PART_WHOLE ? bytes.left : part->size);

    const char *newest =
        part->group == GROUP_OF_TRACES ? "HPCRUN-trace______01.01" : "HPCPROF-metricdb__00.10";
    const char *header = cursor_take(out, MAGIC_BYTES + VERSION_BYTES + 1);
    if (!header)
        return part_damaged(part, directory, "cut short", err);
    if (memcmp(header, newest, MAGIC_BYTES) != 0 || header[MAGIC_BYTES + VERSION_BYTES] != 'b')
        return part_damaged(part, directory, "it does not begin as it should", err);
    if (memcmp(header, newest, MAGIC_BYTES + VERSION_BYTES) <= 0)
        return 0;
    error_set(err, "format version %.5s is newer than %s, the last that can be read",
              header + MAGIC_BYTES, newest + MAGIC_BYTES);
    return part_blame(part, directory, err);
}
