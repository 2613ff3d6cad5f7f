/* SPDX-License-Identifier: BSD-3-Clause */
/* xml.h - writes experiment.xml, version 2.2, as hpcviewer and Hatchet read it.
 * hpcviewer knows some attributes by position or by first letter, so keep their order and add none.
 */
#pragma once

#include <stdio.h>

#include "lib/database/spread.h"
#include "lib/database/writer.h"

struct xml_content {
    const struct database *db;
    const struct database_options *options;
    const struct layout *layout;
    const struct tally *sums;
    const struct spread *spread; /* only with statistics */
};

/* Advances the progress by a unit for each node. Returns how deeply the elements nest. The caller
 * checks the stream for errors. */
size_t xml_write(FILE *out, const struct xml_content *content);
