/* SPDX-License-Identifier: BSD-3-Clause */
/* data.h - what the terminal says about memory. */
#pragma once

#include <stdio.h>

#include "hpcview/data/model.h"
#include "hpcview/jsonify.h"
#include "hpcview/page.h"

/* Prints the report's section, and returns it as JSON, which is null if memory was not measured. */
json_t *data_summarise(struct page *page, const struct profile *profile);

/* How far the figures by object can be trusted. */
void data_print_cautions(struct page *page, const struct data *data);

/* The data command: an overview, or all about the objects and code that `subject` names. */
int data_print(FILE *out, const struct profile *profile, const char *subject, struct error *err);
