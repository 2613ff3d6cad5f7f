/* SPDX-License-Identifier: BSD-3-Clause */
/* selection_request.h - the first step of selection_make: what the user's words choose. */
#pragma once

#include "hpcview/model/selection.h"

/* Sets the description, the times, the interval, and which threads and processes it has. */
int selection_read_request(struct selection *selection, const struct selection_request *request,
                           struct error *err);
