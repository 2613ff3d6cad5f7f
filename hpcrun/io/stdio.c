/* SPDX-License-Identifier: BSD-3-Clause */
/* Hooks on stdio, which C++'s standard streams use too. Bytes count as they pass to or from the
 * stream's buffer, so they land on the code that made them rather than on a later flush. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "hpcrun/io/files.h"
#include "hpcrun/io/io.h"

/* -1 for a stream in memory, or with callbacks whose own calls are counted. */
static int descriptor_of(FILE *stream)
{
    int saved_errno = errno, fd = stream ? fileno_unlocked(stream) : -1;
    errno = saved_errno;
    return fd;
}

static void add_advance(struct io_call call, const char *start, const char *from, const char *to)
{
    if (from && start <= from && from < to)
        io_add_bytes(call, (size_t)(to - from));
}

/* The compiler inlines getc_unlocked and putc_unlocked, which then only move the buffer's pointers.
 * Their users keep other threads off the stream, so what moved since the last call is theirs. */
static void count_inlined_bytes(FILE *stream, int fd, const struct open_file *file)
{
    if (!file || file->stream != stream)
        return;
    add_advance(io_begin(IO_READ, fd), stream->_IO_read_base, file->read_position,
                stream->_IO_read_ptr);
    add_advance(io_begin(IO_WRITE, fd), stream->_IO_write_base, file->write_position,
                stream->_IO_write_ptr);
}

static struct io_call begin(enum io_kind kind, FILE *stream)
{
    int fd = descriptor_of(stream);
    const struct open_file *file = files_find(fd);
    if (file && file->is_used_inline)
        count_inlined_bytes(stream, fd, file);
    return io_begin(kind, fd);
}

static struct open_file *note_position(FILE *stream, int fd)
{
    struct open_file *file = files_find(fd);
    if (file) {
        file->stream = stream;
        file->read_position = stream->_IO_read_ptr;
        file->write_position = stream->_IO_write_ptr;
    }
    return file;
}

/* A byte that was pushed back has been counted, and std::cin does that to peek at each. */
static void end(struct io_call call, FILE *stream, ssize_t bytes)
{
    struct open_file *file = note_position(stream, call.fd);
    for (; file && call.kind == IO_READ && file->pushed_back && bytes > 0; bytes--)
        file->pushed_back--;
    io_end(call, bytes > 0 ? bytes : 0);
}

/* `bytes` is an expression of `result`. */
#define STREAM(kind, type, name, parameters, stream, bytes, ...)                                   \
    IO_HOOK(type, name, parameters)                                                                \
    {                                                                                              \
        struct io_call call = begin(kind, stream);                                                 \
        type result = IO_NEXT(name)(__VA_ARGS__);                                                  \
        end(call, stream, (ssize_t)(bytes));                                                       \
        return result;                                                                             \
    }

/* Exports a function with `...`, as a call of its twin that takes a va_list. */
#define VARIADIC(name, twin, parameters, ...)                                                      \
    HOOK int hook_##name parameters __asm__(#name);                                                \
    HOOK int hook_##name parameters                                                                \
    {                                                                                              \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        int result = hook_##twin(__VA_ARGS__, list);                                               \
        va_end(list);                                                                              \
        return result;                                                                             \
    }

/* clang-format off */
#define BLOCK(kind, name)                                                                          \
    STREAM(kind, size_t, name, (void *data, size_t size, size_t count, FILE *stream),              \
           stream, result * size, data, size, count, stream)
#define GET(name) STREAM(IO_READ, int, name, (FILE *stream), stream, result != EOF, stream)
#define PUT(name)                                                                                  \
    STREAM(IO_WRITE, int, name, (int byte, FILE *stream), stream, result != EOF, byte, stream)
#define GET_DELIMITED(name)                                                                        \
    STREAM(IO_READ, ssize_t, name, (char **line, size_t *room, int last, FILE *stream),            \
           stream, result, line, room, last, stream)
#define SEEK(name)                                                                                 \
    STREAM(IO_OTHER, int, name, (FILE *stream, off_t at, int from), stream, 0, stream, at, from)
