/* SPDX-License-Identifier: BSD-3-Clause */
/* kernel_names.h - stands numbers in for the kernel's addresses, and writes each number's function.
 * An address in a file that users pass around would give away the kernel's randomised layout.
 * Threads: any, with no lock. Signals: safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* From 1; 0 if there is no room for another. */
uint32_t kernel_number_of(uint64_t addr);

/* Whether /proc/kallsyms shows addresses to this process. */
bool kernel_has_names(void);

extern const struct part kernel_names_part;
