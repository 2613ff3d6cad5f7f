/* SPDX-License-Identifier: BSD-3-Clause */
/* The rules of -R. */
#include "lib/measurement/locate.h"
#include "tests/unit/check.h"

static void rules_rewrite_whole_leading_components(void **state)
{
    (void)state;
    static const struct {
        const char *rule, *path, *expected;
    } cases[] = {
        {"/a/b=/x", "/a/b/c.c", "/x/c.c"},
        {"/a/b/=/x/", "/a/b/c.c", "/x/c.c"},
        {"/a/b=/x", "/a/bb/c.c", NULL},
        {"/a/b=/x", "/z/a/b/c.c", NULL},
        {"/a/b/c.c=d.c", "/a/b/c.c", "d.c"},
        {"/=/sysroot", "/lib/libc.so", "/sysroot/lib/libc.so"},
        {"/sysroot=/", "/sysroot/lib/libc.so", "/lib/libc.so"},
        {"/=/sysroot", "lib/libc.so", NULL},
        {"/a/*/c=/x", "/a/bb/c/d.c", "/x/d.c"},
        {"/a/*/c=/x", "/a/b/b/c/d.c", NULL},
        {"/a/*=/x", "/a/bb/c.c", "/x/c.c"},
        {"/job-*-tmp=/x", "/job-1-2-tmp/c.c", "/x/c.c"},
        {"/a\\=b=/x\\=y", "/a=b/c.c", "/x=y/c.c"},
        {".=/x", "./c.c", "/x/c.c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct path_rules rules = {0};
        struct error err;
        assert_int_equal(path_rules_add(&rules, cases[i].rule, &err), 0);
        char *path = path_rule_apply(&rules.list.at[0], cases[i].path);
        assert_string_equal(path ?: "no match", cases[i].expected ?: "no match");
        free(path);
        path_rules_free(&rules);
    }
}

static void a_rule_needs_both_sides(void **state)
{
    (void)state;
    static const char *const bad[] = {"", "/a", "=/b", "/a=", "/a\\=b"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct path_rules rules = {0};
        struct error err;
        assert_int_equal(path_rules_add(&rules, bad[i], &err), -1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_rewrite_whole_leading_components),
        cmocka_unit_test(a_rule_needs_both_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
