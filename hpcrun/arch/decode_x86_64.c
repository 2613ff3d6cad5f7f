/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs x86-64 code on symbols rather than numbers: each register holds a location, in terms of the
 * registers where the run began. Any one path through a function shows its frame. */
#include "hpcrun/unwind/decode.h"

#include <Zydis/Zydis.h>

#include "hpcrun/unwind/peek.h"

enum {
    MAX_INSTRUCTIONS = 20000,
    MAX_PENDING = 48,
    MAX_STORES = 16,
    VISITED_SLOTS = 2048,
    WORD = 8,
};

/* One path through the code. */
struct path {
    uint64_t pc;
    struct location reg[REG_COUNT], indirect;
    struct location sp_at_call; /* of the last one */
    unsigned store_count;
    struct {
        struct location addr, value;
    } stores[MAX_STORES];
};

struct search {
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    unsigned budget, pending_count, visited_count;
    struct path pending[MAX_PENDING];
    uint32_t visited[VISITED_SLOTS];
    uint64_t code_addr;
    unsigned char code[256];
};

enum outcome {
    GOES_ON,
    RETURNS,
    DEAD_END,
};

static const struct location unknown;

/* The DWARF number of the 64-bit register that holds this one, or -1. */
static int number_of(ZydisRegister reg)
{
    static const int8_t numbers[REG_COUNT] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    bool general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
    return general ? numbers[whole - ZYDIS_REGISTER_RAX] : -1;
}

static int word_register(const ZydisDecodedOperand *operand)
{
    bool is_word = operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size == 64;
    return is_word ? number_of(operand->reg.value) : -1;
}

static struct location add(struct location value, int64_t amount)
{
    int64_t offset = value.offset + amount;
    bool fits = value.kind == LOCATION_VALUE && offset == (int32_t)offset;
    return fits ? location_value(value.base, (int32_t)offset) : unknown;
}

static struct location address_of(const struct path *path, const ZydisDecodedOperand *operand)
{
    int base = operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? number_of(operand->mem.base) : -1;
    if (base < 0 || operand->mem.index != ZYDIS_REGISTER_NONE)
        return unknown;
    return add(path->reg[base], operand->mem.disp.value);
}

static struct location load(const struct path *path, struct location addr)
{
    if (addr.kind != LOCATION_VALUE)
        return unknown;
    for (unsigned i = 0; i < path->store_count; i++)
        if (location_equal(path->stores[i].addr, addr))
            return path->stores[i].value;
    return location_saved(addr.base, addr.offset);
}

static bool is_callers(struct location value)
{
    return value.kind == LOCATION_VALUE && (CALLEE_SAVED_REGS | 1 << REG_SP) >> value.base & 1;
}

/* There is little room, so a new address is remembered only if it `matters`. */
static void store(struct path *path, struct location addr, struct location value, bool matters)
{
    unsigned i = 0;
    while (i < path->store_count && !location_equal(path->stores[i].addr, addr))
        i++;
    if (addr.kind != LOCATION_VALUE || (i == path->store_count && (!matters || i == MAX_STORES)))
        return;
    path->store_count += i == path->store_count;
    path->stores[i].addr = addr;
    path->stores[i].value = value;
}

static struct location read_operand(const struct path *path, const ZydisDecodedOperand *operand)
{
    int reg = word_register(operand);
    if (reg >= 0)
        return path->reg[reg];
    return operand->size == 64 ? load(path, address_of(path, operand)) : unknown;
}

static void set_register(struct path *path, int reg, struct location value)
{
    if (reg == REG_SP && value.kind == LOCATION_SAVED && !path->indirect.kind) {
        path->indirect = value;
        value = location_value(REG_INDIRECT, 0);
    }
    if (reg >= 0)
        path->reg[reg] = value;
}

static void write_operand(struct path *path, const ZydisDecodedOperand *operand,
                          struct location value)
{
    value = operand->size == 64 ? value : unknown;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        set_register(path, number_of(operand->reg.value), value);
    else
        store(path, address_of(path, operand), value, is_callers(value));
}

