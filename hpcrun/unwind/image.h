/* SPDX-License-Identifier: BSD-3-Clause */
/* image.h - reads the layout of an ELF file that is mapped into this process. Signal-safe. */
#pragma once

#include <elf.h>

#include "hpcrun/unwind/maps.h"
#include "hpcrun/unwind/module.h"
#include "lib/base/cursor.h"

#define IMAGE_MAX_FINGERPRINT 4096

/* Fills in a module's addresses and fingerprint. False if it has no code. */
bool image_describe(struct module *out, const Elf64_Phdr *segments, size_t count, uint64_t bias);

/* The same for the file of a mapping that holds code at `addr`. False if it is not ELF. */
bool image_describe_mapped(struct module *out, const struct map_entry *entry, uint64_t addr);

/* Returns true to stop. */
typedef bool symbol_visitor(const Elf64_Sym *symbol, struct cursor name, void *state);

/* Reads the module's file. Returns whether it has a full table, and so is not stripped. */
bool image_visit_symbols(const struct module *module, symbol_visitor *visit, void *state);

/* The start of the function symbol that holds a runtime address, or 0. Reads the module's file. */
uint64_t image_function_start(const struct module *module, uint64_t addr);
