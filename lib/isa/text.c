/* SPDX-License-Identifier: BSD-3-Clause */
/* text.c - instructions in words. It stands apart from the decoders, which the runtime links. */
#include <Zydis/Zydis.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/isa/isa.h"

static struct isa_text x86_64_text(const uint8_t *code, size_t size, uint64_t addr)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              ZYDIS_PADDING_DISABLED);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    struct isa_text text;
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, size, &decoded, operands)) ||
        ZYAN_FAILED(ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
                                                    decoded.operand_count_visible, text.at,
                                                    sizeof text.at, addr, NULL)))
        return (struct isa_text){"(bad)"};
    return text;
}

/* The word, and as much as our decoder knows of it. */
static struct isa_text aarch64_text(const uint8_t *code, size_t size, uint64_t addr)
{
    static const char *const flows[] = {
        [ISA_PADDING] = "no-op", [ISA_CALL] = "call",          [ISA_BRANCH] = "branch",
        [ISA_JUMP] = "jump",     [ISA_INDIRECT_JUMP] = "jump", [ISA_RETURN] = "return",
        [ISA_STOP] = "trap"};
    uint32_t word = 0;
    memcpy(&word, code, size < sizeof word ? size : sizeof word);
    struct isa_insn insn = isa_aarch64.decode(code, size, addr);
    unsigned work = isa_aarch64.work(code, size);
    const char *kind = insn.flow != ISA_NEXT    ? flows[insn.flow]
                       : work & ISA_WORK_MEMORY ? "memory"
                       : work & ISA_WORK_VECTOR ? "vector"
                       : work & ISA_WORK_SCALAR ? "scalar"
                                                : "other";
    struct isa_text text;
    int length = snprintf(text.at, sizeof text.at, "%s (%08" PRIx32 ")", kind, word);
    if (insn.target)
        snprintf(text.at + length, sizeof text.at - length, " 0x%" PRIx64, insn.target);
    return text;
}

struct isa_text isa_text(const struct isa *isa, const uint8_t *code, size_t size, uint64_t addr)
{
    return isa == &isa_x86_64 ? x86_64_text(code, size, addr) : aarch64_text(code, size, addr);
}
