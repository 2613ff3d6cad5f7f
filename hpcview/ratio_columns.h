/* SPDX-License-Identifier: BSD-3-Clause */
/* ratio_columns.h - derived metrics as columns in the terminal. Each column ends with a gap. */
#pragma once

#include <stdio.h>

#include "hpcview/model/ratios.h"

/* Returns the width of all the columns. */
int ratio_print_titles(FILE *out, const struct ratios *ratios);
void ratio_print_values(FILE *out, const struct ratios *ratios, const struct ratio_values *values);
