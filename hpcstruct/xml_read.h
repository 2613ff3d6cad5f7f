/* SPDX-License-Identifier: BSD-3-Clause */
/* xml_read.h - reads a structure file, ours or HPCToolkit's, from memory. */
#pragma once

#include "hpcstruct/structure.h"

/* As structure_read_xml, but the error names no file. */
int structure_parse_xml(struct structure *out, char **module_path, const void *data, size_t size,
                        struct error *err);
