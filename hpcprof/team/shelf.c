/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/team/shelf.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/database/staging.h"

/* Giving pages back walks the page tables of whole files, so a larger shelf does it less often. */
#define LEAST_BYTES_BETWEEN_RELEASES (8 << 20)
#define MOST_RELEASES_PER_PASS 256

/* Writers to one file take turns in the kernel, where few large writes cost far less than many
 * small ones. They also leave larger pages, which are quicker to map and to remove. */
#define BYTES_WRITTEN_AT_ONCE (512 << 10)
#define LARGEST_GATHERED (BYTES_WRITTEN_AT_ONCE / 4)

void shelf_init(struct shelf *out, const struct team *team, const char *name)
{
    *out = (struct shelf){.team = team, .name = name};
}

/* Beside the new database, and not in it. */
static char *file_name(const struct shelf *shelf, uint64_t member)
{
    return alloc_format("../%s.%u", shelf->name, (unsigned)member);
}

static char *file_path(const struct shelf *shelf, uint64_t member)
{
    char *name = file_name(shelf, member), *path = staging_path(name);
    free(name);
    return path;
}

void shelf_free(struct shelf *shelf)
{
    for (int i = 0; shelf->mappings && i < shelf->team->size; i++)
        mapping_close(&shelf->mappings[i]);
    if (shelf->file)
        fclose(shelf->file);
    if (shelf->size) {
        char *path = file_path(shelf, shelf->team->member);
        unlink(path);
        free(path);
    }
    free(shelf->mappings);
    vec_free(&shelf->entries);
    vec_free(&shelf->gathered);
    shelf_init(shelf, shelf->team, shelf->name);
}

static int cannot_write(struct error *err)
{
    return error_set(err, "cannot write a scratch file beside the database: %m");
}

static int write_at(const struct shelf *shelf, const parcel *bytes, uint64_t offset,
                    struct error *err)
{
    if (!bytes->count || files_write_at(fileno(shelf->file), bytes->at, bytes->count, offset))
        return 0;
    return cannot_write(err);
}

static int make_room(struct shelf *shelf, struct shelf_entry *entry, struct error *err)
{
    if (!shelf->file) {
        char *name = file_name(shelf, entry->member);
        shelf->file = staging_create(name, err);
        free(name);
        if (!shelf->file)
            return -1;
    }
    entry->offset = shelf->size;
    shelf->size += entry->size;
    vec_push(&shelf->entries, *entry);
    return 0;
}

int shelf_put(struct shelf *shelf, uint64_t key, const parcel *bytes, struct error *err)
{
    if (!bytes->count)
        return 0;
    struct shelf_entry entry = {key, 0, bytes->count, shelf->team->member};
    bool is_large = bytes->count > LARGEST_GATHERED;
    parcel earlier = {0}; /* what was gathered, if this call is to write it */
    int rc;
#pragma omp critical(shelf)
    {
        if (is_large || shelf->gathered.count + bytes->count > BYTES_WRITTEN_AT_ONCE) {
            earlier = shelf->gathered;
            shelf->gathered = (parcel){0};
        }
        rc = make_room(shelf, &entry, err);
        if (rc == 0 && !is_large) {
            vec_reserve(&shelf->gathered, BYTES_WRITTEN_AT_ONCE);
            memcpy(shelf->gathered.at + shelf->gathered.count, bytes->at, bytes->count);
            shelf->gathered.count += bytes->count;
        }
    }
    rc = rc ?: write_at(shelf, &earlier, entry.offset - earlier.count, err);
    vec_free(&earlier);
    return rc == 0 && is_large ? write_at(shelf, bytes, entry.offset, err) : rc;
}

static int compare_keys(const void *left, const void *right)
{
    return COMPARE(((const struct shelf_entry *)left)->key,
                   ((const struct shelf_entry *)right)->key);
}

