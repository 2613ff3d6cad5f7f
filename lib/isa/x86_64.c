/* SPDX-License-Identifier: BSD-3-Clause */
/* x86_64.c - x86-64 instructions, through Zydis. */
#include "lib/isa/isa.h"

#include <Zydis/Zydis.h>
#include <string.h>

#include "lib/isa/x86_64_registers.h"

static ZydisDecoder quick_decoder, full_decoder;

__attribute__((constructor)) static void set_up_decoders(void)
{
    ZydisDecoderInit(&full_decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    quick_decoder = full_decoder;
    ZydisDecoderEnableMode(&quick_decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
}

static enum isa_flow flow_of(const ZydisDecodedInstruction *decoded)
{
    bool relative = decoded->raw.imm[0].is_relative;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
        return ISA_PADDING;
    case ZYDIS_MNEMONIC_CALL:
        return ISA_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return relative ? ISA_JUMP : ISA_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_RET:
        return ISA_RETURN;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return ISA_STOP;
    default:
        return relative ? ISA_BRANCH : ISA_NEXT;
    }
}

static struct isa_insn decode(const uint8_t *code, size_t size, uint64_t addr)
{
    ZydisDecodedInstruction decoded;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&quick_decoder, NULL, code, size, &decoded)))
        return (struct isa_insn){.addr = addr, .size = 1, .flow = ISA_STOP};
    struct isa_insn insn = {.addr = addr, .size = decoded.length, .flow = flow_of(&decoded)};
    if (decoded.raw.imm[0].is_relative)
        insn.target = addr + decoded.length + decoded.raw.imm[0].value.u;
    return insn;
}

static uint8_t register_number(ZydisRegister reg)
{
    int number = x86_64_machine_number(reg);
    return number < 0 ? ISA_NO_REG : (uint8_t)number;
}

static uint8_t operand_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_number(operand->reg.value)
                                                        : ISA_NO_REG;
}

static void read_source(struct isa_effect *effect, const ZydisDecodedOperand *source,
                        uint64_t next_addr)
{
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        effect->op = ISA_OP_SET;
        effect->constant = source->imm.value.u;
    } else if (source->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        effect->op = source->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? ISA_OP_SET : ISA_OP_LOAD;
        effect->base = register_number(source->mem.base);
        effect->index = register_number(source->mem.index);
        effect->shift = source->mem.scale ? __builtin_ctz(source->mem.scale) : 0;
        effect->size = source->size / 8;
        effect->constant = source->mem.disp.value;
        if (source->mem.base == ZYDIS_REGISTER_RIP)
            effect->constant += next_addr;
    } else if ((effect->base = operand_register(source)) != ISA_NO_REG) {
        effect->op = ISA_OP_SET;
    }
}

static void read_with_immediate(struct isa_effect *effect, enum isa_op op,
                                const ZydisDecodedOperand *operands)
{
    if (operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return;
    effect->op = op;
    effect->base = operand_register(&operands[0]);
    effect->constant = operands[1].imm.value.u;
    if (op != ISA_OP_SET && operands[0].size < 64)
        effect->constant &= (UINT64_C(1) << operands[0].size) - 1;
}

static void read_operation(struct isa_effect *effect, ZydisMnemonic mnemonic,
                           const ZydisDecodedOperand *operands, uint64_t next_addr)
{
    effect->dest = operand_register(&operands[0]);
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
        effect->sign_extends = true;
        __attribute__((fallthrough));
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
        read_source(effect, &operands[1], next_addr);
        break;
    case ZYDIS_MNEMONIC_JMP:
        effect->dest = ISA_PC;
        read_source(effect, &operands[0], next_addr);
        break;
    case ZYDIS_MNEMONIC_ADD:
        read_with_immediate(effect, ISA_OP_SET, operands);
        if ((effect->index = operand_register(&operands[1])) != ISA_NO_REG) {
            effect->op = ISA_OP_SET;
            effect->base = effect->dest;
        }
        break;
    case ZYDIS_MNEMONIC_AND:
        read_with_immediate(effect, ISA_OP_MASK, operands);
        break;
    case ZYDIS_MNEMONIC_CMP:
        read_with_immediate(effect, ISA_OP_COMPARE, operands);
        break;
    case ZYDIS_MNEMONIC_JBE:
    case ZYDIS_MNEMONIC_JNBE:
        effect->op = ISA_OP_IF_ABOVE;
        break;
    case ZYDIS_MNEMONIC_JB:
    case ZYDIS_MNEMONIC_JNB:
        effect->op = ISA_OP_IF_AT_LEAST;
        break;
    default:
        break;
    }
}

static struct isa_effect effect_of(const uint8_t *code, size_t size, uint64_t addr)
{
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT] = {0};
    struct isa_effect effect = ISA_NO_EFFECT;
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&full_decoder, code, size, &decoded, operands)))
        return effect;
    for (unsigned i = 0; i < decoded.operand_count; i++) {
        uint8_t reg = operand_register(&operands[i]);
        if (reg != ISA_NO_REG && (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            effect.written |= 1u << reg;
    }
    if (decoded.mnemonic == ZYDIS_MNEMONIC_CALL)
        effect.written |= 1; /* rax; compilers keep values in the others that a callee spares */
    read_operation(&effect, decoded.mnemonic, operands, addr + decoded.length);
    return effect;
}

/* Moves, shuffles, conversions and bitwise logic are left out, as scalar code uses them too. */
static bool is_arithmetic(const char *mnemonic)
{
    static const char *const stems[] = {"add", "sub", "mul", "div", "sqrt", "min",
                                        "max", "rcp", "sad", "avg", "dp"};
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        if (strstr(mnemonic, stems[i]))
            return true;
    return false;
}

static unsigned work_of(const uint8_t *code, size_t size)
{
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&full_decoder, code, size, &decoded, operands)))
        return 0;
    unsigned work = 0;
    for (unsigned i = 0; i < decoded.operand_count; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operands[i].mem.type != ZYDIS_MEMOP_TYPE_AGEN)
            work = ISA_WORK_MEMORY;
    const char *mnemonic = ZydisMnemonicGetString(decoded.mnemonic);
    if (!is_arithmetic(mnemonic))
        return work;
    if (decoded.meta.category == ZYDIS_CATEGORY_X87_ALU)
        return work | ISA_WORK_SCALAR;
    if (operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER ||
        operands[0].reg.value < ZYDIS_REGISTER_MM0 || operands[0].reg.value > ZYDIS_REGISTER_ZMM31)
        return work;
    /* "ss", "sd" or "sh" marks a scalar, but for integer names such as pminsd. */
    const char *end = mnemonic + strlen(mnemonic);
    bool packed = mnemonic[mnemonic[0] == 'v'] == 'p' || end[-2] != 's';
    return work | (packed ? ISA_WORK_VECTOR : ISA_WORK_SCALAR);
}

const struct isa isa_x86_64 = {decode, effect_of, work_of};
