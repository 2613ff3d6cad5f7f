/* SPDX-License-Identifier: BSD-3-Clause */
/* libunwind 1.6 rejects two things in AArch64's unwind rules. Each is replaced, in a copy, by
 * operations of the same length that it knows:
 * - The mark that the return address is signed. Every return address is stripped anyway.
 * - The register VG, which gives the size of a frame that holds SVE vectors. */
#include "hpcrun/arch/arch.h"

#include "lib/base/cursor.h"

enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_4 = 0x04,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_DEFINE_EXPRESSION = 0x0f,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_ADVANCE = 0x40,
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

/* The rules of glibc's lazy binder leave out the 16 bytes that the PLT pushed, and so put the link
 * register above the frame. Its caller's stack pointer would be wrong. */
static bool saves_link_above_frame(struct cursor in)
{
    return cursor_uint(&in, 1) == CFA_OFFSET_EXTENDED_SF && cursor_uleb(&in) == REG_LINK &&
           cursor_sleb(&in) < 0;
}

/* Steps past an operation's operands, and gives the last. */
static uint64_t mend_operands(unsigned operation, struct cursor *in)
{
    const char *operands = (operation & CFA_PRIMARY) == CFA_OFFSET ? "n" : "";
    if (operation < sizeof operands_of / sizeof *operands_of)
        operands = operands_of[operation];
    uint64_t number = operation & ~CFA_PRIMARY;
    for (; *operands; operands++) {
        number = *operands <= '9' ? cursor_uint(in, *operands - '0') : cursor_uleb(in);
        unsigned char *expression = (unsigned char *)in->at;
        if (*operands == 'e' && cursor_take(in, number))
            mend_expression(expression, number);
    }
    return number;
}

bool arch_mend_rules(unsigned char *rules, size_t size, uint64_t code_offset)
{
    uint64_t reached = 0;
    bool frame_is_expression = false, sound = true;
    for (struct cursor in = cursor_over(rules, size); in.left;) {
        if (saves_link_above_frame(in))
            return false;
        unsigned char *at = (unsigned char *)cursor_take(&in, 1), operation = *at;
        uint64_t operand = mend_operands(operation, &in);
        if (operation == CFA_NEGATE_RA_STATE || operation == CFA_NEGATE_RA_STATE_WITH_PC)
            *at = CFA_NOP;
        else if ((operation & CFA_PRIMARY) == CFA_ADVANCE ||
                 (operation >= CFA_ADVANCE_1 && operation <= CFA_ADVANCE_4))
            reached += 4 * operand;
        else if (operation == CFA_DEFINE || operation == CFA_DEFINE_EXPRESSION)
            frame_is_expression = operation == CFA_DEFINE_EXPRESSION;
        /* GCC 12 ends a frame of vectors so, though an expression has no offset to set. */
        else if (operation == CFA_DEFINE_OFFSET && frame_is_expression && reached <= code_offset)
            sound = false;
    }
    return sound;
}
