/* SPDX-License-Identifier: BSD-3-Clause */
/* options.h - hpcrun's command line, and the HPCRUN_ variables that stand for its options. */
#pragma once

#include "hpcrun/settings.h"
#include "lib/base/error.h"

enum action {
    ACTION_MEASURE,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_LIST_EVENTS,
    ACTION_SHOW_EVENTS,
};

struct options {
    enum action action;
    const char *directory; /* or NULL */
    char **command;
    bool is_left_out;    /* the user asked for some processes, and this is not one */
    uint64_t timeout_ns; /* after which the program is ended; 0 for never */
};

/* Also fills in the events and switches of `settings`. */
int options_parse(struct options *out, struct settings *settings, char **argv, struct error *err);

extern const char options_help[];
