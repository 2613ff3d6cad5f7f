/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/noreturn.h"

#include <fnmatch.h>

#include "hpcstruct/names.h"

enum verdict {
    UNKNOWN,
    RETURNS,
    NEVER_RETURNS
};

enum {
    MAX_TAIL_CALLS = 2
};

static bool is_listed(const char *symbol)
{
    static const char *const patterns[] = {"abort",
                                           "exit",
                                           "_exit",
                                           "_Exit",
                                           "quick_exit",
                                           "pthread_exit",
                                           "thrd_exit",
                                           "err",
                                           "errx",
                                           "verr",
                                           "verrx",
                                           "longjmp",
                                           "_longjmp",
                                           "siglongjmp",
                                           "__longjmp_chk",
                                           "__assert",
                                           "__assert_fail",
                                           "__assert_perror_fail",
                                           "__stack_chk_fail",
                                           "__chk_fail",
                                           "__fortify_fail",
                                           "__libc_start_main",
                                           "__pthread_unwind_next",
                                           "_Unwind_Resume",
                                           "__cxa_throw*",
                                           "__cxa_rethrow",
                                           "__cxa_bad_cast",
                                           "__cxa_bad_typeid",
                                           "__cxa_call_unexpected",
                                           "__cxa_call_terminate",
                                           "__cxa_pure_virtual",
                                           "_ZSt9terminatev",
                                           "_ZSt[0-9][0-9]__throw_*",
                                           "_ZSt17rethrow_exception*",
                                           "_ZSt21__glibcxx_assert_fail*",
                                           "_gfortran_stop_*",
                                           "_gfortran_error_stop_*",
                                           "_gfortran_os_error*",
                                           "_gfortran_runtime_error*",
                                           "_gfortran_abort",
                                           "_gfortran_exit_i[48]"};
    char name[128];
    size_t length = symbol_length(symbol);
    if (length >= sizeof name)
        length = sizeof name - 1;
    memcpy(name, symbol, length);
    name[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (patterns[i][0] == name[0] && patterns[i][1] == name[1] &&
            !fnmatch(patterns[i], name, 0))
            return true;
    return false;
}

static bool may_return(const struct code_map *map, const struct part *part, const struct part *from,
                       int tail_calls);

static bool jump_may_return(const struct code_map *map, uint64_t target_addr,
                            const struct part *from, int tail_calls)
{
    const struct part *target = code_map_find(map, target_addr);
    return !target || tail_calls == MAX_TAIL_CALLS || may_return(map, target, from, tail_calls + 1);
}

/* A function never returns if it has no way out. One that ends in a call was known by its compiler
 * not to go on. A jump back to `from` is a cold part rejoining its function. */
static bool may_return(const struct code_map *map, const struct part *part, const struct part *from,
                       int tail_calls)
{
    /* A program may have an `err` of its own, so code that is here speaks for itself, unless its
     * name is reserved. */
    bool is_elsewhere = part->stub && !part->stub_target;
    if (part->symbol && (is_elsewhere || part->symbol[0] == '_') && is_listed(part->symbol))
        return false;
    if (part->stub)
        return jump_may_return(map, part->stub_target, NULL, tail_calls);
    struct span followed = {0};
    struct isa_insn insn = {0};
    for (uint64_t addr = part->span.start; addr < part->span.end; addr += insn.size) {
        insn = part_decode(map, part, addr);
        if (insn.flow == ISA_RETURN || insn.flow == ISA_INDIRECT_JUMP)
            return true;
        if (!isa_jumps_to_target(&insn) || span_holds(part->span, insn.target) ||
            span_holds(followed, insn.target) || (from && span_holds(from->span, insn.target)))
            continue;
        if (followed.end || jump_may_return(map, insn.target, part, tail_calls))
            return true;
        followed = code_map_find(map, insn.target)->span;
    }
    return isa_falls_through(&insn) && insn.flow != ISA_CALL && insn.flow != ISA_PADDING;
}

bool noreturn_is_target(const struct noreturn *noreturn, uint64_t target_addr)
{
    const struct code_map *map = noreturn->map;
    uint32_t index = vec_find_addr(&map->parts.list, target_addr);
    if (index == NONE)
        return false;
    if (noreturn->verdicts[index] == UNKNOWN)
        noreturn->verdicts[index] =
            may_return(map, &map->parts.list.at[index], NULL, 0) ? RETURNS : NEVER_RETURNS;
    return noreturn->verdicts[index] == NEVER_RETURNS;
}

void noreturn_init(struct noreturn *out, const struct code_map *map)
{
    *out = (struct noreturn){map, alloc_zeroed(map->parts.list.count, sizeof *out->verdicts)};
}

void noreturn_free(struct noreturn *noreturn)
{
    free((void *)noreturn->verdicts);
}
