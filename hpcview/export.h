/* SPDX-License-Identifier: BSD-3-Clause */
/* export.h - a profile in the formats of other tools. Each format has a file of its own, and a row
 * in main's table of formats. Writers leave errors on the stream. */
#pragma once

#include <stdio.h>

#include "hpcview/model/profile.h"

/* Lines of "outer;inner;leaf VALUE", in whole microseconds or events, for flame graphs. */
void export_folded(FILE *out, const struct profile *profile);