#define SET_POSITION(name)                                                                         \
    STREAM(IO_OTHER, int, name, (FILE *stream, const void *at), stream, 0, stream, at)

/* Each of these has a twin that takes no lock. */
#define WITH_SUFFIX(suffix)                                                                        \
    BLOCK(IO_READ, fread##suffix)                                                                  \
    BLOCK(IO_WRITE, fwrite##suffix)                                                                \
    GET(fgetc##suffix)                                                                             \
    GET(getc##suffix)                                                                              \
    PUT(fputc##suffix)                                                                             \
    PUT(putc##suffix)                                                                              \
    STREAM(IO_READ, int, getchar##suffix, (void), stdin, result != EOF)                            \
    STREAM(IO_WRITE, int, putchar##suffix, (int byte), stdout, result != EOF, byte)                \
    STREAM(IO_READ, size_t, __fread##suffix##_chk,                                                 \
           (void *data, size_t room, size_t size, size_t count, FILE *stream),                     \
           stream, result * size, data, room, size, count, stream)                                 \
    STREAM(IO_READ, char *, fgets##suffix, (char *line, int size, FILE *stream),                   \
           stream, result ? strlen(result) : 0, line, size, stream)                                \
    STREAM(IO_READ, char *, __fgets##suffix##_chk,                                                 \
           (char *line, size_t room, int size, FILE *stream),                                      \
           stream, result ? strlen(result) : 0, line, room, size, stream)                          \
    STREAM(IO_WRITE, int, fputs##suffix, (const char *text, FILE *stream),                         \
           stream, result == EOF ? 0 : strlen(text), text, stream)                                 \
    STREAM(IO_OTHER, int, fflush##suffix, (FILE *stream), stream, 0, stream)

WITH_SUFFIX()
WITH_SUFFIX(_unlocked)
GET(_IO_getc)
PUT(_IO_putc)
GET_DELIMITED(getdelim)
GET_DELIMITED(__getdelim)
SEEK(fseek)
SEEK(fseeko)
SEEK(fseeko64)
SET_POSITION(fsetpos)
SET_POSITION(fsetpos64)
STREAM(IO_READ, ssize_t, getline, (char **line, size_t *room, FILE *stream),
       stream, result, line, room, stream)
STREAM(IO_WRITE, int, puts, (const char *text), stdout, result == EOF ? 0 : strlen(text) + 1, text)

STREAM(IO_WRITE, int, vfprintf, (FILE *stream, const char *format, va_list list),
       stream, result, stream, format, list)
STREAM(IO_WRITE, int, __vfprintf_chk, (FILE *stream, int flag, const char *format, va_list list),
       stream, result, stream, flag, format, list)
STREAM(IO_WRITE, int, vprintf, (const char *format, va_list list), stdout, result, format, list)
STREAM(IO_WRITE, int, __vprintf_chk, (int flag, const char *format, va_list list),
       stdout, result, flag, format, list)
VARIADIC(fprintf, vfprintf, (FILE *stream, const char *format, ...), stream, format)
VARIADIC(__fprintf_chk, __vfprintf_chk, (FILE *stream, int flag, const char *format, ...),
         stream, flag, format)
VARIADIC(printf, vprintf, (const char *format, ...), format)
VARIADIC(__printf_chk, __vprintf_chk, (int flag, const char *format, ...), flag, format)

IO_TRANSFER(IO_WRITE, int, vdprintf, (int fd, const char *format, va_list list), format, list)
IO_TRANSFER(IO_WRITE, int, __vdprintf_chk, (int fd, int flag, const char *format, va_list list),
            flag, format, list)
VARIADIC(dprintf, vdprintf, (int fd, const char *format, ...), fd, format)
VARIADIC(__dprintf_chk, __vdprintf_chk, (int fd, int flag, const char *format, ...),
         fd, flag, format)
/* clang-format on */

static off_t position_of(FILE *stream)
{
    int saved_errno = errno;
    off_t position = ftello(stream);
    errno = saved_errno;
    return position;
}

/* scanf does not say how much it read. A pipe has no position, so there the buffer's pointers tell,
 * if it was filled at most once. */
static int scan(int (*next)(FILE *, const char *, va_list), FILE *stream, const char *format,
                va_list list)
{
    off_t start = descriptor_of(stream) < 0 ? -1 : position_of(stream);
    const char *from = stream->_IO_read_ptr, *limit = stream->_IO_read_end;
    struct io_call call = begin(IO_READ, stream);
    int result = next(stream, format, list);
    const char *to = stream->_IO_read_ptr;
    bool was_filled = stream->_IO_read_end != limit || to < from || from == limit;
    end(call, stream,
        start >= 0   ? position_of(stream) - start
        : was_filled ? (limit - from) + (to - stream->_IO_read_base)
                     : to - from);
    return result;
}

#define SCANS(prefix)                                                                              \
    IO_HOOK(int, prefix##vfscanf, (FILE * stream, const char *format, va_list list))               \
    {                                                                                              \
        return scan(IO_NEXT(prefix##vfscanf), stream, format, list);                               \
    }                                                                                              \
    IO_HOOK(int, prefix##vscanf, (const char *format, va_list list))                               \
    {                                                                                              \
        return hook_##prefix##vfscanf(stdin, format, list);                                        \
    }                                                                                              \
    VARIADIC(prefix##fscanf, prefix##vfscanf, (FILE * stream, const char *format, ...), stream,    \
             format)                                                                               \
    VARIADIC(prefix##scanf, prefix##vfscanf, (const char *format, ...), stdin, format)

SCANS()
SCANS(__isoc99_)
SCANS(__isoc23_)

IO_HOOK(int, ungetc, (int byte, FILE *stream))
{
    int fd = begin(IO_OTHER, stream).fd, result = IO_NEXT(ungetc)(byte, stream);
    struct open_file *file = note_position(stream, fd);
    if (file && result != EOF)
        file->pushed_back++;
    return result;
}

IO_HOOK(void, rewind, (FILE * stream))
{
    struct io_call call = begin(IO_OTHER, stream);
    IO_NEXT(rewind)(stream);
    end(call, stream, 0);
}

/* The next two are what inlined code calls when the buffer is spent. */
static struct io_call begin_inline(enum io_kind kind, FILE *stream)
{
    struct open_file *file = files_find(descriptor_of(stream));
    if (file)
        file->is_used_inline = true;
    return begin(kind, stream);
}

IO_HOOK(int, __uflow, (FILE * stream))
{
    struct io_call call = begin_inline(IO_READ, stream);
    int result = IO_NEXT(__uflow)(stream);
    end(call, stream, result != EOF);
    return result;
}

IO_HOOK(int, __overflow, (FILE * stream, int byte))
{
    struct io_call call = begin_inline(IO_WRITE, stream);
    int result = IO_NEXT(__overflow)(stream, byte);
    end(call, stream, result != EOF && byte != EOF);
    return result;
}

static struct io_call begin_closing(FILE *stream)
{
    int fd = begin(IO_OTHER, stream).fd;
    struct open_file *file = files_find(fd);
    if (file) {
        file->stream = NULL;
        file->is_used_inline = false;
        file->pushed_back = 0;
    }
    return io_begin_closing(fd);
}

#define CLOSING(type, name, parameters, ...)                                                       \
    IO_HOOK(type, name, parameters)                                                                \
    {                                                                                              \
        struct io_call call = begin_closing(stream);                                               \
        type result = IO_NEXT(name)(__VA_ARGS__);                                                  \
        io_end_closing(call);                                                                      \
        return result;                                                                             \
    }

/* clang-format off */
CLOSING(int, fclose, (FILE *stream), stream)
CLOSING(int, pclose, (FILE *stream), stream)
CLOSING(FILE *, freopen, (const char *path, const char *mode, FILE *stream), path, mode, stream)
CLOSING(FILE *, freopen64, (const char *path, const char *mode, FILE *stream), path, mode, stream)
/* clang-format on */
