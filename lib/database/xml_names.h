/* SPDX-License-Identifier: BSD-3-Clause */
/* xml_names.h - the tables of modules, files and procedures in experiment.xml, and the attributes
 * by which each item of the layout refers to them. */
#pragma once

#include "lib/base/strtab.h"
#include "lib/database/xml.h"

/* Writes the three tables. Returns, for each item, the offset in `attributes` of the text that
 * follows the id of its elements, up to and with the ">". The caller frees both. */
uint32_t *xml_write_name_tables(FILE *out, const struct xml_content *content,
                                struct strtab *attributes);
