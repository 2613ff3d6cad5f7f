/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mix.h"

#define HOT_SHARE 1000 /* a thousandth of the samples */

/* One loop in the machine code. */
struct copy {
    uint64_t samples;
    uint32_t context; /* the first that it occurs in */
    bool chosen;
    int64_t instructions, vector, scalar, memory;
};

/* By the structure's scope. */
struct binary_loops {
    uint32_t *innermost; /* loop, or SCOPE_NONE */
    struct copy *copies;
};

static struct binary_loops find_loops(const struct structure *structure)
{
    size_t count = structure->scopes.count;
    struct binary_loops loops = {alloc_zeroed(count, sizeof *loops.innermost),
                                 alloc_zeroed(count, sizeof *loops.copies)};
    for (uint32_t i = 0; i < count; i++) {
        const struct scope *scope = &structure->scopes.at[i];
        loops.innermost[i] = scope->kind == SCOPE_LOOP     ? i
                             : scope->parent == SCOPE_NONE ? SCOPE_NONE
                                                           : loops.innermost[scope->parent];
    }
    return loops;
}

/* Returns the number of all samples. */
static uint64_t weigh_copies(struct binary_loops *all, const struct profile *profile,
                             const struct merged_tree *merged, const struct binaries *binaries,
                             const uint32_t *line_of_frame)
{
    uint64_t total = 0;
    for (size_t i = 0; i < merged->frames.count; i++) {
        const struct measurement_node *frame = &merged->frames.at[i];
        uint64_t samples = merged->samples.at[i];
        total += samples;
        if (!samples || frame->module == MEASUREMENT_NONE)
            continue;
        uint32_t binary = binaries->of_module[frame->module];
        const struct statement *statement =
            structure_find(&binaries->list.at[binary].structure, frame->file_addr);
        uint32_t loop = statement ? all[binary].innermost[statement->scope] : SCOPE_NONE;
        if (loop == SCOPE_NONE)
            continue;
        struct copy *copy = &all[binary].copies[loop];
        uint32_t context = profile_enclosing(profile, line_of_frame[i], CONTEXT_LOOP);
        copy->context = copy->samples && copy->context < context ? copy->context : context;
        copy->samples += samples;
    }
    return total;
}

/* Returns whether it chose any. */
static bool choose_copies(struct copy *copies, size_t count, struct copy **best_of_scope,
                          const struct profile *profile, uint64_t total)
{
    bool any = false;
    for (struct copy *copy = copies; copy < copies + count; copy++) {
        if (!copy->samples || copy->samples < total / HOT_SHARE)
            continue;
        struct copy **best = &best_of_scope[profile->draft.contexts.at[copy->context].scope];
        if (*best && (*best)->samples >= copy->samples)
            continue;
        if (*best)
            (*best)->chosen = false;
        *best = copy;
        any = copy->chosen = true;
    }
    return any;
}

static void count_statement(struct copy *copy, const struct elf_file *file,
                            const struct statement *statement)
{
    const struct isa *isa = binary_isa(file);
    struct cursor code = elf_file_bytes_at(file, statement->start_addr);
    for (uint64_t addr = statement->start_addr; addr < statement->end_addr && code.left;) {
        struct isa_insn insn = isa->decode(code.at, code.left, addr);
        unsigned work = insn.flow == ISA_NEXT ? isa->work(code.at, code.left) : 0;
        copy->instructions += insn.flow != ISA_PADDING;
        copy->vector += !!(work & ISA_WORK_VECTOR);
        copy->scalar += !!(work & ISA_WORK_SCALAR);
        copy->memory += !!(work & ISA_WORK_MEMORY);
        cursor_take(&code, insn.size);
        addr += insn.size;
    }
}

static void count_instructions(struct binary_loops loops, const struct binary *binary,
                               const struct options *options)
{
    struct elf_file file;
    if (!binary_open(&file, binary, options))
        return;
    for (size_t i = 0; i < binary->structure.statements.count; i++) {
        const struct statement *statement = &binary->structure.statements.at[i];
        uint32_t loop = loops.innermost[statement->scope];
        if (loop != SCOPE_NONE && loops.copies[loop].chosen)
            count_statement(&loops.copies[loop], &file, statement);
    }
    elf_file_close(&file);
}

void mix_describe(struct profile *profile, const struct merged_tree *merged,
                  const struct binaries *binaries, const uint32_t *line_of_frame,
                  const struct options *options)
{
    struct binary_loops *all = alloc_zeroed(binaries->list.count, sizeof *all);
    for (size_t i = 0; i < binaries->list.count; i++)
        all[i] = find_loops(&binaries->list.at[i].structure);
    uint64_t total = weigh_copies(all, profile, merged, binaries, line_of_frame);

    struct copy **best_of_scope = alloc_zeroed(profile->draft.scopes.count, sizeof(struct copy *));
    for (size_t i = 0; i < binaries->list.count; i++) {
        const struct binary *binary = &binaries->list.at[i];
        struct copy *copies = all[i].copies;
        size_t count = binary->structure.scopes.count;
        if (choose_copies(copies, count, best_of_scope, profile, total))
            count_instructions(all[i], binary, options);
        for (const struct copy *copy = copies; copy < copies + count; copy++)
            if (copy->instructions)
                profile_add_row(profile, TABLE_LOOP_MIX,
                                (union db_cell[]){CELL(copy->context), CELL(copy->instructions),
                                                  CELL(copy->vector), CELL(copy->scalar),
                                                  CELL(copy->memory), CELL(copy->samples)});
        free(all[i].innermost);
        free(copies);
    }
    free(best_of_scope);
    free(all);
}
