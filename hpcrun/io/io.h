/* SPDX-License-Identifier: BSD-3-Clause */
/* io.h - what the I/O hooks share. A hook makes its call outside the guard, as that may block or be
 * cancelled, and books it afterwards.
 * Holds: each byte is counted where the program, or its language's library, hands it to the C
 *        library. The C library's own calls pass no hook, so none is counted twice. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/sys.h"

enum io_kind {
    IO_READ,
    IO_WRITE,
    IO_OTHER, /* a flush, a seek or a close, which only takes time */
};

struct io_call {
    enum io_kind kind;
    int fd;
    uint64_t start_ns;
    const char *path; /* set beforehand by a call that closes `fd` */
};

static inline struct io_call io_begin(enum io_kind kind, int fd)
{
    return (struct io_call){kind, fd, monotonic_ns(), NULL};
}

/* For a call that closes the descriptor. It has no cost unless the file was read or written. */
struct io_call io_begin_closing(int fd);
void io_end_closing(struct io_call call);

/* `bytes` is negative after a failure. Leaves errno alone. */
void io_end(struct io_call call, ssize_t bytes);

/* Bytes that moved with no call. */
void io_add_bytes(struct io_call call, size_t bytes);

struct io_symbol {
    void *next;
    const char *name;
};

void io_resolve(void);

/* Begins the definition of an export. The C name differs, as headers redirect or inline these. */
#define IO_HOOK(type, name, parameters)                                                            \
    __attribute__((used, section("io_symbols"),                                                    \
                   aligned(8))) static struct io_symbol symbol_##name = {NULL, #name};             \
    HOOK type hook_##name parameters __asm__(#name);                                               \
    HOOK type hook_##name parameters

/* A hook can run before the runtime's constructor. */
#define IO_NEXT(name)                                                                              \
    (__atomic_load_n(&symbol_##name.next, __ATOMIC_RELAXED) ? (void)0 : io_resolve(),              \
     (__typeof__(&hook_##name))__atomic_load_n(&symbol_##name.next, __ATOMIC_RELAXED))

/* Exports a function whose first parameter is `fd`, and which returns the bytes that it moved. */
#define IO_TRANSFER(kind, type, name, parameters, ...)                                             \
    IO_HOOK(type, name, parameters)                                                                \
    {                                                                                              \
        struct io_call call = io_begin(kind, fd);                                                  \
        type result = IO_NEXT(name)(fd, __VA_ARGS__);                                              \
        io_end(call, result);                                                                      \
        return result;                                                                             \
    }
