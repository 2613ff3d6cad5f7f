/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/message.h"

#include <stdarg.h>

#include "hpcrun/runtime/descriptor.h"
#include "hpcrun/runtime/sys.h"

void line_add_prefix(struct line *line, const char *text, size_t max_length)
{
    for (; max_length && *text && line->length + 1 < sizeof line->text; max_length--)
        line->text[line->length++] = *text++;
    line->text[line->length] = '\0';
}

void line_add(struct line *line, const char *text)
{
    line_add_prefix(line, text, SIZE_MAX);
}

void line_start(struct line *line, const char *text)
{
    line->length = 0;
    line_add(line, text);
}

void line_add_number(struct line *line, uint64_t value, unsigned base, unsigned min_digits)
{
    char digits[32], *first = digits + sizeof digits;
    *--first = '\0';
    for (unsigned count = 0; value || count < min_digits; count++, value /= base)
        *--first = "0123456789abcdef"[value % base];
    line_add(line, first);
}

void message(const char *piece, ...)
{
    struct line line;
    line_start(&line, "hpcrun: ");
    va_list pieces;
    va_start(pieces, piece);
    for (; piece; piece = va_arg(pieces, const char *))
        line_add(&line, piece);
    va_end(pieces);
    for (size_t i = 0; i < line.length; i++)
        if ((unsigned char)line.text[i] < ' ')
            line.text[i] = '?';
    line_add(&line, "\n");
    int fd = descriptor_for_errors();
    descriptor_write(fd, line.text, line.length);
    if (descriptor_table_is_own)
        sys(SYS_close, fd);
}
