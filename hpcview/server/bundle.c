/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/bundle.h"

#ifdef PAGE_DIR
#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n.incbin \"" PAGE_DIR "/" file \
            "\"\n.byte 0\n.popsection")
EMBED(bundle_html, "page.html");
EMBED(bundle_policy, "policy.txt");
#else
const char bundle_html[] = "", bundle_policy[] = "";
#endif
