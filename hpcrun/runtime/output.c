/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/output.h"

#include <string.h>
#include <sys/stat.h>

#include "hpcrun/runtime/descriptor.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sys.h"
#include "lib/base/hash.h"

#define MAX_GENERATION 100000

static struct {
    bool exists;
    int fds[2]; /* in the program's table, and in the wall-time watcher's */
    struct stat status;
    struct line path;
} file = {.fds = {-1, -1}};

static int *own_fd(void)
{
    return &file.fds[descriptor_table_is_own];
}

/* strerror is not signal-safe. */
static const char *cause_of(int error)
{
    switch (error) {
    case ENOSPC:
        return "the disk is full";
    case EDQUOT:
        return "the disk quota is spent";
    case EFBIG:
        return "the file size limit is reached";
    case ENOENT:
        return "it is gone";
    case EACCES:
    case EPERM:
    case EROFS:
        return "permission denied";
    default:
        return "input or output failed";
    }
}

static void stop(int error)
{
    if (!atomic_exchange(&process.stopped, true))
        message("cannot write ", file.path.text, ": ", cause_of(error),
                "; measuring has stopped, and the program runs on", NULL);
}

bool output_exists(void)
{
    return file.exists;
}

static bool is_still_open(struct stat *now)
{
    return *own_fd() >= 0 && sys(SYS_fstat, *own_fd(), now) == 0 &&
           now->st_dev == file.status.st_dev && now->st_ino == file.status.st_ino;
}

/* HPCToolkit's <program>-<rank>-<thread>-<host>-<pid>-<generation>, with thread 0. */
static void make_path(unsigned generation)
{
    const struct measurement_identity *self = &process.identity;
    struct line *path = &file.path;
    line_start(path, process.directory);
    line_add(path, "/");
    line_add_prefix(path, (strrchr(self->executable, '/') ?: self->executable - 1) + 1, 128);
    line_add(path, "-");
    line_add_number(path, self->rank < 0 ? 0 : (uint64_t)self->rank, 10, 6);
    line_add(path, "-000-");
    line_add_number(path, (uint32_t)hash_text(0, self->host), 16, 8);
    line_add(path, "-");
    line_add_number(path, self->pid, 10, 1);
    line_add(path, "-");
    line_add_number(path, generation, 10, 1);
    line_add(path, MEASUREMENT_SUFFIX);
}

static int create(void)
{
    int fd = -EEXIST;
    for (unsigned generation = 0; fd == -EEXIST && generation < MAX_GENERATION; generation++) {
        make_path(generation);
        fd = sys_open(file.path.text, O_WRONLY | O_APPEND | O_CREAT | O_EXCL);
    }
    return fd;
}

bool output_open(void)
{
    if (process.stopped)
        return false;
    int *fd = own_fd();
    struct stat now = {0};
    if (is_still_open(&now)) {
        if (now.st_nlink)
            return true;
        sys(SYS_close, *fd); /* it was deleted, and writing on would hide the loss */
    }
    *fd = file.exists ? sys_open(file.path.text, O_WRONLY | O_APPEND) : create();
    if (*fd < 0) {
        if (*fd != -EMFILE && *fd != -ENFILE) /* the program may free one later */
            stop(-*fd);
        return false;
    }
    file.exists = true;
    *fd = descriptor_move_high(*fd);
    sys(SYS_fstat, *fd, &file.status);
    return true;
}

void output_append(const void *bytes, size_t size)
{
    int result = output_open() ? descriptor_write(*own_fd(), bytes, size) : -EBADF;
    if (result == -EBADF && output_open()) /* another thread closed it just now */
        result = descriptor_write(*own_fd(), bytes, size);
    if (result < 0)
        stop(-result);
}

void output_after_fork(void)
{
    if (is_still_open(&(struct stat){0}))
        sys(SYS_close, *own_fd());
    file.fds[0] = file.fds[1] = -1;
    file.exists = false;
}

void output_discard(void)
{
    if (file.exists)
        sys(SYS_unlinkat, AT_FDCWD, file.path.text, 0);
    output_after_fork();
}
