/* SPDX-License-Identifier: BSD-3-Clause */
/* native.h - a CPU's own events, through libpfm4. PAPI's native names are the same. */
#pragma once

#include "hpcrun/launcher/catalog.h"

/* Appends a term for each kind of core that has the event. */
enum lookup native_add_terms(struct translation *out, const char *name, float weight,
                             struct error *err);

void native_list(event_visitor *visit, void *state);
