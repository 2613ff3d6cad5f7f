/* SPDX-License-Identifier: BSD-3-Clause */
/* diff.h - prints a comparison. */
#pragma once

#include <stdio.h>

#include "hpcview/model/comparison.h"
#include "hpcview/page.h"

void diff_print(FILE *out, const struct comparison *comparison, enum page_format format);
void diff_print_json(FILE *out, const struct comparison *comparison);
