/* SPDX-License-Identifier: BSD-3-Clause */
/* transcript.h - takes down what the terminal would say, so that the page can say the same. */
#pragma once

#include "hpcview/jsonify.h"
#include "hpcview/page.h"

struct transcript {
    struct page page;
    char *text;
    size_t size;
};

struct page *transcript_begin(struct transcript *out);

/* Its lines, without blank ones. */
json_t *transcript_end(struct transcript *transcript);
