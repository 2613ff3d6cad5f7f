/* SPDX-License-Identifier: BSD-3-Clause */
/* xml_format.h - what the writer and the reader of structure files agree on. */
#pragma once

#define XML_ROOT "HPCToolkitStructure"
#define XML_VERSION "4.7"
#define XML_NEWEST_MAJOR 4

/* <?plumbline build-id="..."?>, which other readers skip. */
#define XML_INSTRUCTION "plumbline"
#define XML_BUILD_ID "build-id=\""

#define XML_UNKNOWN_PROCEDURE "<unknown procedure>"
#define XML_UNKNOWN_CALLEE "<unknown inlined procedure>"
#define XML_OTHER_FILE "<inline>"
