/* SPDX-License-Identifier: BSD-3-Clause */
/* diff.h - prints a comparison. */
#pragma once

#include <stdio.h>

#include "hpcview/model/comparison.h"

enum diff_format {
    DIFF_TEXT,
    DIFF_MARKDOWN,
    DIFF_JSON,
};

void diff_print(FILE *out, const struct comparison *comparison, enum diff_format format);
void diff_print_json(FILE *out, const struct comparison *comparison);
