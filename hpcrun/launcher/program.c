/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/program.h"

#include <elf.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/cursor.h"
#include "lib/base/files.h"

enum {
    UNMEASURABLE = 1,
    NOT_EXECUTABLE = 126,
    NOT_FOUND = 127,
};

extern const ElfW(Ehdr) __ehdr_start; /* our own */

static bool is_runnable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* As the shell does: the first that can run, or else the first that exists. */
static char *search_path(const char *name)
{
    char *fallback = NULL;
    for (const char *at = getenv("PATH") ?: "/usr/local/bin:/usr/bin:/bin";; at++) {
        int length = (int)strcspn(at, ":");
        char *path = alloc_format("%.*s/%s", length ? length : 1, length ? at : ".", name);
        if (is_runnable(path)) {
            free(fallback);
            return path;
        }
        if (!fallback && access(path, F_OK) == 0)
            fallback = path;
        else
            free(path);
        at += length;
        if (!*at)
            return fallback;
    }
}

static Elf64_Phdr find_segment(struct cursor file, const Elf64_Ehdr *header, uint32_t type)
{
    Elf64_Phdr segment;
    cursor_take(&file, header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++) {
        cursor_copy(&file, &segment, sizeof segment);
        if (segment.p_type == type)
            return segment;
    }
    return (Elf64_Phdr){0};
}

static int check_elf(struct program *program, struct cursor file, struct error *err)
{
    Elf64_Ehdr header;
    struct cursor start = file;
    cursor_copy(&start, &header, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return error_set(err, "it is a 32-bit program; build it for 64 bits");
    if (header.e_machine != __ehdr_start.e_machine)
        return error_set(err, "it is built for another kind of CPU than this hpcrun");
    const char *base = path_base(program->path);
    bool is_loader = strncmp(base, "ld-", 3) == 0 || strcmp(base, "ld.so") == 0;
    if (!find_segment(file, &header, PT_INTERP).p_type && !is_loader)
        return error_set(err, "it is statically linked, so the runtime cannot be loaded into it; "
                              "link it without -static");
    /* The names of needed libraries are in the first segment. */
    uint64_t size = find_segment(file, &header, PT_LOAD).p_filesz;
    program->uses_asan = size <= file.left && memmem(file.at, size, "libasan.so", 10);
    return 0;
}

/* A script's own faults are left for exec to report, but for the one that it reports obscurely. */
static int check_script(struct cursor file, struct error *err)
{
    const unsigned char *end = memchr(file.at, '\n', file.left);
    if (end && end[-1] == '\r')
        return error_set(err, "the script has Windows line ends; convert it with dos2unix");
    return 0;
}

static int check_privileges(const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return 0;
    if ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
        (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
        (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0))
        return error_set(err, "it gains privileges when it runs, so the loader would refuse the "
                              "runtime; measure a plain copy of it");
    return 0;
}

static int check_contents(struct program *program, struct error *err)
{
    struct mapping file;
    if (mapping_open(&file, program->path, err) < 0)
        return 0; /* one that cannot be read can still run */
    int rc = 0;
    if (file.size > 2 && memcmp(file.data, "#!", 2) == 0)
        rc = check_script(cursor_over(file.data, file.size), err);
    else if (file.size > SELFMAG && memcmp(file.data, ELFMAG, SELFMAG) == 0)
        rc = check_elf(program, cursor_over(file.data, file.size), err)
                 ?: check_privileges(program->path, err);
    mapping_close(&file);
    return rc;
}

int program_find(struct program *out, const char *name, struct error *err)
{
    *out = (struct program){.path = strchr(name, '/') ? alloc_text(name) : search_path(name)};
    if (!out->path || !*name) {
        error_set(err, "%s: command not found%s", name,
                  is_runnable(name) ? "; for the one in this directory, put ./ in front" : "");
        return NOT_FOUND;
    }
    if (access(out->path, F_OK) < 0) {
        error_set(err, "%s: %m", name);
        return NOT_FOUND;
    }
    if (!is_runnable(out->path)) {
        error_set(err, "%s: not an executable file; if it is a program, chmod +x it", out->path);
        return NOT_EXECUTABLE;
    }
    if (check_contents(out, err) == 0)
        return 0;
    error_prefix(err, "cannot measure %s", out->path);
    return UNMEASURABLE;
}
