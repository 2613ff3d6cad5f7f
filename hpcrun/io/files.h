/* SPDX-License-Identifier: BSD-3-Clause */
/* files.h - the path behind each descriptor. The kernel is asked at first use, so how a descriptor
 * was opened, inherited or duplicated does not matter; the hooks only say when one is closed.
 * Threads: any, with no lock.
 * Signals: safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct open_file {
    const char *_Atomic path; /* or NULL if it is yet to be asked for */
    /* For stdio.c: the stream's buffer as the last call left it. */
    const void *stream;
    const char *read_position, *write_position;
    bool is_used_inline;
    uint32_t pushed_back;
};

bool files_start(void);

/* NULL for a number that no descriptor of ours can have. */
struct open_file *files_find(int fd);

/* It lasts, and equal paths have one address. */
const char *files_path(int fd);

/* Both ends are included. */
void files_forget(unsigned first, unsigned last);
