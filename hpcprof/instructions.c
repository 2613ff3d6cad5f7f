/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/instructions.h"

#include "lib/base/files.h"

enum {
    HOT_SHARE = 200, /* a function needs this part of the samples */
    REACH = 160,     /* bytes on each side of a sample, which bound what a huge function adds */
};

/* An address with samples. */
struct hit {
    uint64_t addr, samples;
    uint32_t binary, function; /* the structure's scope */
    uint32_t context;          /* the function's */
};

typedef VEC(struct hit) hit_list;

static int compare_hits(const void *left, const void *right)
{
    const struct hit *a = left, *b = right;
    return COMPARE(a->binary, b->binary)
               ?: COMPARE(a->function, b->function) ?: COMPARE(a->addr, b->addr);
}

struct nesting {
    uint32_t function, loop, depth;
};

static struct nesting nesting_of(const struct structure *structure, uint32_t scope)
{
    struct nesting nesting = {.loop = SCOPE_NONE};
    for (; scope != SCOPE_NONE; scope = structure->scopes.at[scope].parent) {
        nesting.function = scope;
        if (structure->scopes.at[scope].kind == SCOPE_LOOP && !nesting.depth++)
            nesting.loop = scope;
    }
    return nesting;
}

/* One for each address, in order. MPI's samples have been moved to the call that entered it. */
static hit_list find_hits(const struct profile *profile, const struct merged_tree *merged,
                          const struct binaries *binaries, const uint32_t *line_of_frame)
{
    hit_list hits = {0};
    struct index index = {0};
    vec_reserve(&hits, 1);
    for (size_t i = 0; i < merged->frames.count; i++) {
        const struct measurement_node *frame = &merged->frames.at[i];
        if (!merged->samples.at[i] || frame->module == MEASUREMENT_NONE)
            continue;
        uint32_t binary = binaries->of_module[frame->module], id = 0;
        uint64_t hash = hash_mix(hash_mix(1, binary), frame->file_addr);
        struct index_probe probe = index_probe(&index, hash);
        bool is_known = false;
        while (!is_known && index_next(&index, &probe, &id))
            is_known = hits.at[id].addr == frame->file_addr && hits.at[id].binary == binary;
        if (!is_known) {
            const struct structure *structure = &binaries->list.at[binary].structure;
            const struct statement *statement = structure_find(structure, frame->file_addr);
            if (!statement)
                continue;
            index_add(&index, hash, id = hits.count);
            vec_push(&hits,
                     (struct hit){frame->file_addr, 0, binary,
                                  nesting_of(structure, statement->scope).function, DATABASE_NONE});
        }
        struct hit *hit = &hits.at[id];
        hit->samples += merged->samples.at[i];
        hit->context = line_of_frame[i] < hit->context ? line_of_frame[i] : hit->context;
    }
    for (size_t i = 0; i < hits.count; i++)
        hits.at[i].context = profile_enclosing(profile, hits.at[i].context, CONTEXT_FUNCTION);
    index_free(&index);
    vec_sort(&hits, compare_hits);
    return hits;
}

/* The hits of one function that are yet to be passed. */
struct walk {
    struct profile *profile;
    const struct structure *structure;
    const struct elf_file *file;
    const struct hit *first, *next, *end;
};

static bool is_near_hit(const struct walk *walk, uint64_t addr)
{
    return (walk->next < walk->end && walk->next->addr <= addr + REACH) ||
           (walk->next > walk->first && addr <= walk->next[-1].addr + REACH);
}

static void describe_statement(struct walk *walk, const struct statement *statement)
{
    struct nesting nesting = nesting_of(walk->structure, statement->scope);
    if (nesting.function != walk->first->function)
        return;
    union db_cell loop =
        nesting.depth ? CELL(walk->structure->scopes.at[nesting.loop].entry_addr) : CELL(CELL_NULL);
    const struct isa *isa = binary_isa(walk->file);
    struct cursor code = elf_file_bytes_at(walk->file, statement->start_addr);
    for (uint64_t addr = statement->start_addr; addr < statement->end_addr && code.left;) {
        struct isa_insn insn = isa->decode(code.at, code.left, addr);
        uint64_t samples = 0;
        for (; walk->next < walk->end && walk->next->addr < addr + insn.size; walk->next++)
            samples += walk->next->samples;
        if (is_near_hit(walk, addr)) {
            struct isa_text text = isa_text(isa, code.at, code.left, addr);
            profile_add_row(walk->profile, TABLE_INSTRUCTION,
                            (union db_cell[]){CELL(walk->first->context), CELL(addr),
                                              CELL(insn.size), loop, CELL(nesting.depth),
                                              CELL(statement->line ?: CELL_NULL), CELL(samples),
                                              CELL(profile_text(walk->profile, text.at))});
        }
        cursor_take(&code, insn.size);
        addr += insn.size;
    }
}

static void describe_function(struct walk walk)
{
    const struct structure *structure = walk.structure;
    const struct statement *at = structure_find(structure, walk.first->addr);
    while (at > structure->statements.at && at[-1].end_addr + REACH > walk.first->addr)
        at--;
    for (; at < structure->statements.at + structure->statements.count &&
           at->start_addr <= walk.end[-1].addr + REACH;
         at++)
        describe_statement(&walk, at);
}

void instructions_describe(struct profile *profile, const struct merged_tree *merged,
                           const struct binaries *binaries, const uint32_t *line_of_frame,
                           const struct options *options)
{
    uint64_t total = 0;
    for (size_t i = 0; i < merged->frames.count; i++)
        total += merged->samples.at[i];
    hit_list hits = find_hits(profile, merged, binaries, line_of_frame);
    for (const struct hit *first = hits.at, *end; first < hits.at + hits.count; first = end) {
        uint64_t samples = 0;
        for (end = first; end < hits.at + hits.count && end->binary == first->binary &&
                          end->function == first->function;
             end++)
            samples += end->samples;
        const struct binary *binary = &binaries->list.at[first->binary];
        struct elf_file file;
        if (samples * HOT_SHARE < total || path_is_mpi_library(binary->module->path) ||
            !binary_open(&file, binary, options))
            continue;
        describe_function((struct walk){profile, &binary->structure, &file, first, first, end});
        elf_file_close(&file);
    }
    vec_free(&hits);
}
