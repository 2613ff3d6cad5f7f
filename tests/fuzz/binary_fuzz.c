/* SPDX-License-Identifier: BSD-3-Clause */
/* Recovery from a whole binary: ELF, symbols, stubs, instructions, exception tables and DWARF. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hpcstruct/structure.h"

static void check(const struct structure *structure)
{
    for (size_t i = 0; i < structure->scopes.count; i++) {
        const struct scope *scope = &structure->scopes.at[i];
        assert(scope->kind == SCOPE_FUNCTION ? scope->parent == SCOPE_NONE : scope->parent < i);
    }
    for (size_t i = 0; i < structure->statements.count; i++) {
        const struct statement *statement = &structure->statements.at[i];
        assert(statement->start_addr < statement->end_addr);
        assert(!i || statement[-1].end_addr <= statement->start_addr);
        assert(statement->scope < structure->scopes.count);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsetenv("DEBUGINFOD_URLS");
    int fd = memfd_create("binary", 0);
    if (write(fd, data, size) != (ssize_t)size)
        abort();
    char *path = alloc_format("/proc/self/fd/%d", fd);
    struct structure structure;
    struct error err;
    if (structure_recover(&structure, &(struct structure_request){.path = path, .jobs = 1}, &err) ==
        0) {
        check(&structure);
        FILE *out = fopen("/dev/null", "w");
        structure_write_xml(out, &structure, path, false);
        fclose(out);
        structure_free(&structure);
    }
    free(path);
    close(fd);
    return 0;
}
