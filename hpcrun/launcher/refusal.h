/* SPDX-License-Identifier: BSD-3-Clause */
/* refusal.h - says why the program will not start, once for a job and not once for each rank. */
#pragma once

#include "lib/base/error.h"

/* On a rank other than the first, this may wait a few seconds. */
void refusal_say(const struct error *err);
