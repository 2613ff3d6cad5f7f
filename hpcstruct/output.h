/* SPDX-License-Identifier: BSD-3-Clause */
/* output.h - recovers a whole binary and writes its structure file, saying any warnings. */
#pragma once

#include "hpcstruct/options.h"
#include "hpcstruct/structure.h"

struct totals {
    size_t functions, loops, inlined_calls;
    bool has_lines;
};

enum output_result {
    OUTPUT_WRITTEN,
    OUTPUT_BAD_BINARY,
    OUTPUT_UNWRITABLE
};

/* `output_path` is "-" for standard output. What was found is added to `totals`. */
enum output_result output_structure(const char *output_path,
                                    const struct structure_request *request,
                                    const struct options *options, struct totals *totals,
                                    struct error *err);

/* Such as "12 functions, 1 loop and 0 inlined calls". The caller frees it. */
char *totals_text(const struct totals *totals);