static void share_entries(struct shelf *shelf)
{
    parcel message = {0};
    parcel_put_bytes(&message, shelf->entries.at, shelf->entries.count * sizeof *shelf->entries.at);
    team_share(shelf->team, &message);
    free(shelf->entries.at);
    shelf->entries.at = (struct shelf_entry *)message.at;
    shelf->entries.capacity = shelf->entries.count = message.count / sizeof *shelf->entries.at;
}

static int map_file(struct shelf *shelf, const struct shelf_entry *entry, struct error *err)
{
    struct mapping *mapping = &shelf->mappings[entry->member];
    if (mapping->data && entry->offset + entry->size <= mapping->size)
        return 0;
    char *path = file_path(shelf, entry->member);
    int rc = mapping->data ? 0 : mapping_open(mapping, path, err);
    if (rc == 0 && entry->offset + entry->size > mapping->size)
        rc = error_set(err, "%s is shorter than it was written", path);
    free(path);
    return rc;
}

int shelf_open(struct shelf *shelf, enum shelf_reach reach, struct error *err)
{
    int rc = write_at(shelf, &shelf->gathered, shelf->size - shelf->gathered.count, err);
    vec_free(&shelf->gathered);
    /* On a network's file system, others see what was written only once it is closed. */
    if (shelf->file && fclose(shelf->file) != 0 && rc == 0)
        rc = cannot_write(err);
    shelf->file = NULL;
    if (team_agree(shelf->team, rc, err) < 0)
        return -1;
    if (reach != SHELF_OWN)
        share_entries(shelf);
    vec_sort(&shelf->entries, compare_keys);
    shelf->mappings = alloc_zeroed(shelf->team->size, sizeof *shelf->mappings);
    for (size_t i = 0; rc == 0 && i < shelf->entries.count; i++)
        if (reach == SHELF_ALL || shelf->entries.at[i].member == (uint64_t)shelf->team->member)
            rc = map_file(shelf, &shelf->entries.at[i], err);
    for (int i = 0; i < shelf->team->size; i++)
        shelf->mapped_bytes += shelf->mappings[i].size;
    return team_agree(shelf->team, rc, err);
}

shelf_entries shelf_between(const struct shelf *shelf, uint64_t first, uint64_t end)
{
    const struct shelf_entry *all = shelf->entries.at;
    size_t low = lower_bound(&(struct shelf_entry){.key = first}, all, shelf->entries.count,
                             sizeof *all, compare_keys);
    size_t high = low;
    while (high < shelf->entries.count && all[high].key < end)
        high++;
    return (shelf_entries){low < high ? all + low : NULL, high - low};
}

void shelf_count_reading(struct shelf *shelf, size_t bytes)
{
    uint64_t step = LEAST_BYTES_BETWEEN_RELEASES + shelf->mapped_bytes / MOST_RELEASES_PER_PASS;
    uint64_t before = atomic_fetch_add(&shelf->bytes_read, bytes);
    if (before / step == (before + bytes) / step)
        return;
    for (int i = 0; i < shelf->team->size; i++)
        if (shelf->mappings[i].size)
            madvise((void *)shelf->mappings[i].data, shelf->mappings[i].size, MADV_DONTNEED);
}

static const uint64_t nothing;

static const void *bytes_of(const struct shelf *shelf, const struct shelf_entry *entry)
{
    return (const char *)shelf->mappings[entry->member].data + entry->offset;
}

const void *shelf_locate(const struct shelf *shelf, uint64_t key)
{
    shelf_entries found = shelf_between(shelf, key, key + 1);
    return found.at ? bytes_of(shelf, found.at) : &nothing;
}

struct cursor shelf_read(struct shelf *shelf, const struct shelf_entry *entry)
{
    shelf_count_reading(shelf, entry->size);
    return cursor_over(bytes_of(shelf, entry), entry->size);
}

struct cursor shelf_get(struct shelf *shelf, uint64_t key)
{
    shelf_entries found = shelf_between(shelf, key, key + 1);
    return found.at ? shelf_read(shelf, found.at) : cursor_over(&nothing, 0);
}
