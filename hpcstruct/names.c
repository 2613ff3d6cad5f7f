/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/names.h"

#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/hash.h"
#include "lib/base/text.h"

enum {
    /* The demangler keeps its whole tree on the stack, so long symbols get their own thread. */
    LONG_SYMBOL = 1024,
    STACK_PER_SYMBOL_BYTE = 1024,
    BASE_STACK = 1 << 20,
    MAX_SYMBOL = 1 << 20,
};

struct demangling {
    const char *symbol;
    char text[NAME_MAX_LENGTH + 1];
    size_t length;
    jmp_buf full; /* a short symbol can stand for a name of exponential length */
};

static char *cut_name(const char *name, const char *identity)
{
    return alloc_format("%.*s...#%08x", NAME_MAX_LENGTH - (int)strlen("...#12345678"), name,
                        (unsigned)hash_text(0, identity));
}

char *name_limit(char *name)
{
    if (strlen(name) <= NAME_MAX_LENGTH)
        return name;
    char *cut = cut_name(name, name);
    free(name);
    return cut;
}

static void append_piece(const char *piece, size_t length, void *data)
{
    struct demangling *state = data;
    size_t room = sizeof state->text - state->length;
    memcpy(state->text + state->length, piece, length < room ? length : room);
    if (length >= room)
        longjmp(state->full, 1);
    state->length += length;
}

/* Such as [abi:cxx11], which no source spells. */
static void remove_abi_tags(char *name)
{
    for (char *end; (name = strstr(name, "[abi:")) && (end = strchr(name, ']'));)
        memmove(name, end + 1, strlen(end + 1) + 1);
}

static void *run_demangler(void *data)
{
    struct demangling *state = data;
    if (setjmp(state->full))
        return cut_name(state->text, state->symbol);
    if (!cplus_demangle_v3_callback(state->symbol, DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append_piece,
                                    state))
        return NULL;
    state->text[state->length] = '\0';
    remove_abi_tags(state->text);
    return alloc_text(state->text);
}

/* NULL if it cannot be done. */
static char *demangle(const char *symbol)
{
    struct demangling state;
    state.symbol = symbol;
    state.length = 0;
    size_t length = strlen(symbol);
    if (length < LONG_SYMBOL)
        return run_demangler(&state);
    void *name = NULL;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, BASE_STACK + length * STACK_PER_SYMBOL_BYTE);
    if (length <= MAX_SYMBOL && pthread_create(&thread, &attributes, run_demangler, &state) == 0)
        pthread_join(thread, &name);
    pthread_attr_destroy(&attributes);
    return name;
}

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
