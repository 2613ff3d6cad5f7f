/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/unwind/peek.h"

#include <string.h>
#include <sys/uio.h>

#include "hpcrun/runtime/sys.h"

/* The kernel reads the mask before it rejects the request, so the error tells if it could. */
static bool is_readable(uint64_t page)
{
    return page && sys(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) == -EINVAL;
}

bool peek(void *out, uint64_t addr, size_t size)
{
    /* This call is safe even while another thread unmaps the memory, so it comes first. */
    struct iovec to = {out, size}, from = {(void *)addr, size};
    long result = sys(SYS_process_vm_readv, sys(SYS_gettid), &to, 1, &from, 1, 0);
    if (result != -EPERM && result != -ENOSYS) /* as some containers answer */
        return result == (long)size;

    if (addr + size < addr)
        return false;
    for (uint64_t page = addr - addr % PEEK_PAGE; page < addr + size; page += PEEK_PAGE)
        if (!is_readable(page))
            return false;
    memcpy(out, (const void *)addr, size);
    return true;
}

void peek_or_zero(void *out, uint64_t addr, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = PEEK_PAGE - (addr + done) % PEEK_PAGE;
        part = part < size - done ? part : size - done;
        if (!peek((char *)out + done, addr + done, part))
            memset((char *)out + done, 0, part);
    }
}
