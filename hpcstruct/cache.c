/* SPDX-License-Identifier: BSD-3-Clause */
/* An entry is a header, the three arrays as they lie in memory, and a CRC-32 of all that. */
#include "hpcstruct/cache.h"

#include <inttypes.h>
#include <libdeflate.h>

#include "lib/base/hash.h"
#include "lib/base/new_file.h"

/* Raise the number when the layout changes, or what is recovered from the same binary. */
#define CACHE_TAG "plumbline structure 3 " PACKAGE_VERSION

struct cache_header {
    char tag[48];
    uint64_t complete, scope_count, statement_count, string_size;
};

char *structure_default_cache_dir(void)
{
    const char *chosen = getenv("HPCTOOLKIT_HPCSTRUCT_CACHE"), *xdg = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen && *chosen)
        return alloc_text(chosen);
    if (xdg && *xdg == '/')
        return alloc_format("%s/plumbline", xdg);
    return home && *home ? alloc_format("%s/.cache/plumbline", home) : NULL;
}

/* Stripping keeps the build id, so the sections are part of the key. */
static uint64_t hash_file(uint64_t hash, const struct elf_file *file)
{
    if (file->elf && !*file->build_id)
        return hash_bytes(hash, file->mapping.data, file->mapping.size);
    for (size_t i = 0; i < file->sections.count; i++)
        hash = hash_bytes(hash, &file->sections.at[i].header, sizeof(GElf_Shdr));
    return hash_mix(hash, file->mapping.size);
}

char *cache_entry_path(const char *cache_dir, const struct elf_file *binary,
                       const struct debug_files *files)
{
    uint64_t hash = hash_file(hash_file(hash_file(0, binary), &files->separate), &files->shared);
    return alloc_format("%s/structure/%.128s-%016" PRIx64, cache_dir,
                        *binary->build_id ? binary->build_id : "none", hash);
}

static bool is_string(const struct structure *structure, uint32_t offset)
{
    return !offset || offset < structure->strings.bytes.count;
}

static bool scopes_are_sound(const struct structure *structure)
{
    uint32_t function = SCOPE_NONE;
    for (size_t i = 0; i < structure->scopes.count; i++) {
        const struct scope *scope = &structure->scopes.at[i];
        if (scope->kind == SCOPE_FUNCTION && scope->parent == SCOPE_NONE)
            function = i;
        else if ((scope->kind != SCOPE_INLINE && scope->kind != SCOPE_LOOP) ||
                 scope->parent < function || scope->parent >= i)
            return false;
        if (!is_string(structure, scope->name) || !is_string(structure, scope->link_name) ||
            !is_string(structure, scope->file) || !is_string(structure, scope->call_file))
            return false;
    }
    return true;
}

static bool statements_are_sound(const struct structure *structure)
{
    uint64_t end_addr = 0;
    for (size_t i = 0; i < structure->statements.count; i++) {
        const struct statement *statement = &structure->statements.at[i];
        if (statement->start_addr < end_addr || statement->end_addr <= statement->start_addr ||
            statement->scope >= structure->scopes.count || !is_string(structure, statement->file))
            return false;
        end_addr = statement->end_addr;
    }
    return true;
}

#define READ_ARRAY(vec, bytes, wanted)                                                             \
    do {                                                                                           \
        if ((wanted) > (bytes)->left / sizeof *(vec)->at) {                                        \
            cursor_fail(bytes);                                                                    \
        } else if (wanted) {                                                                       \
            vec_reserve(vec, wanted);                                                              \
            (vec)->count = (wanted);                                                               \
            cursor_copy(bytes, (vec)->at, (wanted) * sizeof *(vec)->at);                           \
        }                                                                                          \
    } while (0)

bool cache_parse(struct structure *out, bool *complete, struct cursor bytes)
{
    static const struct cache_header expected = {.tag = CACHE_TAG};
    struct cache_header header;
    *out = (struct structure){0};
    cursor_copy(&bytes, &header, sizeof header);
    if (memcmp(header.tag, expected.tag, sizeof header.tag) != 0)
        return false;
    READ_ARRAY(&out->scopes, &bytes, header.scope_count);
    READ_ARRAY(&out->statements, &bytes, header.statement_count);
    READ_ARRAY(&out->strings.bytes, &bytes, header.string_size);
    if (bytes.failed || bytes.left ||
        (header.string_size && out->strings.bytes.at[header.string_size - 1]) ||
        !scopes_are_sound(out) || !statements_are_sound(out)) {
        structure_free(out);
        return false;
    }
    *complete = header.complete;
    return true;
}

bool cache_load(struct structure *out, bool *complete, const char *path)
{
    struct mapping file;
    struct error ignored;
    if (mapping_open(&file, path, &ignored) < 0)
        return false;
    struct cursor rest = cursor_over(file.data, file.size);
    struct cursor body = cursor_split(&rest, file.size - sizeof(uint32_t));
    bool loaded = !rest.failed &&
                  cursor_uint(&rest, 4) == libdeflate_crc32(0, body.at, body.left) &&
                  cache_parse(out, complete, body);
    mapping_close(&file);
    return loaded;
}

static uint32_t write_summed(FILE *out, uint32_t crc, const void *data, size_t size)
{
    if (!size)
        return crc;
    fwrite(data, 1, size, out);
    return libdeflate_crc32(crc, data, size);
}

void cache_store(const struct structure *structure, bool complete, const char *path)
{
    struct error ignored;
    struct new_file file;
    char *directory = alloc_format("%.*s", (int)(path_base(path) - path), path);
    int rc = files_make_directories(directory, &ignored);
    free(directory);
    if (rc < 0 || new_file_open(&file, path, &ignored) < 0)
        return;
    struct cache_header header = {CACHE_TAG, complete, structure->scopes.count,
                                  structure->statements.count, structure->strings.bytes.count};
    uint32_t crc = write_summed(file.stream, 0, &header, sizeof header);
    crc = write_summed(file.stream, crc, structure->scopes.at,
                       header.scope_count * sizeof(struct scope));
    crc = write_summed(file.stream, crc, structure->statements.at,
                       header.statement_count * sizeof(struct statement));
    crc = write_summed(file.stream, crc, structure->strings.bytes.at, header.string_size);
    fwrite(&crc, sizeof crc, 1, file.stream);
    new_file_commit(&file, &ignored);
}
