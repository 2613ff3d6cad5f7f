/* SPDX-License-Identifier: BSD-3-Clause */
/* export.h - a profile in the formats of other tools. A format is a writer, declared here, and a
 * row in export.c. */
#pragma once

#include <stdio.h>

#include "hpcview/label.h"

/* The profile's database may be a selection. A writer leaves failed writes on the stream, and fails
 * only for another cause, such as a damaged timeline. */
typedef int export_writer(FILE *out, const struct profile *profile, struct error *err);

export_writer export_firefox, export_folded, export_perfetto, export_pprof, export_speedscope,
    export_html;

/* The program, the metric and the selection, for a format's title. */
struct label export_title(const struct profile *profile);

struct export_format {
    const char *name; /* for --format */
    export_writer *write;
    bool is_binary;
    const char *reader; /* ends the hint "next, open it ..." */
};

/* It ends with a row that has no name. */
extern const struct export_format export_formats[];

#define EXPORT_MAX_FORMATS 15

/* To standard output if `path` is NULL. A file appears whole, or else the old one stands. */
int export_run(const struct export_format *format, const struct profile *profile, const char *path,
               struct error *err);
