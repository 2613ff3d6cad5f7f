/* SPDX-License-Identifier: BSD-3-Clause */
/* preset.h - PAPI's presets, as weighted sums of native events. PAPI itself counts nothing. */
#pragma once

#include "hpcrun/launcher/catalog.h"

enum lookup preset_translate(struct translation *out, const char *name, struct error *err);
void preset_list(event_visitor *visit, void *state);
void preset_close(void);
