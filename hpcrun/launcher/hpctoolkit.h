/* SPDX-License-Identifier: BSD-3-Clause */
/* hpctoolkit.h - the options and events of HPCToolkit's hpcrun that have no counterpart here. Those
 * that work round its internals are ignored, and the rest are refused by name.
 * docs/hpctoolkit.md lists them for users. */
#pragma once

#include <stdbool.h>

struct foreign_option {
    const char *names[2];
    bool takes_value;
    const char *refusal; /* NULL if it is ignored */
};

/* NULL if HPCToolkit has no such option, or we have it too. */
const struct foreign_option *hpctoolkit_find_option(const char *name);

/* Why the event cannot be measured, or NULL if it is not one that we lack. */
const char *hpctoolkit_event_refusal(const char *name);
