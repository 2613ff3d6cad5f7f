/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/demangle.h"

#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "hpcstruct/long_names.h"
#include "lib/base/alloc.h"
#include "lib/base/hash.h"

#define OPTIONS (DMGL_ANSI | DMGL_NO_RECURSE_LIMIT)

enum {
    /* The demangler keeps its whole tree on the stack, so long symbols get their own thread. */
    LONG_SYMBOL = 1024,
    STACK_PER_SYMBOL_BYTE = 1024,
    BASE_STACK = 1 << 20,
    MAX_SYMBOL = 1 << 20,

    /* A short symbol can stand for a name of exponential length. */
    MAX_SPELLED_OUT = 1 << 16,
};

struct demangling {
    const char *symbol;
    VEC(char) text;
    jmp_buf full;
    char cut_list[32];
};

static void append_piece(const char *piece, size_t length, void *data)
{
    struct demangling *state = data;
    if (state->text.count > MAX_SPELLED_OUT)
        longjmp(state->full, 1);
    vec_reserve(&state->text, state->text.count + length + 1);
    *(char *)mempcpy(state->text.at + state->text.count, piece, length) = '\0';
    state->text.count += length;
}

static void append_outline(struct demangling *state, struct demangle_component *part)
{
    switch (part->type) {
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        append_outline(state, part->u.s_binary.left);
        append_piece("::", strlen("::"), state);
        return append_outline(state, part->u.s_binary.right);
    case DEMANGLE_COMPONENT_TEMPLATE:
        append_outline(state, part->u.s_binary.left);
        return append_piece(state->cut_list, strlen(state->cut_list), state);
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        return append_outline(state, part->u.s_binary.left);
    default:
        cplus_demangle_print_callback(OPTIONS, part, append_piece, state);
    }
}

/* For a name that is too long to spell out: its scopes, without their template arguments. */
static void write_outline(struct demangling *state)
{
    void *memory = NULL;
    struct demangle_component *tree = cplus_demangle_v3_components(state->symbol, OPTIONS, &memory);
    if (!tree)
        return;
    snprintf(state->cut_list, sizeof state->cut_list, "<" NAME_CUT_FORMAT ">",
             (unsigned)hash_text(0, state->symbol));
    state->text.count = 0;
    if (!setjmp(state->full))
        append_outline(state, tree);
    free(memory);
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
        write_outline(state);
    else if (!cplus_demangle_v3_callback(state->symbol, OPTIONS, append_piece, state))
        vec_free(&state->text);
    if (state->text.at)
        remove_abi_tags(state->text.at);
    return state->text.at;
}

char *demangle(const char *symbol)
{
    struct demangling state = {.symbol = symbol};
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
