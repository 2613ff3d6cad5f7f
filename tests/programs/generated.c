/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs two copies of generated code that has a frame record and ends in an indirect jump, so that
 * only the frame pointer leads out of it. The first is named in a perf map. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

/* push %rbp; mov %rsp,%rbp; call *%rdi; lea 2(%rip),%rax; jmp *%rax; pop %rbp; ret */
static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x48, 0x8d, 0x05,
                                     2,    0,    0,    0,    0xff, 0xe0, 0x5d, 0xc3};

APART static void called_back(void)
{
    burn(0.5);
}

static void *generate(void)
{
    long page = sysconf(_SC_PAGESIZE);
    void *block = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(block, code, sizeof code);
    mprotect(block, page, PROT_READ | PROT_EXEC);
    return block;
}

int main(void)
{
    void *named = generate(), *unnamed = generate();
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx %zx jitted <hot> loop\n", (unsigned long)named, sizeof code);
    fclose(map);
    puts(path);
    ((void (*)(void (*)(void)))named)(called_back);
    ((void (*)(void (*)(void)))unnamed)(called_back);
    return 0;
}