static struct location pop(struct path *path)
{
    struct location value = load(path, path->reg[REG_SP]);
    path->reg[REG_SP] = add(path->reg[REG_SP], WORD);
    return value;
}

static void pass_call(struct path *path)
{
    path->sp_at_call = path->reg[REG_SP];
    for (int reg = 0; reg < REG_COUNT; reg++)
        if (reg != REG_SP && !(CALLEE_SAVED_REGS >> reg & 1))
            path->reg[reg] = unknown;
}

static void execute(const struct search *search, struct path *path)
{
    const ZydisDecodedOperand *first = search->operands, *second = first + 1;
    ZydisMnemonic mnemonic = search->instruction.mnemonic;
    bool adds = mnemonic == ZYDIS_MNEMONIC_ADD;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
        struct location value = read_operand(path, first);
        path->reg[REG_SP] = add(path->reg[REG_SP], -WORD);
        store(path, path->reg[REG_SP], value, true);
    } else if (mnemonic == ZYDIS_MNEMONIC_POP) {
        write_operand(path, first, pop(path));
    } else if (mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        set_register(path, REG_SP, path->reg[REG_FP]);
        path->reg[REG_FP] = pop(path);
    } else if (mnemonic == ZYDIS_MNEMONIC_MOV) {
        write_operand(path, first, read_operand(path, second));
    } else if (mnemonic == ZYDIS_MNEMONIC_LEA && word_register(first) == REG_SP &&
               number_of(second->mem.base) >= 0 && second->mem.index == ZYDIS_REGISTER_NONE) {
        set_register(path, REG_SP, path->reg[number_of(second->mem.base)]); /* may be from memory */
        path->reg[REG_SP] = add(path->reg[REG_SP], second->mem.disp.value);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEA) {
        write_operand(path, first, address_of(path, second));
    } else if ((adds || mnemonic == ZYDIS_MNEMONIC_SUB) &&
               second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        int64_t amount = adds ? second->imm.value.s : -second->imm.value.s;
        write_operand(path, first, add(read_operand(path, first), amount));
    } else if (mnemonic == ZYDIS_MNEMONIC_CALL) {
        pass_call(path);
    } else {
        for (unsigned i = 0; i < search->instruction.operand_count; i++)
            if (first[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
                write_operand(path, &first[i], unknown);
    }
}

static bool visit_first_time(struct search *search, uint64_t addr)
{
    uint32_t key = (uint32_t)addr | 1u << 31, at = key * 0x9e3779b1u % (VISITED_SLOTS - 1);
    while (search->visited[at] && search->visited[at] != key)
        at = (at + 1) % VISITED_SLOTS;
    if (search->visited[at] || ++search->visited_count >= VISITED_SLOTS)
        return false;
    search->visited[at] = key;
    return true;
}

static enum outcome branch(struct search *search, struct path *path, bool conditional)
{
    const ZydisDecodedOperand *operand = search->operands;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP)
        return RETURNS; /* a tail call through the GOT */
    if (operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE || !visit_first_time(search, path->pc))
        return DEAD_END;
    /* Forward first, which leaves loops and reaches the end of unrolled code soonest. */
    uint64_t next = path->pc, target = next + operand->imm.value.u;
    bool taken = !conditional || target > next;
    if (conditional && search->pending_count < MAX_PENDING) {
        search->pending[search->pending_count] = *path;
        search->pending[search->pending_count++].pc = taken ? next : target;
    }
    path->pc = taken ? target : next;
    return GOES_ON;
}

static enum outcome step(struct search *search, struct path *path)
{
    if (path->pc - search->code_addr > sizeof search->code - ZYDIS_MAX_INSTRUCTION_LENGTH) {
        search->code_addr = path->pc;
        peek_or_zero(search->code, path->pc, sizeof search->code);
    }
    const unsigned char *code = search->code + (path->pc - search->code_addr);
    if (!search->budget || (!code[0] && !code[1]) ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&search->decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                             &search->instruction, search->operands)))
        return DEAD_END;
    search->budget--;
    path->pc += search->instruction.length;

    ZydisMnemonic mnemonic = search->instruction.mnemonic;
    ZydisInstructionCategory category = search->instruction.meta.category;
    if (category == ZYDIS_CATEGORY_RET)
        return RETURNS;
    if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR)
        return branch(search, path, category == ZYDIS_CATEGORY_COND_BR);
    if (mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_INT3 ||
        mnemonic == ZYDIS_MNEMONIC_HLT)
        return DEAD_END;
    execute(search, path);
    return GOES_ON;
}

