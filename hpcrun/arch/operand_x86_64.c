/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/arch/operand.h"

#include <Zydis/Zydis.h>

#include "lib/isa/x86_64_registers.h"

#define LONGEST_INSTRUCTION 15

struct instruction {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Code cannot be read backwards, but a reading from any earlier byte soon falls into step. Gives
 * the offsets of the last two instructions. */
static bool find_last_two(const ZydisDecoder *decoder, const unsigned char *code, size_t starts[2])
{
    for (size_t first = 0; first < 2 * (size_t)LONGEST_INSTRUCTION; first++) {
        ZydisDecodedInstruction head;
        size_t at = starts[1] = first;
        for (; at < OPERAND_CODE_SIZE &&
               ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, NULL, code + at,
                                                          OPERAND_CODE_SIZE - at, &head));
             at += head.length) {
            starts[0] = starts[1];
            starts[1] = at;
        }
        if (at == OPERAND_CODE_SIZE)
            return true;
    }
    return false;
}

/* -1 for none, for a vector register, and for one that the instruction has overwritten. */
static int intact_register(ZydisRegister reg, const struct instruction *instruction)
{
    if (reg < ZYDIS_REGISTER_RAX || reg > ZYDIS_REGISTER_R15)
        return -1;
    int number = x86_64_dwarf_number(reg);
    for (int i = 0; i < instruction->head.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            x86_64_dwarf_number(operand->reg.value) == number &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            return -1;
    }
    return number;
}

/* If one register is lost, the other still leads to the array, provided that it is the pointer. */
static struct operand describe(const struct instruction *instruction,
                               const ZydisDecodedOperandMem *memory, uint64_t next_pc)
{
    uint64_t offset = (uint64_t)memory->disp.value;
    if (memory->base == ZYDIS_REGISTER_RIP)
        return (struct operand){.offset = next_pc + offset};
    int base = intact_register(memory->base, instruction);
    int index = intact_register(memory->index, instruction);
    if (base < 0 && memory->base != ZYDIS_REGISTER_NONE && (memory->scale != 1 || index < 0))
        return (struct operand){0};
    return (struct operand){
        .offset = offset,
        .has_base = base >= 0,
        .base = (uint8_t)base,
        .index = (uint8_t)index,
        .shift = (uint8_t)__builtin_ctz(memory->scale ?: 1),
        .index_width = index < 0 ? INDEX_NONE : INDEX_WHOLE,
    };
}

static struct operand find_operand(const struct instruction *instruction, uint64_t next_pc)
{
    ZydisInstructionCategory category = instruction->head.meta.category;
    if (category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
        category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_UNCOND_BR)
        return (struct operand){0};
    for (int i = 0; i < instruction->head.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
            operand->mem.segment != ZYDIS_REGISTER_FS && operand->mem.segment != ZYDIS_REGISTER_GS)
            return describe(instruction, &operand->mem, next_pc);
    }
    return (struct operand){0};
}

static bool decode(struct instruction *out, const ZydisDecoder *decoder, const unsigned char *code,
                   size_t start)
{
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(decoder, code + start, OPERAND_CODE_SIZE - start,
                                               &out->head, out->operands));
}

/* `rep movs` and `rep stos`, the heart of memcpy and memset, are interrupted in mid-course. */
static bool is_string_store(const unsigned char *next)
{
    unsigned char opcode = (next[1] & 0xf0) == 0x40 ? next[2] : next[1];
    return next[0] == 0xf3 && ((opcode & 0xfe) == 0xa4 || (opcode & 0xfe) == 0xaa);
}

struct operand operand_decode_x86_64(const unsigned char *code, uint64_t pc)
{
    if (is_string_store(code + OPERAND_CODE_SIZE))
        return (struct operand){.has_base = true,
                                .base = (uint8_t)x86_64_dwarf_number(ZYDIS_REGISTER_RDI)};
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct instruction last;
    size_t starts[2];
    if (!find_last_two(&decoder, code, starts) || !decode(&last, &decoder, code, starts[1]))
        return (struct operand){0};
    if (last.head.meta.category != ZYDIS_CATEGORY_COND_BR)
        return find_operand(&last, pc);
    /* A comparison and its branch finish as one. */
    return decode(&last, &decoder, code, starts[0])
               ? find_operand(&last, pc - (OPERAND_CODE_SIZE - starts[1]))
               : (struct operand){0};
}
