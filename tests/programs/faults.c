/* SPDX-License-Identifier: BSD-3-Clause */
/* 30,000 page faults in touch_many and 10,000 in touch_few. */
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

__attribute__((always_inline)) static inline void touch(long pages)
{
    long page = sysconf(_SC_PAGESIZE);
    volatile char *block =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)block, pages * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++)
        block[i * page] = 1;
}

APART static void touch_many(void)
{
    touch(30000);
}

APART static void touch_few(void)
{
    touch(10000);
}

int main(void)
{
    touch_many();
    touch_few();
    return 0;
}
