/* SPDX-License-Identifier: BSD-3-Clause */
/* catalog.h - the events that PAPI and libpfm4 know, as perf codes.
 * The catalog is a shared object of its own, which the launcher loads only for a name that needs
 * it: loading and starting the two libraries would otherwise slow every run. */
#pragma once

#include "hpcrun/settings.h"
#include "lib/base/error.h"

#define CATALOG_FILE "libhpcrun-catalog.so"
#define CATALOG_SYMBOL "plumbline_catalog"
#define NO_SUCH_PRESET "PAPI has no such preset for this CPU"

enum modes {
    MODE_USER = 1,
    MODE_KERNEL = 2,
};

struct translation {
    struct event event;    /* all but its name and period; the terms are for user mode */
    enum modes modes;      /* 0 unless the name says */
    bool suits_every_core; /* each kind of core of a hybrid CPU takes the same code */
};

enum lookup {
    LOOKUP_REFUSED = -1, /* with the reason in `err` */
    LOOKUP_FOUND,
    LOOKUP_UNKNOWN,
};

typedef void event_visitor(void *state, const char *name, const char *description);

struct catalog {
    enum lookup (*translate)(struct translation *out, const char *name, struct error *err);
    /* Every preset, whether or not this CPU has it, then this CPU's native events. */
    void (*list)(event_visitor *visit, void *state);
    /* Gives back the libraries' descriptors, which the program would inherit. */
    void (*close)(void);
};
