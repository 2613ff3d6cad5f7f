/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/unwind/module.h"

#include <link.h>
#include <sys/auxv.h>

#include "hpcrun/runtime/lock.h"
#include "hpcrun/runtime/memory.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/settings.h"
#include "hpcrun/unwind/image.h"
#include "hpcrun/unwind/maps.h"
#include "hpcrun/unwind/peek.h"
#include "lib/base/hash.h"

#define ADD_PATIENCE_NS (200 * NS_PER_MS)
#define ANONYMOUS_LIFETIME_NS (50 * NS_PER_MS)
#define PATH_BLOCK_SIZE ((size_t)64 * 1024)

static struct chunks modules;
static _Atomic uint32_t module_count;
static struct lock add_lock;

struct module *module_by_id(uint32_t id)
{
    return chunks_at(&modules, id, sizeof(struct module));
}

uint32_t modules_count(void)
{
    return module_count;
}

static const char *keep_path(const char *path)
{
    static char *block;
    static size_t left;
    size_t size = strlen(path) + 1;
    if (size > left) {
        left = 0;
        block = memory_map_growth(PATH_BLOCK_SIZE);
        if (!block)
            return NULL;
        left = PATH_BLOCK_SIZE;
    }
    left -= size;
    return memcpy(block + left, path, size);
}

static struct module *publish(struct module *draft, const char *path)
{
    draft->id = module_count + 1;
    if (draft->id > MEASUREMENT_MAX_MODULE)
        return NULL;
    struct module *module = chunks_reach(&modules, draft->id, sizeof *module);
    draft->path = keep_path(path);
    if (!module || !draft->path)
        return NULL;
    memcpy(module, draft, sizeof *module);
    atomic_store(&module_count, draft->id);
    return module;
}

static int add_startup_module(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct module draft = {.permanent = true, .is_executable = module_count == 0};
    if (!image_describe(&draft, info->dlpi_phdr, info->dlpi_phnum, info->dlpi_addr))
        return 0;

    static struct line path;
    memset(path.text, 0, PATH_MAX);
    if (span_holds(draft.readable[0], getauxval(AT_SYSINFO_EHDR))) {
        draft.kind = MODULE_VDSO;
        line_start(&path, "[vdso]");
    } else if (draft.is_executable) {
        sys(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path.text, PATH_MAX - 1);
    } else {
        /* The loader gives the name that it opened, and the program may change directory. */
        bool relative = info->dlpi_name[0] != '/' && sys(SYS_getcwd, path.text, PATH_MAX) > 0;
        path.length = strlen(path.text);
        line_add(&path, relative ? "/" : "");
        line_add(&path, info->dlpi_name + (strncmp(info->dlpi_name, "./", 2) == 0 ? 2 : 0));
    }
    if (span_holds(draft.code, (uint64_t)modules_start) || strstr(path.text, "/" MUTEXES_FILE))
        draft.kind = MODULE_RUNTIME;
    publish(&draft, *path.text ? path.text : "[unknown]");
    return 0;
}

void modules_start(void)
{
    dl_iterate_phdr(add_startup_module, NULL);
}

void modules_after_fork(void)
{
    lock_release(&add_lock);
}

bool modules_include(const char *name_prefix)
{
    for (uint32_t id = 1; id <= module_count; id++) {
        const char *slash = strrchr(module_by_id(id)->path, '/');
        if (slash && strncmp(slash + 1, name_prefix, strlen(name_prefix)) == 0)
            return true;
    }
    return false;
}

bool modules_include_anonymous(void)
{
    uint32_t id = module_count;
    while (id && module_by_id(id)->kind != MODULE_ANONYMOUS)
        id--;
    return id != 0;
}

static bool fingerprint_matches(const struct module *module, const void *bytes)
{
    size_t size = module->fingerprint.end - module->fingerprint.start;
    return hash_bytes(0, bytes, size) == module->fingerprint_hash;
}

bool module_is_current(const struct module *module)
{
    if (module->permanent)
        return true;
    if (module->kind == MODULE_ANONYMOUS)
        return monotonic_ns() - module->checked_ns < ANONYMOUS_LIFETIME_NS;
    unsigned char bytes[IMAGE_MAX_FINGERPRINT];
    struct span at = module->fingerprint;
    return peek(bytes, at.start, at.end - at.start) && fingerprint_matches(module, bytes);
}

int module_open_file(const struct module *module)
{
    if (module->kind == MODULE_VDSO || module->kind == MODULE_ANONYMOUS)
        return -1;
    /* The link still leads to an executable that was rebuilt while it ran. */
    int fd = sys_open(module->is_executable ? "/proc/thread-self/exe" : module->path,
                      O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return -1;
    unsigned char bytes[IMAGE_MAX_FINGERPRINT] = {0};
    long size = (long)(module->fingerprint.end - module->fingerprint.start);
    if (sys(SYS_pread64, fd, bytes, size, module->fingerprint_offset) == size &&
        fingerprint_matches(module, bytes))
        return fd;
    sys(SYS_close, fd);
    return -1;
}

bool module_can_read(const struct module *module, uint64_t addr, size_t size)
{
    for (size_t i = 0; i < sizeof module->readable / sizeof *module->readable; i++)
        if (span_holds(module->readable[i], addr))
            return size <= module->readable[i].end - addr;
    return false;
}

static const struct module *find_known(uint64_t addr)
{
    for (uint32_t id = module_count; id > 0; id--) {
        const struct module *module = module_by_id(id);
        if (span_holds(module->code, addr) && module_is_current(module))
            return module;
    }
    return NULL;
}

static const struct module *add_anonymous(const struct map_entry *entry)
{
    struct module *module = NULL;
    for (uint32_t id = module_count; id > 0 && !module; id--) {
        struct module *known = module_by_id(id);
        if (known->kind == MODULE_ANONYMOUS && known->code.start == entry->start &&
            known->code.end == entry->end)
            module = known;
    }
    if (!module) {
        struct module draft = {
            .kind = MODULE_ANONYMOUS, .bias = entry->start, .code = {entry->start, entry->end}};
        struct line name;
        line_start(&name, "[anonymous 0x");
        line_add_number(&name, entry->start, 16, 1);
        line_add(&name, "]");
        module = publish(&draft, name.text);
    }
    if (module)
        module->checked_ns = monotonic_ns();
    return module;
}

static const struct module *add_mapped(uint64_t addr)
{
    struct map_entry entry;
    if (!maps_find(&entry, addr) || !entry.executable)
        return NULL;
    struct module draft = {0};
    if (entry.header_addr && image_describe_mapped(&draft, &entry, addr))
        return publish(&draft, entry.path);
    return add_anonymous(&entry);
}

const struct module *module_find(uint64_t addr)
{
    const struct module *module = find_known(addr);
    char byte;
    if (module || !peek(&byte, addr, 1) || !lock_wait(&add_lock, ADD_PATIENCE_NS))
        return module;
    module = find_known(addr) ?: add_mapped(addr);
    lock_release(&add_lock);
    return module;
}

const struct module *module_kernel(void)
{
    static const struct module *_Atomic kernel;
    if (!kernel && lock_wait(&add_lock, ADD_PATIENCE_NS)) {
        if (!kernel)
            kernel = publish(&(struct module){.kind = MODULE_KERNEL}, KERNEL_MODULE_PATH);
        lock_release(&add_lock);
    }
    return kernel;
}
