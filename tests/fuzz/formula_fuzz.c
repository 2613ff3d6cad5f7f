/* SPDX-License-Identifier: BSD-3-Clause */
/* The parser of formulas. What it writes for hpcviewer must mean the same as what it read. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/formula/formula.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"a", "a-b", "b:c"}, *const ids[] = {"$0", "$1", "$2"};
    static const double values[] = {3, 0, 0.25};
    char *text = strndup((const char *)data, size), *written = NULL;
    struct formula formula, again;
    struct error err;
    if (formula_parse(&formula, text, names, 3, &err) == 0) {
        FILE *out = open_memstream(&written, &size);
        formula_write(out, &formula, 0, 1);
        fclose(out);
        double value = formula_evaluate(&formula, values);
        if (formula_parse(&again, written, ids, 3, &err) == 0)
            assert(isnan(value) || value == formula_evaluate(&again, values));
        else
            assert(strstr(err.text, "nests")); /* it has more parentheses */
    }
    free(written);
    free(text);
    return 0;
}
