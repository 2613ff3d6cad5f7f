/* SPDX-License-Identifier: BSD-3-Clause */
/* demangle.h - a C++ symbol as the source names it, in bounded time and stack. Thread-safe. */
#pragma once

/* Without parameters; NULL if it cannot be done. The caller frees it. */
char *demangle(const char *symbol);
