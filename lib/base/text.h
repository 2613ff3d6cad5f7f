/* SPDX-License-Identifier: BSD-3-Clause */
/* text.h - keeps users' bytes (symbols, paths, commands) as text wherever they are written.
 * Control characters and bytes that are not UTF-8 become '?'. No locale is involved. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Decodes one character and steps past it. `**text` must not be NUL. */
uint32_t text_next_character(const char **text);

/* A copy that is safe on one line of a terminal. The caller frees it. */
char *text_printable(const char *text);

/* One word for a POSIX shell, quoted only if it has to be. The caller frees it. */
char *text_shell_word(const char *text);

/* Writes the inside of a double-quoted XML attribute, in ASCII. The caller owns the stream. */
void text_write_xml(FILE *out, const char *text);

/* The fewest letters to add, drop, change or swap in the first 128, to suggest what was meant.
 * Letter case is ignored, and the marks that join words are alike. */
size_t text_edit_distance(const char *a, const char *b);

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The length of "operator<<" and the like, whose brackets nest nothing; or 0. */
static inline size_t text_operator_length(const char *text)
{
    static const char word[] = "operator";
    size_t length = strlen(word);
    if (*text != *word || !text_starts_with(text, word))
        return 0;
    return length + (text_starts_with(text + length, "()") ? 2 : strspn(text + length, "<>=-"));
}

/* Shortens the text in place, if it ends so. */
bool text_cut_suffix(char *text, const char *suffix);
