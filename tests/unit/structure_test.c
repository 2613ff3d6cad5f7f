/* SPDX-License-Identifier: BSD-3-Clause */
/* The library as hpcprof uses it, on this program's own binary. */
#include <fnmatch.h>
#include <string.h>

#include "hpcstruct/long_names.h"
#include "hpcstruct/names.h"
#include "hpcstruct/span.h"
#include "hpcstruct/xml_read.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/base/text.h"
#include "tests/unit/check.h"

#define SELF "/proc/self/exe"
#define HASH "????????"

static struct structure whole;
static struct error err;

static int recover_whole(void **state)
{
    (void)state;
    return structure_recover(&whole, &(struct structure_request){.path = SELF, .jobs = 2}, &err);
}

static int free_whole(void **state)
{
    (void)state;
    structure_free(&whole);
    return 0;
}

static void assert_same_text(const struct structure *other, uint32_t offset, uint32_t whole_offset)
{
    assert_string_equal(strtab_get(&other->strings, offset),
                        strtab_get(&whole.strings, whole_offset));
}

static void assert_same_at(const struct structure *other, uint64_t addr)
{
    const struct statement *found = structure_find(other, addr),
                           *expected = structure_find(&whole, addr);
    assert_non_null(found);
    assert_int_equal(found->line, expected->line);
    assert_same_text(other, found->file, expected->file);
    for (uint32_t a = found->scope, b = expected->scope; b != SCOPE_NONE;) {
        const struct scope *x = &other->scopes.at[a], *y = &whole.scopes.at[b];
        assert_int_equal(x->kind, y->kind);
        assert_int_equal(x->entry_addr, y->entry_addr);
        assert_int_equal(x->line, y->line);
        assert_int_equal(x->call_line, y->call_line);
        assert_same_text(other, x->name, y->name);
        assert_same_text(other, x->file, y->file);
        assert_same_text(other, x->call_file, y->call_file);
        a = x->parent;
        b = y->parent;
    }
}

#define assert_same_array(a, b)                                                                    \
    do {                                                                                           \
        assert_int_equal((a).count, (b).count);                                                    \
        assert_memory_equal((a).at, (b).at, (a).count * sizeof *(a).at);                           \
    } while (0)

static void assert_identical(const struct structure *a, const struct structure *b)
{
    assert_same_array(a->scopes, b->scopes);
    assert_same_array(a->strings.bytes, b->strings.bytes);
    assert_int_equal(a->statements.count, b->statements.count);
    for (size_t i = 0; i < a->statements.count; i++) /* up to the padding */
        assert_memory_equal(&a->statements.at[i], &b->statements.at[i],
                            offsetof(struct statement, line) + sizeof(uint32_t));
}

/* Each request finds a cache that the ones before have partly filled. */
static void some_functions_are_as_in_the_whole(void **state)
{
    (void)state;
    char cache_dir[] = "/tmp/plumbline-test-XXXXXX";
    assert_non_null(mkdtemp(cache_dir));
    for (uint64_t round = 0; round < 20; round++) {
        uint64_t addrs[12];
        for (size_t i = 0; i < COUNT_OF(addrs); i++)
            addrs[i] = whole.statements
                           .at[hash_mix(hash_mix(1, round / 2), i + round) % whole.statements.count]
                           .start_addr;
        qsort(addrs, COUNT_OF(addrs), sizeof *addrs, compare_leading_addrs);
        struct structure_request request = {
            .path = SELF, .addrs = addrs, .addr_count = COUNT_OF(addrs), .jobs = 1};
        struct structure fresh, cached;
        assert_int_equal(structure_recover(&fresh, &request, &err), 0);
        request.cache_dir = cache_dir;
        request.jobs = 3;
        assert_int_equal(structure_recover(&cached, &request, &err), 0);
        assert_identical(&fresh, &cached);
        assert_true(fresh.scopes.count < whole.scopes.count / 2);
        for (size_t i = 0; i < fresh.statements.count; i++)
            assert_same_at(&fresh, fresh.statements.at[i].start_addr);
        for (size_t i = 0; i < COUNT_OF(addrs); i++)
            assert_same_at(&fresh, addrs[i]);
        structure_free(&fresh);
        structure_free(&cached);
    }
    struct structure all;
    struct structure_request request = {.path = SELF, .jobs = 1, .cache_dir = cache_dir};
    assert_int_equal(structure_recover(&all, &request, &err), 0);
    assert_identical(&all, &whole);
    structure_free(&all);
    assert_int_equal(files_remove_tree(cache_dir, &err), 0);
}

static void another_build_is_refused(void **state)
{
    (void)state;
    struct structure structure;
    struct structure_request request = {.path = SELF, .build_id = "0123", .jobs = 1};
    assert_int_equal(structure_recover(&structure, &request, &err), -1);
    assert_holds(err.text, "not the build that was measured");
}

static void the_file_reads_back(void **state)
{
    (void)state;
    char *text, *module_path;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    structure_write_xml(stream, &whole, "/a&b/lib<x>.so.1", false);
    assert_int_equal(fclose(stream), 0);
    struct structure read;
    assert_int_equal(structure_parse_xml(&read, &module_path, text, size, &err), 0);
    assert_string_equal(module_path, "/a&b/lib<x>.so.1");
    assert_same_text(&read, read.build_id, whole.build_id);
    assert_int_equal(read.scopes.count, whole.scopes.count);
    for (size_t i = 0; i < whole.statements.count; i++)
        assert_same_at(&read, whole.statements.at[i].end_addr - 1);
    structure_free(&read);
    free(module_path);
    assert_int_equal(structure_parse_xml(&read, &module_path, text, size / 2, &err), -1);
    free(text);
}

