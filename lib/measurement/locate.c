/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/measurement/locate.h"

#include <string.h>
#include <sys/stat.h>

/* Copies one side of OLD=NEW, and leaves `*text` at the "=" or the end. */
static char *take_prefix(const char **text, bool stop_at_equals)
{
    char *prefix = alloc_text(*text), *end = prefix;
    for (; **text && !(stop_at_equals && **text == '='); ++*text) {
        if (strncmp(*text, "\\=", 2) == 0)
            ++*text;
        *end++ = **text;
    }
    while (end > prefix && end[-1] == '/')
        end--;
    *end = '\0';
    return prefix;
}

int path_rules_add(struct path_rules *rules, const char *option, struct error *err)
{
    const char *rest = option;
    char *old_prefix = take_prefix(&rest, true);
    if (rest == option || *rest != '=' || !rest[1]) {
        free(old_prefix);
        return error_set(err, "-R takes OLD=NEW, such as /build/app=/home/me/app, not '%s'",
                         option);
    }
    rest++;
    vec_push(&rules->list, (struct path_rule){old_prefix, take_prefix(&rest, false)});
    return 0;
}

void path_rules_free(struct path_rules *rules)
{
    for (size_t i = 0; i < rules->list.count; i++) {
        free(rules->list.at[i].old_prefix);
        free(rules->list.at[i].new_prefix);
    }
    vec_free(&rules->list);
}

/* What follows the matched components of `path`, or NULL. */
static const char *match_prefix(const char *pattern, const char *path)
{
    const char *after_star = NULL, *star_end = NULL;
    while (*pattern || (*path && *path != '/')) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = path;
        } else if (*pattern && *pattern == *path) {
            pattern++, path++;
        } else if (after_star && *star_end && *star_end != '/') {
            pattern = after_star;
            path = ++star_end;
        } else {
            return NULL;
        }
    }
    return path;
}

char *path_rule_apply(const struct path_rule *rule, const char *path)
{
    const char *rest = match_prefix(rule->old_prefix, path);
    return rest ? alloc_format("%s%s", rule->new_prefix, rest) : NULL;
}

bool measurement_module_is_file(const struct measurement_module *module, const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0 || (uint64_t)status.st_size != module->size)
        return false;
    /* tar and some file systems keep only whole seconds. */
    uint64_t fraction_ns = (uint64_t)status.st_mtim.tv_nsec;
    return (uint64_t)status.st_mtim.tv_sec == module->mtime_ns / 1000000000 &&
           (!fraction_ns || fraction_ns == module->mtime_ns % 1000000000);
}

/* How well a file stands for the module; a higher one is better. */
enum likeness {
    LIKENESS_ABSENT,
    LIKENESS_OTHER,
    LIKENESS_POSSIBLE, /* its build id will tell */
    LIKENESS_SAME_SIZE,
    LIKENESS_SAME,
};

static enum likeness likeness(const struct measurement_module *module, const char *path)
{
    struct stat status;
    if (!path || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return LIKENESS_ABSENT;
    if (measurement_module_is_file(module, path))
        return LIKENESS_SAME;
    if (!*module->build_id)
        return LIKENESS_OTHER;
    return (uint64_t)status.st_size == module->size ? LIKENESS_SAME_SIZE : LIKENESS_POSSIBLE;
}

enum locate_result measurement_module_locate(char **path, const struct measurement_module *module,
                                             const struct path_rules *rules, struct error *err)
{
    *path = NULL;
    if (likeness(module, module->copy) != LIKENESS_ABSENT) {
        *path = alloc_text(module->copy);
        return LOCATE_FOUND;
    }
    if (module->kind == MODULE_ANONYMOUS || module->kind == MODULE_KERNEL ||
        module->kind == MODULE_VDSO)
        return LOCATE_NO_FILE;

    enum likeness best = LIKENESS_ABSENT;
    size_t rule_count = rules ? rules->list.count : 0;
    for (size_t i = 0; i <= rule_count; i++) {
        char *candidate = i < rule_count ? path_rule_apply(&rules->list.at[i], module->path)
                                         : alloc_text(module->path);
        enum likeness found = likeness(module, candidate);
        if (found > best) {
            best = found;
            free(*path);
            *path = candidate;
        } else {
            free(candidate);
        }
    }
    if (best >= LIKENESS_POSSIBLE)
        return LOCATE_FOUND;
    if (best == LIKENESS_ABSENT) {
        error_set(err, "%s is missing; if it has moved, give -R OLD=NEW", module->path);
        return LOCATE_MISSING;
    }
    error_set(err,
              "%s has no build id, and not the size and time of the file that ran; give -R OLD=NEW "
              "to name that file",
              *path);
    free(*path);
    *path = NULL;
    return LOCATE_CHANGED;
}
