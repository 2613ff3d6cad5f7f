/* SPDX-License-Identifier: BSD-3-Clause */
/* references.h - the words in a loaded object that the loader fills with a function's address.
 * Signals: not safe. The caller keeps the object loaded. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct reference {
    const struct dl_phdr_info *object;
    const char *name;
    void **slot;
    bool is_weak;     /* and not defined in the object itself */
    bool is_for_call; /* the slot may still await lazy binding */
};

void references_visit(const struct dl_phdr_info *object,
                      void (*visit)(const struct reference *reference, void *argument),
                      void *argument);

/* Also where the loader has since made the slot read-only. */
void reference_set(const struct reference *reference, void *value);

/* The object's segment of this type that holds the address, or NULL. */
const Elf64_Phdr *object_segment_at(const struct dl_phdr_info *object, uint32_t type,
                                    const void *addr);
