/* SPDX-License-Identifier: BSD-3-Clause */
/* search.h - finds the files that may be a moved source file, by -I and -R. */
#pragma once

#include "hpcprof/options.h"

typedef VEC(char *) path_list;

struct search {
    const struct options *options;
    path_list folders;      /* of each -I DIR */
    path_list listed_files; /* below each -I DIR/+, by base name */
};

/* Warns of an -I that names no directory. */
void search_init(struct search *out, const struct options *options);
void search_free(struct search *search);

/* Paths to try, the best first; they need not exist. One that -I gives shares at least
 * `min_components` last components with `path`. */
path_list search_candidates(const struct search *search, const char *path, size_t min_components);

void path_list_free(path_list *list);
