/* SPDX-License-Identifier: BSD-3-Clause */
/* 10,000 page faults, the first 9,000 with every signal blocked behind the C library's back. */
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGES = 10000,
    BLOCKED_PAGES = 9000,
};

int main(void)
{
    long page = sysconf(_SC_PAGESIZE);
    uint64_t all = UINT64_MAX;
    volatile char *block =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)block, PAGES * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < PAGES; i++) {
        if (i == 0 || i == BLOCKED_PAGES)
            syscall(SYS_rt_sigprocmask, i ? SIG_UNBLOCK : SIG_BLOCK, &all, NULL, sizeof all);
        block[i * page] = 1;
    }
    return 0;
}
