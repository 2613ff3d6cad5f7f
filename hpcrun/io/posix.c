/* SPDX-License-Identifier: BSD-3-Clause */
/* Hooks on the calls that take a descriptor. C++ file streams and Fortran's library use these. */
#include <sys/uio.h>

#include "hpcrun/io/files.h"
#include "hpcrun/io/io.h"
#include "hpcrun/runtime/descriptor.h"

#define TRANSFER(kind, ...) IO_TRANSFER(kind, ssize_t, __VA_ARGS__)
#define AT_OFFSET(kind, name)                                                                      \
    TRANSFER(kind, name, (int fd, void *data, size_t size, off_t at), data, size, at)
#define VECTOR(kind, name)                                                                         \
    TRANSFER(kind, name, (int fd, struct iovec *parts, int count), parts, count)
#define VECTOR_AT(kind, name)                                                                      \
    TRANSFER(kind, name, (int fd, struct iovec *parts, int count, off_t at), parts, count, at)
#define VECTOR_WITH_FLAGS(kind, name)                                                              \
    TRANSFER(kind, name, (int fd, struct iovec *parts, int count, off_t at, int flags), parts,     \
             count, at, flags)

#define TRANSFERS(kind, verb)                                                                      \
    TRANSFER(kind, verb, (int fd, void *data, size_t size), data, size)                            \
    AT_OFFSET(kind, p##verb)                                                                       \
    AT_OFFSET(kind, p##verb##64)                                                                   \
    VECTOR(kind, verb##v)                                                                          \
    VECTOR_AT(kind, p##verb##v)                                                                    \
    VECTOR_AT(kind, p##verb##v64)                                                                  \
    VECTOR_WITH_FLAGS(kind, p##verb##v2)                                                           \
    VECTOR_WITH_FLAGS(kind, p##verb##v64v2)

/* Both ends get the bytes, and the destination gets the time. */
#define COPY(name, parameters, ...)                                                                \
    IO_HOOK(ssize_t, name, parameters)                                                             \
    {                                                                                              \
        struct io_call call = io_begin(IO_WRITE, to);                                              \
        ssize_t result = IO_NEXT(name)(__VA_ARGS__);                                               \
        io_end(call, result);                                                                      \
        io_end(io_begin(IO_READ, from), result);                                                   \
        return result;                                                                             \
    }

#define SYNC(name)                                                                                 \
    IO_HOOK(int, name, (int fd))                                                                   \
    {                                                                                              \
        struct io_call call = io_begin(IO_OTHER, fd);                                              \
        int result = IO_NEXT(name)(fd);                                                            \
        io_end(call, result);                                                                      \
        return result;                                                                             \
    }

#define CLOSING(name, parameters, ...)                                                             \
    IO_HOOK(int, name, parameters)                                                                 \
    {                                                                                              \
        struct io_call call = io_begin_closing(fd);                                                \
        int result = IO_NEXT(name)(__VA_ARGS__);                                                   \
        io_end_closing(call);                                                                      \
        return result;                                                                             \
    }

/* clang-format off */
TRANSFERS(IO_READ, read)
TRANSFERS(IO_WRITE, write)
TRANSFER(IO_READ, __read_chk, (int fd, void *data, size_t size, size_t room), data, size, room)
TRANSFER(IO_READ, __pread_chk, (int fd, void *data, size_t size, off_t at, size_t room),
         data, size, at, room)
TRANSFER(IO_READ, __pread64_chk, (int fd, void *data, size_t size, off_t at, size_t room),
         data, size, at, room)

COPY(sendfile, (int to, int from, off_t *at, size_t size), to, from, at, size)
COPY(sendfile64, (int to, int from, off_t *at, size_t size), to, from, at, size)
COPY(splice, (int from, off_t *from_at, int to, off_t *to_at, size_t size, unsigned flags),
     from, from_at, to, to_at, size, flags)
COPY(copy_file_range, (int from, off_t *from_at, int to, off_t *to_at, size_t size, unsigned flags),
     from, from_at, to, to_at, size, flags)

SYNC(fsync)
SYNC(fdatasync)

CLOSING(close, (int fd), fd)
CLOSING(dup2, (int from, int fd), from, fd)
CLOSING(dup3, (int from, int fd, int flags), from, fd, flags)
/* clang-format on */

/* A program may find these two here though its C library lacks them. */
IO_HOOK(int, close_range, (unsigned first, unsigned last, int flags))
{
    int result =
        IO_NEXT(close_range) ? IO_NEXT(close_range)(first, last, flags) : (errno = ENOSYS, -1);
    files_forget(first, last);
    return result;
}

IO_HOOK(void, closefrom, (int first))
{
    if (IO_NEXT(closefrom))
        IO_NEXT(closefrom)(first);
    else
        descriptor_close_from(first);
    files_forget(first < 0 ? 0 : (unsigned)first, UINT32_MAX);
}
