/* SPDX-License-Identifier: BSD-3-Clause */
/* locate.h - finds the file to read for a measured module, which may have moved or changed. */
#pragma once

#include "lib/measurement/measurement.h"

/* One -R option. Neither prefix ends in a slash, so the root is "". */
struct path_rule {
    char *old_prefix, *new_prefix;
};

/* All zeros is an empty list. */
struct path_rules {
    VEC(struct path_rule) list;
};

/* `option` is OLD=NEW, where "\=" is a literal "=" and a "*" in OLD stays in one component. */
int path_rules_add(struct path_rules *rules, const char *option, struct error *err);
void path_rules_free(struct path_rules *rules);

/* The path as rewritten by one rule, or NULL unless the rule matches whole leading components.
 * The caller frees it. */
char *path_rule_apply(const struct path_rule *rule, const char *path);

enum locate_result {
    LOCATE_FOUND,
    LOCATE_NO_FILE, /* generated code, or a vDSO of which no copy was kept: nothing to warn of */
    LOCATE_MISSING,
    LOCATE_CHANGED,
};

/* Tries the kept copy, then the path under each rule (`rules` may be NULL), then the path itself.
 * A module with no build id is known by its size and time; otherwise the caller must have the build
 * id verified, as structure_recover does. The caller frees `*path`, which is NULL unless found;
 * for LOCATE_MISSING and LOCATE_CHANGED, `err` gives the cause and the remedy. */
enum locate_result measurement_module_locate(char **path, const struct measurement_module *module,
                                             const struct path_rules *rules, struct error *err);

/* Whether the file has the size and time of the one that ran. */
bool measurement_module_is_file(const struct measurement_module *module, const char *path);
