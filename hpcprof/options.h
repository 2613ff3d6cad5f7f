/* SPDX-License-Identifier: BSD-3-Clause */
/* options.h - hpcprof's command line. Strings point into argv. */
#pragma once

#include "lib/database/writer.h"
#include "lib/measurement/locate.h"

typedef VEC(const char *) word_list;

struct options {
    word_list operands;
    word_list runs;         /* ids, or "all"; none means the newest */
    word_list executables;  /* --only-exe */
    word_list structures;   /* -S */
    word_list include_dirs; /* -I */
    word_list formulas;
    struct path_rules rules;
    const char *output, *title; /* or NULL */
    struct database_options database;
    int jobs;      /* 0 if the user gave none, until main has chosen */
    int verbosity; /* below 0, only warnings and errors are said */
    bool force, dry_run, no_source, no_traces, no_cache, mpi_internals;
};

/* Returns 0 to go on, 1 after printing the help or the version, or -1. Free them in any case. */
int options_parse(struct options *out, int argc, char **argv, struct error *err);
void options_free(struct options *options);
