/* SPDX-License-Identifier: BSD-3-Clause */
/* libunwind 1.6 rejects two things in AArch64's unwind rules. Each is replaced, in a copy, by
 * operations of the same length that it knows:
 * - The mark that the return address is signed. Every return address is stripped anyway.
 * - The register VG, which gives the size of a frame that holds SVE vectors. */
#include "hpcrun/arch/arch.h"

#include "lib/base/cursor.h"

enum {
    CFA_NOP = 0x00,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_OFFSET = 0x80,
    CFA_PRIMARY = 0xc0, /* these bits, if set, are the operation, and the others an operand */
    OP_CONST1U = 0x08,
    OP_BREGX = 0x92,
    OP_NOP = 0x96,
    DWARF_VG = 46,
};

/* By operation: a number of bytes, n for a LEB128 number, or e for an expression. */
static const char operands_of[][3] = {
    [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",  [0x07] = "n",
    [0x08] = "n",  [0x09] = "nn", [0x0c] = "nn", [0x0d] = "n",  [0x0e] = "n",  [0x0f] = "e",
    [0x10] = "ne", [0x11] = "nn", [0x12] = "nn", [0x13] = "n",  [0x14] = "nn", [0x15] = "nn",
    [0x16] = "ne", [0x2e] = "n",  [0x2f] = "nn",
};

static void mend_expression(unsigned char *expression, size_t size)
{
    for (unsigned char *at = expression; at + 3 <= expression + size; at++)
        if (at[0] == OP_BREGX && at[1] == DWARF_VG && at[2] == 0)
            memcpy(at, (unsigned char[]){OP_CONST1U, arch_vector_bytes() / 8, OP_NOP}, 3);
}

void arch_mend_rules(unsigned char *rules, size_t size)
{
    for (struct cursor in = cursor_over(rules, size); in.left;) {
        unsigned char *operation = rules + (size - in.left);
        cursor_take(&in, 1);
        if (*operation == CFA_NEGATE_RA_STATE || *operation == CFA_NEGATE_RA_STATE_WITH_PC)
            *operation = CFA_NOP;
        const char *operands = (*operation & CFA_PRIMARY) == CFA_OFFSET ? "n" : "";
        if (*operation < sizeof operands_of / sizeof *operands_of)
            operands = operands_of[*operation];
        for (; *operands; operands++) {
            uint64_t number =
                *operands <= '9' ? cursor_uint(&in, *operands - '0') : cursor_uleb(&in);
            unsigned char *expression = rules + (size - in.left);
            if (*operands == 'e' && cursor_take(&in, number))
                mend_expression(expression, number);
        }
    }
}
