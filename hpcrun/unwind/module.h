/* SPDX-License-Identifier: BSD-3-Clause */
/* module.h - the executable, libraries and generated code that frames belong to.
 * Threads: any; an entry never changes or goes away once it is published.
 * Signals: safe, but for modules_start.
 *
 * No loader function is wrapped. A library that is loaded late is found when a stack first meets
 * it. It can be unloaded at any time, and another put in its place, so each unwind that meets it
 * compares its fingerprint with memory. It cannot go away during that unwind, being on the stack.
 */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "lib/measurement/format.h"

struct span {
    uint64_t start, end;
};

static inline bool span_holds(struct span span, uint64_t addr)
{
    return addr - span.start < span.end - span.start;
}

struct module {
    uint32_t id; /* from 1 */
    enum module_kind kind;
    bool permanent; /* loaded with the program, so never unloaded */
    bool is_executable, has_build_id;
    uint64_t bias; /* runtime address less file address */
    struct span code;
    struct span readable[8];
    struct span eh_frame_hdr;
    /* The build id, or failing that the start of the file, where the symbols are. */
    struct span fingerprint;
    uint64_t fingerprint_offset, fingerprint_hash;
    unsigned char build_id[64];
    const char *path;
    _Atomic uint64_t checked_ns; /* when generated code was last seen in the process's maps */

    /* The flusher's. */
    uint32_t written_to; /* the last file that describes it */
    bool is_to_keep;
    uint64_t copy_key;
    struct module *next_to_keep;
};

/* Registers what is loaded now. Call once, before any other thread exists. */
void modules_start(void);
void modules_after_fork(void);

/* NULL if there is no code at the address. */
const struct module *module_find(uint64_t addr);
struct module *module_by_id(uint32_t id);
uint32_t modules_count(void);

/* Stands for the kernel, and holds no address. NULL if memory is spent. */
const struct module *module_kernel(void);

/* Whether the module is still where it was. One system call, unless it is permanent. */
bool module_is_current(const struct module *module);

bool module_can_read(const struct module *module, uint64_t addr, size_t size);

/* A descriptor for the file that is mapped, or -1 if it has been removed or replaced. */
int module_open_file(const struct module *module);

/* Whether a stack has met generated code. */
bool modules_include_anonymous(void);

/* Whether a library of this name was loaded with the program. */
bool modules_include(const char *name_prefix);
