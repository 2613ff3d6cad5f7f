/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs x86-64 instructions on a path. */
#include <Zydis/Zydis.h>

#include "hpcrun/unwind/path.h"
#include "lib/isa/x86_64_registers.h"

static int word_register(const ZydisDecodedOperand *operand)
{
    bool is_word = operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size == 64;
    return is_word ? x86_64_dwarf_number(operand->reg.value) : -1;
}

static struct location address_of(const struct path *path, const ZydisDecodedOperand *operand)
{
    int base =
        operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? x86_64_dwarf_number(operand->mem.base) : -1;
    if (base < 0 || operand->mem.index != ZYDIS_REGISTER_NONE)
        return LOCATION_NONE;
    return location_add(path->reg[base], operand->mem.disp.value);
}

static struct location read_operand(const struct path *path, const ZydisDecodedOperand *operand)
{
    int reg = word_register(operand);
    if (reg >= 0)
        return path->reg[reg];
    return operand->size == 64 ? path_load(path, address_of(path, operand)) : LOCATION_NONE;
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
    value = operand->size == 64 ? value : LOCATION_NONE;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        set_register(path, x86_64_dwarf_number(operand->reg.value), value);
    else
        path_store(path, address_of(path, operand), value, location_is_callers(value));
}

static struct location pop(struct path *path)
{
    struct location value = path_load(path, path->reg[REG_SP]);
    path->reg[REG_SP] = location_add(path->reg[REG_SP], WORD);
    return value;
}

static void execute(struct path *path, ZydisMnemonic mnemonic, const ZydisDecodedOperand *first,
                    unsigned operand_count)
{
    const ZydisDecodedOperand *second = first + 1;
    bool adds = mnemonic == ZYDIS_MNEMONIC_ADD;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
        struct location value = read_operand(path, first);
        path->reg[REG_SP] = location_add(path->reg[REG_SP], -WORD);
        path_store(path, path->reg[REG_SP], value, true);
    } else if (mnemonic == ZYDIS_MNEMONIC_POP) {
        write_operand(path, first, pop(path));
    } else if (mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        set_register(path, REG_SP, path->reg[REG_FP]);
        path->reg[REG_FP] = pop(path);
    } else if (mnemonic == ZYDIS_MNEMONIC_MOV) {
        write_operand(path, first, read_operand(path, second));
    } else if (mnemonic == ZYDIS_MNEMONIC_LEA && word_register(first) == REG_SP &&
               x86_64_dwarf_number(second->mem.base) >= 0 &&
               second->mem.index == ZYDIS_REGISTER_NONE) {
        set_register(path, REG_SP,
                     path->reg[x86_64_dwarf_number(second->mem.base)]); /* may be from memory */
        path->reg[REG_SP] = location_add(path->reg[REG_SP], second->mem.disp.value);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEA) {
        write_operand(path, first, address_of(path, second));
    } else if ((adds || mnemonic == ZYDIS_MNEMONIC_SUB) &&
               second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        int64_t amount = adds ? second->imm.value.s : -second->imm.value.s;
        write_operand(path, first, location_add(read_operand(path, first), amount));
    } else if (mnemonic == ZYDIS_MNEMONIC_CALL) {
        path_pass_call(path);
    } else {
        for (unsigned i = 0; i < operand_count; i++)
            if (first[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
                write_operand(path, &first[i], LOCATION_NONE);
    }
}

enum flow arch_execute(struct path *path, const unsigned char *code, uint64_t *target)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if ((!code[0] && !code[1]) ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                             &instruction, operands)))
        return FLOW_DEAD_END;
    path->pc += instruction.length;

    ZydisMnemonic mnemonic = instruction.mnemonic;
    ZydisInstructionCategory category = instruction.meta.category;
    if (category == ZYDIS_CATEGORY_RET)
        return FLOW_RETURN;
    if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) {
        if (operands->type == ZYDIS_OPERAND_TYPE_MEMORY && operands->mem.base == ZYDIS_REGISTER_RIP)
            return FLOW_RETURN; /* a tail call through the GOT */
        if (operands->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
            return FLOW_DEAD_END;
        *target = path->pc + operands->imm.value.u;
        return category == ZYDIS_CATEGORY_COND_BR ? FLOW_BRANCH : FLOW_JUMP;
    }
    if (mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_INT3 ||
        mnemonic == ZYDIS_MNEMONIC_HLT)
        return FLOW_DEAD_END;
    execute(path, mnemonic, operands, instruction.operand_count);
    return FLOW_NEXT;
}

struct location arch_return(struct path *path)
{
    return pop(path);
}
