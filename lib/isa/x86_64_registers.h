/* SPDX-License-Identifier: BSD-3-Clause */
/* x86_64_registers.h - the numbers of the general registers that Zydis names. Signal-safe. */
#pragma once

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

/* Of the 64-bit register that holds this one, as the machine encodes it; -1 if it is not general.
 */
static inline int x86_64_machine_number(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    bool general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
    return general ? (int)(whole - ZYDIS_REGISTER_RAX) : -1;
}

/* The same, as DWARF numbers it. */
static inline int x86_64_dwarf_number(ZydisRegister reg)
{
    static const int8_t numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    int number = x86_64_machine_number(reg);
    return number < 0 ? -1 : numbers[number];
}