static void search_start(struct search *search, struct path *path, uint64_t pc)
{
    ZydisDecoderInit(&search->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    search->budget = MAX_INSTRUCTIONS;
    search->pending_count = search->visited_count = 0;
    search->code_addr = 0;
    __builtin_memset(search->visited, 0, sizeof search->visited);
    *path = (struct path){.pc = pc};
    for (unsigned reg = 0; reg < REG_COUNT; reg++)
        path->reg[reg] = location_value(reg, 0);
}

static bool take_pending(struct search *search, struct path *path)
{
    if (!search->pending_count)
        return false;
    *path = search->pending[--search->pending_count];
    return true;
}

/* A path that returns with the stack pointer of one of its own calls has run on, past a call that
 * never returns, into the next function. The ABI's alignment rules it out otherwise. */
static bool is_real_return(const struct path *path)
{
    return path->reg[REG_SP].kind == LOCATION_VALUE &&
           !location_equal(path->reg[REG_SP], path->sp_at_call);
}

bool decode_epilogue(struct rule *out, uint64_t pc, bool after_call)
{
    struct search search;
    struct path path;
    search_start(&search, &path, pc);
    if (after_call)
        pass_call(&path);
    for (;;) {
        enum outcome outcome = step(&search, &path);
        if (outcome == RETURNS && is_real_return(&path))
            break;
        if (outcome != GOES_ON && !take_pending(&search, &path))
            return false;
    }
    out->return_addr = pop(&path);
    out->indirect = path.indirect;
    __builtin_memcpy(out->reg, path.reg, sizeof out->reg);
    return out->return_addr.kind != LOCATION_UNKNOWN;
}

/* Turns "where the registers came from" around, given one that points into the frame. */
static void invert(struct rule *out, const struct path *path, unsigned base)
{
    int32_t entry_sp = -path->reg[base].offset;
    *out = (struct rule){.return_addr = location_saved(base, entry_sp)};
    for (unsigned reg = 0; reg < REG_COUNT; reg++) {
        struct location original = location_value(reg, 0);
        if (location_equal(path->reg[reg], original))
            out->reg[reg] = original;
        for (unsigned i = 0; i < path->store_count; i++)
            if (location_equal(path->stores[i].value, original) &&
                path->stores[i].addr.base == REG_SP)
                out->reg[reg] = location_saved(base, entry_sp + path->stores[i].addr.offset);
    }
    out->reg[REG_SP] = location_value(base, entry_sp + WORD);
}

static bool points_into_frame(const struct path *path, unsigned reg)
{
    return path->reg[reg].kind == LOCATION_VALUE && path->reg[reg].base == REG_SP;
}

bool decode_prologue(struct rule *out, uint64_t function_start, uint64_t pc)
{
    struct search search;
    struct path path;
    search_start(&search, &path, function_start);
    while (path.pc != pc)
        if (step(&search, &path) != GOES_ON && !take_pending(&search, &path))
            return false;
    /* FP and SP are the two that every walk keeps. */
    for (unsigned i = 0; i < REG_COUNT; i++) {
        unsigned base = (REG_FP + i) % REG_COUNT;
        if (points_into_frame(&path, base)) {
            invert(out, &path, base);
            return true;
        }
    }
    return false;
}

void decode_frame_record(struct rule *out)
{
    *out = (struct rule){.return_addr = location_saved(REG_FP, WORD)};
    out->reg[REG_FP] = location_saved(REG_FP, 0);
    out->reg[REG_SP] = location_value(REG_FP, 2 * WORD);
}

void decode_start(void)
{
    struct rule rule;
    decode_epilogue(&rule, (uint64_t)decode_frame_record, false);
}
