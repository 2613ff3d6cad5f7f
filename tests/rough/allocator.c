/* SPDX-License-Identifier: BSD-3-Clause */
/* allocator.c - heavy use of whichever malloc the program was given, in threads and across fork. */
#include "rough.h"

#include <dlfcn.h>
#include <malloc.h>

static void *allocating_thread(void *none)
{
    unsigned char *blocks[256] = {0};
    for (unsigned turn = 0; turn < 200000; turn++) {
        unsigned slot = turn * 7 % COUNT(blocks), bytes = 1 + turn * 2654435761U % 4000;
        CHECK(!blocks[slot] || blocks[slot][0] == slot);
        if (turn % 3 == 0) {
            free(blocks[slot]);
            blocks[slot] = memalign(64, bytes);
            CHECK((uintptr_t)blocks[slot] % 64 == 0);
        } else {
            blocks[slot] = realloc(blocks[slot], bytes);
        }
        CHECK(blocks[slot] && malloc_usable_size(blocks[slot]) >= bytes);
        blocks[slot][0] = slot;
    }
    for (int slot = 0; slot < COUNT(blocks); slot++)
        free(blocks[slot]);
    burn(40);
    return none;
}

void allocate(void)
{
    Dl_info provider;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, "malloc_usable_size"), &provider));
    printf("malloc comes from %s\n", basename(provider.dli_fname));

    pthread_t threads[] = {start_thread(allocating_thread), start_thread(allocating_thread)};
    pid_t child = fork();
    if (child == 0) {
        allocating_thread(NULL);
        _exit(0);
    }
    await_child(child);
    for (int i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);
}
