/* SPDX-License-Identifier: BSD-3-Clause */
/* operand.h - estimates the address that a thread was accessing when it was interrupted.
 * An interrupt waits for the oldest instruction to finish, so the slow one is that *before* the
 * sampled one, and most of its registers are still as it read them.
 * Signals: safe. Any bytes may be given. */
#pragma once

#include <stdint.h>

/* `code` has this many bytes before the sampled instruction, and then its first few. */
#define OPERAND_CODE_SIZE 48
#define OPERAND_CODE_AFTER 4

/* Registers are by DWARF number. Each returns 0 if no address can be told. */
uint64_t operand_addr_x86_64(const unsigned char *code, uint64_t pc, const uint64_t *registers);
uint64_t operand_addr_aarch64(const unsigned char *code, uint64_t pc, const uint64_t *registers);

#if defined(__x86_64__)
#define operand_addr operand_addr_x86_64
#else
#define operand_addr operand_addr_aarch64
#endif
