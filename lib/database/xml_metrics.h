/* SPDX-License-Identifier: BSD-3-Clause */
/* xml_metrics.h - the columns of experiment.xml: their declarations, and a node's values. */
#pragma once

#include "lib/database/xml.h"

/* MetricTable and MetricDBTable. */
void xml_write_metric_tables(FILE *out, const struct xml_content *content);

/* Puts a node's M elements, in at most xml_values_length characters, and returns their end. */
char *xml_put_values(char *out, const struct xml_content *content, uint32_t node);
size_t xml_values_length(const struct xml_content *content);
