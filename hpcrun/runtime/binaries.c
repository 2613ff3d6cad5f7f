/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/binaries.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hpcrun/runtime/descriptor.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sys.h"
#include "lib/base/hash.h"

static struct module *to_keep; /* linked by next_to_keep */

/* The kernel maps the whole of the vDSO's file, which ends with its section headers. */
static uint64_t vdso_size(const struct module *module)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)module->readable[0].start;
    return header->e_shoff + (uint64_t)header->e_shnum * header->e_shentsize;
}

static void add_copy_name(struct line *line, const struct module *module)
{
    const char *slash = strrchr(module->path, '/');
    line_add_prefix(line, slash ? slash + 1 : "vdso", 128);
    line_add(line, "-");
    line_add_number(line, module->copy_key, 16, 16);
}

void binaries_describe(struct measurement_writer *out, struct module *module)
{
    struct measurement_module record = {.path = (char *)module->path, .kind = module->kind};
    struct line build_id, copy;
    line_start(&build_id, "");
    size_t id_size = module->has_build_id ? module->fingerprint.end - module->fingerprint.start : 0;
    for (size_t i = 0; i < id_size; i++)
        line_add_number(&build_id, module->build_id[i], 16, 2);
    record.build_id = build_id.text;
    if (span_holds(module->code, process.main_addr))
        record.main_addr = process.main_addr - module->bias;

    int fd = module->kind == MODULE_FILE ? module_open_file(module) : -1;
    if (fd >= 0) {
        struct stat status = {0};
        sys(SYS_fstat, fd, &status);
        sys(SYS_close, fd);
        record.size = (uint64_t)status.st_size;
        record.mtime_ns = timespec_ns(status.st_mtim);
    }
    if (module->kind == MODULE_VDSO || (fd >= 0 && !measurement_is_system_file(module->path))) {
        /* Stripping changes a file's size and keeps its build id. */
        module->copy_key = hash_mix(hash_mix(module->fingerprint_hash, record.size),
                                    module->has_build_id ? 0 : record.mtime_ns);
        line_start(&copy, "");
        add_copy_name(&copy, module);
        record.copy = copy.text;
        if (!module->is_to_keep)
            module->next_to_keep = to_keep, to_keep = module;
        module->is_to_keep = true;
    }
    measurement_write_module(out, module->id, &record);
}

static bool copy_file(int to, int from)
{
    struct stat status = {0};
    if (sys(SYS_fstat, from, &status) < 0 || !descriptor_size_is_allowed((uint64_t)status.st_size))
        return false;
    for (off_t offset = 0; offset < status.st_size;)
        if (sys(SYS_sendfile, to, from, &offset, status.st_size - offset) <= 0)
            return false;
    return true;
}

static bool copy_module(int to, const struct module *module)
{
    if (module->kind == MODULE_VDSO)
        return !descriptor_write(to, (const void *)module->readable[0].start, vdso_size(module));
    int from = module_open_file(module);
    if (from < 0)
        return false;
    bool copied = copy_file(to, from);
    sys(SYS_close, from);
    return copied;
}

/* Of a job's processes, the one that creates the partial file makes the copy. If that fails,
 * hpcprof falls back on the original, which it checks. */
static void keep(const struct module *module)
{
    struct line path, partial;
    line_start(&path, process.directory);
    line_add(&path, "/" MEASUREMENT_BINARIES "/");
    add_copy_name(&path, module);
    if (sys(SYS_faccessat, AT_FDCWD, path.text, F_OK) == 0)
        return;
    line_start(&partial, path.text);
    line_add(&partial, ".part-");
    line_add_number(&partial, process.identity.job_key ?: process.identity.launch_ns >> 36, 16, 1);
    int fd = sys_open(partial.text, O_WRONLY | O_CREAT | O_EXCL);
    if (fd < 0)
        return;
    bool copied = copy_module(fd, module);
    if (sys(SYS_close, fd) < 0 || !copied ||
        sys(SYS_renameat, AT_FDCWD, partial.text, AT_FDCWD, path.text) < 0)
        sys(SYS_unlinkat, AT_FDCWD, partial.text, 0);
}

void binaries_keep_described(void)
{
    for (; to_keep && !process.stopped; to_keep = to_keep->next_to_keep)
        keep(to_keep);
}
