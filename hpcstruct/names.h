/* SPDX-License-Identifier: BSD-3-Clause */
/* names.h - from a symbol to the name that the source gives the function. Thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Demangled and qualified, without parameters, version or clone suffix. The suffix of an OpenMP
 * body stays. It is shortened as long_names.h says. The caller frees it. */
char *name_from_symbol(const char *symbol);

bool symbol_is_mangled(const char *symbol);

/* The length of the symbol without its version. */
size_t symbol_length(const char *symbol);

/* Of the function that a ".cold" part belongs to; 0 for any other symbol. */
size_t symbol_hot_length(const char *symbol);

/* Whether clang made this function of an OpenMP construct, without naming its host. */
bool symbol_is_anonymous_outlined(const char *symbol);
