/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/names.h"

#include <string.h>

#include "hpcstruct/demangle.h"
#include "hpcstruct/long_names.h"
#include "lib/base/alloc.h"
#include "lib/base/text.h"

/* gfortran's __module_MOD_procedure; NULL for any other. */
static char *fortran_name(const char *symbol)
{
    const char *mark = strstr(symbol, "_MOD_");
    if (!text_starts_with(symbol, "__") || !mark || mark <= symbol + 2)
        return NULL;
    return alloc_format("%.*s::%s", (int)(mark - symbol - 2), symbol + 2, mark + strlen("_MOD_"));
}

static bool is_number(const char *text, size_t length)
{
    return length && strspn(text, "0123456789") >= length;
}

/* Other words after a dot are part of the name, as in Go. */
static bool is_clone_word(const char *word, size_t length)
{
    static const char *const words[] = {"cold", "constprop", "isra",        "llvm",  "localalias",
                                        "part", "lto_priv",  "specialized", "__uniq"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i]) == length && text_starts_with(word, words[i]))
            return true;
    return is_number(word, length);
}

/* Drops the clone words from a run of ".word", but not the number of an OpenMP body. */
static void remove_clone_words(char *suffix)
{
    char *out = suffix;
    bool keep_number = false;
    for (const char *dot = suffix; *dot;) {
        size_t length = strcspn(dot + 1, ".");
        bool clone = is_clone_word(dot + 1, length);
        bool keep = length && (!clone || (keep_number && is_number(dot + 1, length)));
        if (length)
            keep_number =
                !clone && (text_starts_with(dot, "._omp_") || text_starts_with(dot, ".omp_"));
        if (keep) {
            memmove(out, dot, length + 1);
            out += length + 1;
        }
        dot += length + 1;
    }
    *out = '\0';
}

char *name_from_symbol(const char *symbol)
{
    if (text_starts_with(symbol, "__GI_")) /* glibc's internal alias */
        symbol += strlen("__GI_");
    size_t length = symbol_length(symbol), stem_length = strcspn(symbol, ".@");
    char *stem = alloc_format("%.*s", (int)stem_length, symbol);
    char *suffix = alloc_format("%.*s", (int)(length - stem_length), symbol + stem_length);
    remove_clone_words(suffix);
    char *source_name = symbol_is_mangled(stem) ? demangle(stem) : fortran_name(stem);
    char *name = alloc_format("%s%s", source_name ? source_name : stem, suffix);
    free(source_name);
    free(stem);
    free(suffix);
    return name_limit(name);
}

bool symbol_is_mangled(const char *symbol)
{
    return text_starts_with(symbol, "_Z");
}

size_t symbol_length(const char *symbol)
{
    return strcspn(symbol, "@");
}

size_t symbol_hot_length(const char *symbol)
{
    const char *cold = strstr(symbol, ".cold");
    if (!cold)
        return 0;
    char next = cold[strlen(".cold")];
    return next == '\0' || next == '.' ? cold - symbol : 0;
}

bool symbol_is_anonymous_outlined(const char *symbol)
{
    return text_starts_with(symbol, ".omp_");
}
