/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/unwind/maps.h"

#include <string.h>

#include "hpcrun/runtime/sys.h"

struct stream {
    int fd;
    long at, size;
    char buffer[4096];
};

/* 0 at the end. */
static char next_char(struct stream *in)
{
    if (in->at >= in->size) {
        in->at = 0;
        in->size = sys(SYS_read, in->fd, in->buffer, sizeof in->buffer);
    }
    return in->at < in->size ? in->buffer[in->at++] : '\0';
}

/* Also consumes the separator. Decimal fields are read this way too, as they are only compared. */
static uint64_t next_hex(struct stream *in)
{
    for (uint64_t value = 0;;) {
        char c = next_char(in);
        if (c >= '0' && c <= '9')
            value = value << 4 | (uint64_t)(c - '0');
        else if (c >= 'a' && c <= 'f')
            value = value << 4 | (uint64_t)(c - 'a' + 10);
        else
            return value;
    }
}

/* A line is "start-end rwxp offset major:minor inode   path". */
static bool next_entry(struct stream *in, struct map_entry *out)
{
    out->start = next_hex(in);
    out->end = next_hex(in);
    out->executable = false;
    for (char c; (c = next_char(in)) && c != ' ';)
        out->executable |= c == 'x';
    out->file_offset = next_hex(in);
    next_hex(in);
    next_hex(in);
    out->inode = next_hex(in);
    size_t length = 0;
    for (char c; (c = next_char(in)) && c != '\n';)
        if ((length || c != ' ') && length + 1 < sizeof out->path)
            out->path[length++] = c;
    out->path[length] = '\0';

    static const char deleted[] = " (deleted)";
    if (length > sizeof deleted && strcmp(out->path + length - strlen(deleted), deleted) == 0)
        out->path[length - strlen(deleted)] = '\0';
    return out->end != 0;
}

bool maps_find(struct map_entry *out, uint64_t addr)
{
    /* /proc/self is empty once the main thread has left. */
    struct stream in = {0};
    in.fd = sys_open("/proc/thread-self/maps", O_RDONLY);
    if (in.fd < 0)
        return false;
    uint64_t header_addr = 0, header_inode = 0;
    while (next_entry(&in, out)) {
        if (out->inode && out->file_offset == 0)
            header_addr = out->start, header_inode = out->inode;
        if (out->end > addr)
            break;
    }
    sys(SYS_close, in.fd);
    out->header_addr = out->inode == header_inode ? header_addr : 0;
    return out->start <= addr && addr < out->end;
}
