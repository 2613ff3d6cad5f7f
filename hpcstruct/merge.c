/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/merge.h"

#include "hpcstruct/span.h"

struct source_function {
    uint64_t entry_addr;
    uint32_t piece, first_scope;
};

/* Adjoining statements of one function. */
struct source_run {
    uint64_t start_addr;
    uint32_t piece, function_scope;
    size_t first, count;
};

/* Where a piece's scopes and strings went. */
struct renaming {
    uint32_t *scopes;  /* one more than the new index; 0 if not taken */
    uint32_t *strings; /* by old offset; only the pages in use cost memory */
};

struct merging {
    struct structure *out;
    const struct pieces *pieces;
    struct renaming *renamings;
    VEC(struct source_function) functions;
    VEC(struct source_run) runs;
};

static uint32_t rename_string(struct merging *merging, uint32_t piece, uint32_t offset)
{
    uint32_t *renamed = &merging->renamings[piece].strings[offset];
    if (offset && !*renamed)
        *renamed = strtab_add(&merging->out->strings,
                              strtab_get(&merging->pieces->list.at[piece].strings, offset));
    return *renamed;
}

static uint32_t function_of(const struct structure *piece, uint32_t scope)
{
    while (piece->scopes.at[scope].parent != SCOPE_NONE)
        scope = piece->scopes.at[scope].parent;
    return scope;
}

static uint32_t end_of_function(const struct structure *piece, uint32_t scope)
{
    for (scope++; scope < piece->scopes.count && piece->scopes.at[scope].parent != SCOPE_NONE;)
        scope++;
    return scope;
}

static void list_piece(struct merging *merging, uint32_t index, const uint64_t *addrs,
                       size_t addr_count)
{
    const struct structure *piece = &merging->pieces->list.at[index];
    const struct statement *statements = piece->statements.at;
    for (size_t first = 0, end; first < piece->statements.count; first = end) {
        uint32_t function = function_of(piece, statements[first].scope);
        uint32_t last_scope = end_of_function(piece, function) - 1;
        for (end = first + 1; end < piece->statements.count && statements[end].scope >= function &&
                              statements[end].scope <= last_scope &&
                              statements[end].start_addr == statements[end - 1].end_addr;)
            end++;
        struct span span = {statements[first].start_addr, statements[end - 1].end_addr};
        vec_push(&merging->runs,
                 (struct source_run){span.start, index, function, first, end - first});
        if (span_is_wanted(span, addrs, addr_count))
            vec_push(
                &merging->functions,
                (struct source_function){piece->scopes.at[function].entry_addr, index, function});
    }
}

static void copy_scopes(struct merging *merging, const struct source_function *function)
{
    const struct structure *piece = &merging->pieces->list.at[function->piece];
    uint32_t *renamed = merging->renamings[function->piece].scopes;
    for (uint32_t i = function->first_scope, end = end_of_function(piece, i); i < end; i++) {
        struct scope scope = piece->scopes.at[i];
        if (scope.parent != SCOPE_NONE)
            scope.parent = renamed[scope.parent] - 1;
        uint32_t *strings[] = {&scope.name, &scope.link_name, &scope.file, &scope.call_file};
        for (size_t k = 0; k < COUNT_OF(strings); k++)
            *strings[k] = rename_string(merging, function->piece, *strings[k]);
        vec_push(&merging->out->scopes, scope);
        renamed[i] = merging->out->scopes.count;
    }
}

static void copy_statements(struct merging *merging, const struct source_run *run)
{
    const uint32_t *renamed = merging->renamings[run->piece].scopes;
    for (size_t i = 0; renamed[run->function_scope] && i < run->count; i++) {
        struct statement statement =
            merging->pieces->list.at[run->piece].statements.at[run->first + i];
        statement.scope = renamed[statement.scope] - 1;
        statement.file = rename_string(merging, run->piece, statement.file);
        vec_push(&merging->out->statements, statement);
    }
}

void pieces_merge(struct structure *out, const struct pieces *pieces, const uint64_t *addrs,
                  size_t addr_count)
{
    struct merging merging = {.out = out, .pieces = pieces};
    merging.renamings = alloc_zeroed(pieces->list.count, sizeof *merging.renamings);
    for (size_t i = 0; i < pieces->list.count; i++) {
        const struct structure *piece = &pieces->list.at[i];
        merging.renamings[i].scopes = alloc_zeroed(piece->scopes.count, sizeof(uint32_t));
        merging.renamings[i].strings =
            alloc_zeroed(piece->strings.bytes.count + 1, sizeof(uint32_t));
        list_piece(&merging, i, addrs, addr_count);
    }
    vec_sort(&merging.functions, compare_leading_addrs);
    vec_sort(&merging.runs, compare_leading_addrs);
    for (size_t i = 0; i < merging.functions.count; i++)
        if (!i || merging.functions.at[i].entry_addr != merging.functions.at[i - 1].entry_addr)
            copy_scopes(&merging, &merging.functions.at[i]);
    for (size_t i = 0; i < merging.runs.count; i++)
        copy_statements(&merging, &merging.runs.at[i]);

    for (size_t i = 0; i < pieces->list.count; i++) {
        free(merging.renamings[i].scopes);
        free(merging.renamings[i].strings);
    }
    free(merging.renamings);
    vec_free(&merging.functions);
    vec_free(&merging.runs);
}

void pieces_free(struct pieces *pieces)
{
    for (size_t i = 0; i < pieces->list.count; i++)
        structure_free(&pieces->list.at[i]);
    vec_free(&pieces->list);
}