static void assert_refused(const char *text, const char *cause)
{
    struct structure read;
    char *module_path;
    assert_int_equal(structure_parse_xml(&read, &module_path, text, strlen(text), &err), -1);
    assert_holds(err.text, cause);
}

static void other_files_are_refused(void **state)
{
    (void)state;
    assert_refused("", "line 1");
    assert_refused("<html/>", "not a structure file");
    assert_refused("<HPCToolkitStructure version='5.0'/>", "newer");
    assert_refused("<HPCToolkitStructure/>", "no binary");
    assert_refused("<HPCToolkitStructure><LM><S/></LM></HPCToolkitStructure>", "out of place");
    assert_refused("<HPCToolkitStructure><LM><P v='{[9-1)}' l='1'/></LM></HPCToolkitStructure>",
                   "malformed");
    assert_refused("<!DOCTYPE a [<!ENTITY e 'x'>]><a/>", "entity");
}

static void symbols_become_bare_names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a", "a"},
        {"i", "i"},
        {"_Zebra", "_Zebra"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"__GI_strlen", "strlen"},
        {"step.constprop.0.isra.0.cold", "step"},
        {"runtime.main", "runtime.main"},
        {"_ZNK1a1bIiE1cEPKc.part.3", "a::b<int>::c"},
        {"_Z5solvePdi._omp_fn.12.lto_priv.0", "solve._omp_fn.12"},
        {"_Z5solvePdi.omp_outlined.3", "solve.omp_outlined.3"},
        {".omp_outlined..7", ".omp_outlined.7"},
        {"__heat_MOD_sweep._omp_fn.0", "heat::sweep._omp_fn.0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *name = name_from_symbol(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

static void a_huge_symbol_is_demangled_and_cut(void **state)
{
    (void)state;
    char *symbol = alloc_format("_Z1fI%*sEvv", 500, ""),
         *deep = alloc_format("_Z1fI%*siEvv", 200000, "");
    memset(symbol + 5, 'y', 500);
    memset(deep + 5, 'P', 200000);
    char *name = name_from_symbol(symbol), *deep_name = name_from_symbol(deep);
    assert_in_range(strlen(name), NAME_MAX_LENGTH / 2, NAME_MAX_LENGTH);
    assert_memory_equal(name, "f<unsigned long long, ", 22);
    assert_in_range(strlen(deep_name), 1, NAME_MAX_LENGTH);
    free(symbol);
    free(deep);
    free(name);
    free(deep_name);
}

/* Of Huge<P<P<...>, P<...>>>::MEMBER, in which each level doubles the length. */
static char *doubling_name(int levels, const char *member)
{
    char *symbol;
    size_t size;
    FILE *out = open_memstream(&symbol, &size);
    fputs("_ZN4HugeI1P", out);
    for (int i = 1; i < levels; i++)
        fputs("IS0_", out);
    fputs("IiiE", out);
    for (int i = 1; i < levels; i++)
        fprintf(out, "S%c_E", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i]);
    fprintf(out, "E%sEv", member);
    fclose(out);
    char *name = name_from_symbol(symbol);
    free(symbol);
    return name;
}

static void assert_shortened(char *name, const char *pattern)
{
    if (fnmatch(pattern, name, 0) != 0)
        fail_msg("%s is not like %s", name, pattern);
    assert_in_range(strlen(name), 1, NAME_MAX_LENGTH);
    int angles = 0, parentheses = 0;
    for (const char *at = name; *at; at += text_operator_length(at) ?: 1) {
        angles += (*at == '<') - (*at == '>');
        parentheses += (*at == '(') - (*at == ')');
    }
    assert_int_equal(angles, 0);
    assert_int_equal(parentheses, 0);
    free(name);
}

static void a_shortened_name_keeps_its_class_and_function(void **state)
{
    (void)state;
    assert_shortened(doubling_name(10, "3run"), "Huge<P<P<*...#*>::run");
    assert_shortened(doubling_name(10, "4stopISA_E"), "Huge<P<P<*...#*>::stop<P<P<*...#*>");
    assert_shortened(doubling_name(10, "ls"), "Huge<P<P<*...#*>::operator<<");
    assert_shortened(doubling_name(35, "3run"), "Huge<...#" HASH ">::run");
    assert_shortened(doubling_name(35, "4stopIiE"), "Huge<...#" HASH ">::stop<...#" HASH ">");
    assert_shortened(name_limit(alloc_format("a<void (%09000d)>::b<int>::c", 1)),
                     "a<void (0*...#" HASH ")>::b<int>::c");
    assert_shortened(name_limit(alloc_format("a%09000dz", 1)), "a0*...#*01z");

    char *one = name_limit(alloc_format("a<%09000d>::b", 1));
    char *other = name_limit(alloc_format("a<%09000d>::b", 2));
    assert_string_not_equal(one, other);
    free(one);
    free(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(some_functions_are_as_in_the_whole),
        cmocka_unit_test(another_build_is_refused),
        cmocka_unit_test(the_file_reads_back),
        cmocka_unit_test(other_files_are_refused),
        cmocka_unit_test(symbols_become_bare_names),
        cmocka_unit_test(a_huge_symbol_is_demangled_and_cut),
        cmocka_unit_test(a_shortened_name_keeps_its_class_and_function),
    };
    return cmocka_run_group_tests(tests, recover_whole, free_whole);
}
