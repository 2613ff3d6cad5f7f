/* SPDX-License-Identifier: BSD-3-Clause */
/* cache.h - the functions recovered so far from one build of a binary, kept between commands.
 * An entry is replaced by rename, so of two writers one wins and readers see either. */
#pragma once

#include "hpcstruct/debug_files.h"

/* The caller frees it. */
char *cache_entry_path(const char *cache_dir, const struct elf_file *binary,
                       const struct debug_files *files);

/* False, with nothing to free, if the entry is missing, damaged or of another version. The strings
 * of `out` can be read but not added to. `*complete` says whether it has every function. */
bool cache_load(struct structure *out, bool *complete, const char *path);

/* The same for an entry in memory, whose checksum has been verified and left off. */
bool cache_parse(struct structure *out, bool *complete, struct cursor bytes);

/* Failure is silent: the cache only saves time. */
void cache_store(const struct structure *structure, bool complete, const char *path);
