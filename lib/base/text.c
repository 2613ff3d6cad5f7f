/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/shell_word.h"

#define MAX_COMPARED 128

static bool is_printable(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return !control && !surrogate && code != 0xfffe && code != 0xffff && code <= 0x10ffff;
}

uint32_t text_next_character(const char **text)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return is_printable(bytes[0]) ? bytes[0] : '?';
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return '?';
    int more = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x3fu >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return '?';
        code = code << 6 | (bytes[i] & 0x3f);
    }
    *text += more;
    return code >= smallest[more] && is_printable(code) ? code : '?';
}

char *text_printable(const char *text)
{
    char *copy = alloc_text(text), *end = copy;
    while (*text) {
        const char *start = text;
        if (text_next_character(&text) == '?')
            *end++ = '?';
        else
            end = mempcpy(end, start, (size_t)(text - start));
    }
    *end = '\0';
    return copy;
}

char *text_shell_word(const char *text)
{
    size_t room = SHELL_WORD_ROOM(strlen(text));
    char *word = alloc_zeroed(room, 1);
    shell_word_write(word, room, text);
    return word;
}

void text_write_xml(FILE *out, const char *text)
{
    static const char *const entity[0x80] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;"};
    while (*text) {
        uint32_t code = text_next_character(&text);
        if (code >= 0x80)
            fprintf(out, "&#%u;", code);
        else if (entity[code])
            fputs_unlocked(entity[code], out);
        else
            putc_unlocked((int)code, out);
    }
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b) ||
           (strchr("-_.:", a) && strchr("-_.:", b));
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t text_edit_distance(const char *a, const char *b)
{
    unsigned char cost[MAX_COMPARED + 1][MAX_COMPARED + 1];
    size_t a_length = strnlen(a, MAX_COMPARED), b_length = strnlen(b, MAX_COMPARED);
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j)
                best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = least(best, cost[i - 2][j - 2] + 1u);
            cost[i][j] = (unsigned char)best;
        }
    return cost[a_length][b_length];
}

bool text_cut_suffix(char *text, const char *suffix)
{
    size_t length = strlen(text), cut = strlen(suffix);
    if (length < cut || strcmp(text + length - cut, suffix) != 0)
        return false;
    text[length - cut] = '\0';
    return true;
}
