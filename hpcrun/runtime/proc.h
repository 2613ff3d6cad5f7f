/* SPDX-License-Identifier: BSD-3-Clause */
/* proc.h - reads the kernel's text files without stdio. Signal-safe. */
#pragma once

#include <string.h>

#include "hpcrun/runtime/sys.h"

/* Words of /proc/PID/stat, from the one after the name. */
enum {
    STAT_USER_TICKS = 11,
    STAT_SYSTEM_TICKS = 12,
    STAT_THREADS = 17,
    STAT_START_TICKS = 19,
    STAT_RSS_PAGES = 21,
    STAT_CPU = 36,
    STAT_EXIT_CODE = 49,
};

/* The start of a file. False, and "", if it cannot be read. */
static inline bool proc_read(const char *path, char *out, size_t size)
{
    int fd = sys_open(path, O_RDONLY);
    long length = fd < 0 ? 0 : sys(SYS_read, fd, out, size - 1);
    out[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        sys(SYS_close, fd);
    return length > 0;
}

/* After any blanks: a decimal number, or a hexadecimal one with its 0x. */
static inline int64_t proc_number(const char *text)
{
    static const char digits[] = "0123456789abcdef";
    while (*text == ' ' || *text == '\t')
        text++;
    bool is_negative = *text == '-', is_hexadecimal = text[0] == '0' && text[1] == 'x';
    uint64_t value = 0, base = is_hexadecimal ? 16 : 10;
    text += is_hexadecimal ? 2 : is_negative;
    for (const char *digit; (digit = memchr(digits, *text, base)); text++)
        value = value * base + (uint64_t)(digit - digits);
    return (int64_t)(is_negative ? -value : value);
}

/* The number in a word of a line, counting from 0; 0 if the line is shorter. */
static inline int64_t proc_word(const char *line, unsigned index)
{
    for (; line && index; index--)
        line = strchr(line + 1, ' ');
    return line ? proc_number(line) : 0;
}
