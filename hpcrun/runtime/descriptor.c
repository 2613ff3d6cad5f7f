/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/descriptor.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hpcrun/runtime/sys.h"

/* Older headers lack these, which are the same on every CPU. */
enum {
    CALL_PIDFD_OPEN = 434,
    CALL_CLOSE_RANGE = 436,
    CALL_PIDFD_GETFD = 438,
    CLOSE_IN_A_COPY = 2,
};

__thread bool descriptor_table_is_own;

static uint64_t soft_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    sys(SYS_prlimit64, 0, resource, NULL, &limit);
    return limit.rlim_cur;
}

int descriptor_move_high(int fd)
{
    /* No higher than 1024, as the kernel's table grows to the highest number and fork copies it. */
    uint64_t top = soft_limit(RLIMIT_NOFILE);
    top = top < 1024 ? top : 1024;
    for (uint64_t gap = top / 16 + 1; gap < top; gap *= 2) {
        long high = sys(SYS_fcntl, fd, F_DUPFD_CLOEXEC, top - gap);
        if (high >= 0) {
            sys(SYS_close, fd);
            return (int)high;
        }
    }
    return fd;
}

uint64_t descriptor_limit(void)
{
    return soft_limit(RLIMIT_NOFILE);
}

bool descriptor_size_is_allowed(uint64_t size)
{
    return size <= soft_limit(RLIMIT_FSIZE);
}

int descriptor_write(int fd, const void *bytes, size_t size)
{
    struct stat status = {0};
    if (sys(SYS_fstat, fd, &status) == 0 && S_ISREG(status.st_mode) &&
        !descriptor_size_is_allowed((uint64_t)status.st_size + size))
        return -EFBIG;
    for (size_t done = 0; done < size;) {
        long written = sys(SYS_write, fd, (const char *)bytes + done, size - done);
        if (written <= 0 && written != -EINTR)
            return written ? (int)written : -EIO;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

void descriptor_close_from(int first)
{
    for (uint64_t fd = (uint64_t)first, end = soft_limit(RLIMIT_NOFILE); fd < end; fd++)
        sys(SYS_close, fd);
}

void descriptor_leave_table(void)
{
    descriptor_table_is_own = sys(CALL_CLOSE_RANGE, 0, ~0u, CLOSE_IN_A_COPY) == 0;
    if (!descriptor_table_is_own && sys(SYS_unshare, CLONE_FILES) == 0) {
        descriptor_table_is_own = true;
        descriptor_close_from(0);
    }
}

int descriptor_for_errors(void)
{
    if (!descriptor_table_is_own)
        return STDERR_FILENO;
    long self = sys(CALL_PIDFD_OPEN, sys(SYS_getpid), 0);
    long fd = sys(CALL_PIDFD_GETFD, self, STDERR_FILENO, 0);
    sys(SYS_close, self);
    return (int)fd;
}
