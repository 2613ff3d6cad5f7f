/* SPDX-License-Identifier: BSD-3-Clause */
/* The decoders of a sampled access, and the reader of an allocating source line. */
#include "hpcrun/arch/operand_aarch64.c" /* NOLINT(bugprone-suspicious-include): in no library */
#define decode decode_x86_64
#include "hpcrun/arch/operand_x86_64.c" /* NOLINT(bugprone-suspicious-include) */
#include "hpcrun/memory/precise.c"      /* NOLINT(bugprone-suspicious-include) */
#include "hpcview/data/names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct {
        unsigned char code[OPERAND_CODE_SIZE + OPERAND_CODE_AFTER];
        uint64_t registers[32];
    } input = {0};
    char line[256] = "";
    memcpy(&input, data, size < sizeof input ? size : sizeof input);
    memcpy(line, data, size < sizeof line ? size : sizeof line - 1);
    operand_addr(operand_decode_x86_64(input.code, 0), input.registers);
    operand_addr(operand_decode_aarch64(input.code, 0), input.registers);
    struct spe_trace trace = {(const unsigned char *)line, sizeof line, 0, size};
    for (struct spe_load load; spe_next_load(&load, &trace);)
        precise_decode(load.access.addr);
    data_variable_on_line(line);
    return 0;
}
