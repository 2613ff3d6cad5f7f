/* SPDX-License-Identifier: BSD-3-Clause */
/* formula.h - arithmetic over metrics, such as "100 * cache-misses / cache-references".
 * It has numbers, + - * /, parentheses, sqrt(a), min(a, b), max(a, b) and pow(a, b). Metrics' names
 * hold dashes and colons, so an operand is the longest known name that stands there, in any case.
 * Holds: a formula is plain data, with nothing to free. No text, however nested, is unsafe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/base/error.h"

#define FORMULA_MAX_STEPS 128

struct formula_step {
    uint8_t kind;
    uint8_t left, right; /* earlier steps */
    uint32_t operand;
    double number;
};

/* The last step gives the result. */
struct formula {
    uint32_t count;
    struct formula_step steps[FORMULA_MAX_STEPS];
};

/* An operand is numbered by its place among `names`. */
int formula_parse(struct formula *out, const char *text, const char *const *names,
                  size_t name_count, struct error *err);

bool formula_uses(const struct formula *formula, uint32_t operand);

/* NaN where it has no value, as after a division by zero. */
double formula_evaluate(const struct formula *formula, const double *operands);

/* As hpcviewer reads it, with operand i as $(first_id + i * id_step). */
void formula_write(FILE *out, const struct formula *formula, size_t first_id, size_t id_step);
