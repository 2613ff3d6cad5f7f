/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/debug_files.h"

#include <dlfcn.h>
#include <libdeflate.h>
#include <unistd.h>

#include "hpcstruct/warnings.h"
#include "lib/base/text.h"

#define DEFAULT_DEBUG_ROOT "/usr/lib/debug"

struct search {
    struct elf_file *found;
    const char *build_id; /* "" if only the checksum is known */
    uint32_t checksum;
    const char *name; /* as the link gives it, or "" */
    char *stale_path; /* the first file that belonged to another build */
};

static const char *debug_root(void)
{
    const char *root = getenv("PLUMBLINE_DEBUG_DIR");
    return root && *root ? root : DEFAULT_DEBUG_ROOT;
}

static bool belongs(const struct search *search, const struct elf_file *file)
{
    if (*search->build_id)
        return strcmp(file->build_id, search->build_id) == 0;
    return libdeflate_crc32(0, file->mapping.data, file->mapping.size) == search->checksum;
}

/* A link may name the stripped binary itself, and mean its namesake in another folder. */
static bool is_useful(const struct elf_file *file)
{
    return elf_file_debug_section(file, "info") || elf_file_debug_section(file, "str") ||
           (elf_file_section(file, ".symtab") && !elf_file_section(file, ".text"));
}

/* Frees `path`. */
static void try_path(struct search *search, char *path)
{
    struct elf_file file;
    struct error ignored;
    if (!search->found->elf && elf_file_open(&file, path, &ignored) == 0) {
        bool useful = is_useful(&file);
        if (useful && belongs(search, &file)) {
            *search->found = file;
        } else {
            if ((useful || file.cut_short) && !search->stale_path)
                search->stale_path = alloc_text(path);
            elf_file_close(&file);
        }
    }
    free(path);
}

static void try_build_id(struct search *search)
{
    const char *id = search->build_id;
    if (strlen(id) > 2)
        try_path(search, alloc_format("%s/.build-id/%.2s/%s.debug", debug_root(), id, id + 2));
}

static void try_beside(struct search *search, const char *path)
{
    if (!*search->name)
        return;
    char *real_path = realpath(path, NULL);
    if (real_path)
        path = real_path;
    int length = path_base(path) - path;
    try_path(search, alloc_format("%.*s%s", length, path, search->name));
    try_path(search, alloc_format("%.*s.debug/%s", length, path, search->name));
    try_path(search, alloc_format("%s/%.*s%s", debug_root(), length, path, search->name));
    free(real_path);
}

/* The client is loaded only when a server is configured, as it brings libcurl and thirty more. */
static void try_debuginfod(struct search *search)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (search->found->elf || !*search->build_id || !urls || !*urls)
        return;
    void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY);
    if (!library)
        return;
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    int (*find)(void *, const char *, int, char **) = dlsym(library, "debuginfod_find_debuginfo");
    void (*end)(void *) = dlsym(library, "debuginfod_end");
    void *client = begin();
    if (!client)
        return;
    char *path;
    int fd = find(client, search->build_id, 0, &path);
    end(client);
    if (fd >= 0) {
        close(fd);
        try_path(search, path);
    }
}

static void run_search(struct search *search, const char *path, const char *original_path,
                       struct structure *notes)
{
    try_build_id(search);
    if (search->name[0] == '/')
        try_path(search, alloc_text(search->name));
    try_beside(search, original_path);
    try_beside(search, path);
    try_debuginfod(search);
    if (!search->found->elf && search->stale_path)
        structure_warn(notes, "%s: ignored %s, which is damaged or belongs to another build",
                       original_path, search->stale_path);
    free(search->stale_path);
}

static struct cursor link_section(const struct elf_file *file, const char *name)
{
    const struct elf_section *section = elf_file_section(file, name);
    return section ? section->bytes : cursor_failed();
}

static void find_separate(struct elf_file *out, const struct elf_file *binary,
                          const char *original_path, struct structure *notes)
{
    struct cursor link = link_section(binary, ".gnu_debuglink");
    struct search search = {.found = out, .build_id = binary->build_id, .name = cursor_text(&link)};
    cursor_take(&link, -(strlen(search.name) + 1) & 3);
    search.checksum = cursor_uint(&link, 4);
    run_search(&search, binary->path, original_path, notes);
}

static void find_shared(struct elf_file *out, const struct elf_file *owner,
                        const char *original_path, struct structure *notes)
{
    struct cursor link = link_section(owner, ".gnu_debugaltlink");
    const char *name = cursor_text(&link);
    if (!link.left)
        return;
    char *build_id = elf_build_id_text(link.at, link.left);
    struct search search = {.found = out, .build_id = build_id, .name = name};
    if (text_starts_with(name, DEFAULT_DEBUG_ROOT))
        try_path(&search, alloc_format("%s%s", debug_root(), name + strlen(DEFAULT_DEBUG_ROOT)));
    run_search(&search, owner->path, original_path, notes);
    if (!out->elf)
        structure_warn(notes, "%s: some inlined functions have no name, as %s is missing",
                       original_path, name);
    free(build_id);
}

void debug_files_find(struct debug_files *out, const struct elf_file *binary,
                      const char *original_path, struct structure *notes)
{
    *out = (struct debug_files){0};
    if (!elf_file_debug_section(binary, "info"))
        find_separate(&out->separate, binary, original_path, notes);
    /* strip leaves the link to a shared file behind. */
    const struct elf_file *owner = out->separate.elf ? &out->separate : binary;
    if (elf_file_debug_section(owner, "info"))
        find_shared(&out->shared, owner, original_path, notes);
}

void debug_files_close(struct debug_files *files)
{
    elf_file_close(&files->separate);
    elf_file_close(&files->shared);
}
