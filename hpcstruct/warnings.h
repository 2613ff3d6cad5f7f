/* SPDX-License-Identifier: BSD-3-Clause */
/* warnings.h - notes on what could not be read, kept with the structure for main to say. */
#pragma once

#include "hpcstruct/structure.h"

/* Not thread-safe. A repeated warning is kept once. */
void structure_warn(struct structure *structure, const char *format, ...) PRINTF_LIKE(2);
