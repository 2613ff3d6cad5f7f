/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"

static int map_descriptor(struct mapping *out, int fd, struct error *err)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_set(err, "%m");
    if (!S_ISREG(status.st_mode))
        return error_set(err, "not a regular file");
    size_t size = (size_t)status.st_size;
    const void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : "";
    if (data == MAP_FAILED)
        return error_set(err, "%m");
    *out = (struct mapping){data, size};
    return 0;
}

int mapping_open(struct mapping *out, const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a FIFO must not hang us */
    int rc = map_descriptor(out, fd, err);
    if (fd >= 0)
        close(fd);
    return rc < 0 ? error_prefix(err, "%s", path) : 0;
}

void mapping_close(struct mapping *mapping)
{
    if (mapping->size)
        munmap((void *)mapping->data, mapping->size);
    *mapping = (struct mapping){"", 0};
}

bool files_write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t part = pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (part <= 0)
            return false;
        done += (size_t)part;
    }
    return true;
}

ptrdiff_t files_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    size_t done = 0;
    for (ssize_t part = 1; part && done < size; done += (size_t)part)
        if ((part = pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done))) < 0)
            return -1;
    return (ptrdiff_t)done;
}

int files_make_directories(const char *path, struct error *err)
{
    char *partial = alloc_format("%s/", path);
    int rc = 0;
    for (char *slash = partial; rc == 0 && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(partial, 0777) < 0 && errno != EEXIST)
            rc = error_set(err, "cannot create %s: %m", partial);
        *slash = '/';
    }
    free(partial);
    return rc;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int files_remove_tree(const char *path, struct error *err)
{
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0)
        return error_set(err, "cannot remove %s: %m", path);
    return 0;
}

uint64_t files_mtime_ns(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0 || status.st_mtim.tv_sec < 0)
        return 0;
    return (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
}

bool files_are_same(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_beside_self(const char *relative)
{
    char self[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", self, sizeof self - 1);
    self[length < 0 ? 0 : length] = '\0';
    return alloc_format("%s/%s", dirname(self), relative);
}

bool path_is_mpi_library(const char *path)
{
    static const char *const prefixes[] = {"libmpi.", "libmpi_", "libmpich", "libmpifort"};
    const char *name = path_base(path);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return !strstr(name, "cxx");
    return false;
}
