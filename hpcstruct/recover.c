/* SPDX-License-Identifier: BSD-3-Clause */
/* recover.c - answers a request from the cache, and analyses what the cache lacks. */
#include "hpcstruct/analyse.h"
#include "hpcstruct/cache.h"

struct recovery {
    struct structure_request request;
    struct elf_file binary;
    struct debug_files files;
    struct pieces pieces; /* the cache's entry first, if it has one */
    char *entry_path;     /* NULL for no cache */
    bool cache_is_complete;
};

static size_t count_scopes(const struct pieces *pieces)
{
    size_t count = 0;
    for (size_t i = 0; i < pieces->list.count; i++)
        count += pieces->list.at[i].scopes.count;
    return count;
}

static int analyse_missing(struct recovery *recovery, struct structure *notes, struct error *err)
{
    struct structure_request request = recovery->request;
    VEC(uint64_t) missing = {0};
    if (request.addrs && recovery->pieces.list.count) {
        for (size_t i = 0; i < request.addr_count; i++)
            if (!structure_find(&recovery->pieces.list.at[0], request.addrs[i]))
                vec_push(&missing, request.addrs[i]);
        if (!missing.count)
            return 0;
        request.addrs = missing.at;
        request.addr_count = missing.count;
    }
    int rc = analyse_binary(&recovery->pieces, &recovery->binary, &recovery->files, &request, notes,
                            err);
    vec_free(&missing);
    return rc;
}

static void update_cache(const struct recovery *recovery, const struct structure *result,
                         bool had_entry)
{
    if (!had_entry || !recovery->request.addrs) {
        cache_store(result, !recovery->request.addrs, recovery->entry_path);
        return;
    }
    struct structure all = {0};
    pieces_merge(&all, &recovery->pieces, NULL, 0);
    cache_store(&all, false, recovery->entry_path);
    structure_free(&all);
}

static int recover(struct structure *out, struct recovery *recovery, struct error *err)
{
    const struct structure_request *request = &recovery->request;
    if (request->build_id && *request->build_id &&
        strcmp(request->build_id, recovery->binary.build_id) != 0)
        return error_set(err, "%s is not the build that was measured: its build id is '%s', not %s",
                         request->path, recovery->binary.build_id, request->build_id);
    debug_files_find(&recovery->files, &recovery->binary, request->original_path, out);

    struct structure cached;
    if (request->cache_dir) {
        recovery->entry_path =
            cache_entry_path(request->cache_dir, &recovery->binary, &recovery->files);
        if (cache_load(&cached, &recovery->cache_is_complete, recovery->entry_path))
            vec_push(&recovery->pieces.list, cached);
    }
    size_t cached_scopes = count_scopes(&recovery->pieces), warnings = out->warnings.count;
    if (!recovery->cache_is_complete && analyse_missing(recovery, out, err) < 0)
        return -1;
    pieces_merge(out, &recovery->pieces, request->addrs, request->addr_count);
    /* What was lost may be mended, and must be said again until it is. */
    if (recovery->entry_path && count_scopes(&recovery->pieces) > cached_scopes &&
        out->warnings.count == warnings)
        update_cache(recovery, out, cached_scopes > 0);
    out->build_id = strtab_add(&out->strings, recovery->binary.build_id);
    return 0;
}

int structure_recover(struct structure *out, const struct structure_request *request,
                      struct error *err)
{
    struct recovery recovery = {.request = *request};
    if (!request->original_path)
        recovery.request.original_path = request->path;
    *out = (struct structure){0};
    if (elf_file_open(&recovery.binary, request->path, err) < 0)
        return -1;
    int rc = recover(out, &recovery, err);
    if (rc < 0)
        structure_free(out);
    free(recovery.entry_path);
    pieces_free(&recovery.pieces);
    debug_files_close(&recovery.files);
    elf_file_close(&recovery.binary);
    return rc;
}
