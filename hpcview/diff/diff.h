/* SPDX-License-Identifier: BSD-3-Clause */
/* diff.h - prints a comparison. */
#pragma once

#include <stdio.h>

#include "hpcview/jsonify.h"
#include "hpcview/model/comparison.h"
#include "hpcview/page.h"

void diff_print(FILE *out, const struct comparison *comparison, enum page_format format);

/* The cautions that end it. */
void diff_print_notes(struct page *page, const struct comparison *comparison);

json_t *diff_json(const struct comparison *comparison);
