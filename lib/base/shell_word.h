/* SPDX-License-Identifier: BSD-3-Clause */
/* shell_word.h - quotes a text as one word for a POSIX shell, if it has to be. Signal-safe. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define SHELL_PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@=%"
#define SHELL_QUOTE "'\\''"

/* What the word of a text of this length may take, with its NUL. */
#define SHELL_WORD_ROOM(length) (strlen(SHELL_QUOTE) * (length) + sizeof "''")

/* Leaves out the end of the text if `room`, at least 1, is too small. Returns the word's length. */
static inline size_t shell_word_write(char *out, size_t room, const char *text)
{
    bool is_plain = *text && !text[strspn(text, SHELL_PLAIN)];
    char *end = out;
    if (room >= SHELL_WORD_ROOM(0)) {
        end = stpcpy(end, is_plain ? "" : "'");
        for (; *text && (size_t)(end - out) + sizeof SHELL_QUOTE "'" <= room; text++)
            if (*text == '\'')
                end = stpcpy(end, SHELL_QUOTE);
            else
                *end++ = *text;
        end = stpcpy(end, is_plain ? "" : "'");
    }
    *end = '\0';
    return (size_t)(end - out);
}
