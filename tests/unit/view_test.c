/* SPDX-License-Identifier: BSD-3-Clause */
/* view_test.c - the views against sums taken straight from the call paths that made the profile. */
#include "tests/unit/view_fixture.h"

#include <string.h>

#include "hpcview/export/export.h"
#include "hpcview/label.h"
#include "hpcview/tree.h"

enum {
    SEEDS = 40,
    PATHS = 60
};

/* A random profile, with each path's frames as letters from the innermost outwards: "bam". */
struct sample {
    struct fixture fixture;
    struct profile profile;
    char frames[PATHS][16];
    double values[PATHS]; /* whole numbers, so that sums are exact */
};

static void make_sample(struct sample *sample, unsigned seed)
{
    *sample = (struct sample){0};
    fixture_process(&sample->fixture, 0);
    for (size_t i = 0; i < PATHS; i++) {
        char *path = fixture_random_path(&seed), *frames = sample->frames[i];
        for (size_t at = strlen(path); at-- > strlen("main");)
            if (path[at] >= 'a' && path[at] <= 'e')
                *frames++ = path[at];
        *frames = 'm';
        sample->values[i] = 1 + rand_r(&seed) % 100;
        fixture_cost(&sample->fixture, path, 0, sample->values[i]);
        free(path);
    }
    profile_init(&sample->profile, fixture_finish(&sample->fixture), 0);
}

static void free_sample(struct sample *sample)
{
    profile_free(&sample->profile);
    fixture_free(&sample->fixture);
}

/* `chain` is a function, then its callers. */
static void check_chain(const struct sample *sample, const char *chain, struct tally cost)
{
    double inclusive = 0, self = 0;
    for (size_t i = 0; i < PATHS; i++) {
        const char *found = strstr(sample->frames[i], chain);
        inclusive += found ? sample->values[i] : 0;
        self += found == sample->frames[i] ? sample->values[i] : 0;
    }
    assert_int_equal(cost.inclusive, inclusive);
    assert_int_equal(cost.self, self);
}

static char initial(const struct profile *profile, uint32_t frame)
{
    return *database_text(profile->db, context_scope(profile->db, frame)->name);
}

static void functions_count_recursion_once(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct sample sample;
        make_sample(&sample, seed);
        hot_spots functions = profile_functions(&sample.profile);
        double self = 0;
        for (size_t i = 0; i < functions.count; i++) {
            char name[] = {initial(&sample.profile, functions.at[i].context), '\0'};
            if (*name != '<')
                check_chain(&sample, name, functions.at[i].cost);
            self += functions.at[i].cost.self;
        }
        assert_int_equal(self, sample.profile.total);
        vec_free(&functions);
        free_sample(&sample);
    }
}

/* Expands every row, and returns each one's parent. */
static uint32_t *expand_all(struct view *view)
{
    VEC(uint32_t) parents = {0};
    vec_push(&parents, VIEW_ROOT);
    for (uint32_t row = 0; row < view->rows.count; row++)
        for (uint32_t left = view_expand(view, row)->child_count; left--;)
            vec_push(&parents, row);
    return parents.at;
}

static void bottom_up_rows_hold_their_chains(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct sample sample;
        make_sample(&sample, seed);
        struct view view;
        view_init(&view, &sample.profile, VIEW_BOTTOM_UP, ORDER_SELF);
        uint32_t *parents = expand_all(&view);
        assert_true(view.rows.count > PATHS);
        for (uint32_t row = 1; row < view.rows.count; row++) {
            char letters[16] = "", *chain = letters + sizeof letters - 1;
            for (uint32_t at = row; at != VIEW_ROOT; at = parents[at]) {
                uint32_t frame = view.rows.at[at].context;
                bool is_caller = view.rows.at[at].kind == ROW_CALLER;
                *--chain = initial(&sample.profile,
                                   is_caller ? profile_caller(&sample.profile, frame) : frame);
            }
            if (!strchr(chain, '<'))
                check_chain(&sample, chain, view.rows.at[row].cost);
        }
        free(parents);
        view_free(&view);
        free_sample(&sample);
    }
}

/* Top-down, inclusive costs add up level by level; in the flat view, self costs do. */
static void check_children_add_up(struct view *view)
{
    for (uint32_t at = 0; at < view->rows.count; at++) {
        const struct view_row *row = view_expand(view, at),
                              *children = view->rows.at + row->first_child;
        double sum = 0;
        for (size_t i = 0; i < row->child_count; i++) {
            sum += children[i].weight;
            assert_true(!i || children[i].weight <= children[i - 1].weight);
        }
        if (row->kind != ROW_CONTEXT ||
            context_scope(view->profile->db, row->context)->kind != CONTEXT_LINE)
            assert_int_equal(sum, row->weight);
        assert_true(row->cost.self <= row->cost.inclusive);
        assert_true(row->cost.inclusive <= view->profile->total);
    }
}

static void children_add_up(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 2 * SEEDS; seed++) {
        struct sample sample;
        make_sample(&sample, seed);
        struct tree_options options = tree_defaults(seed % 2 ? VIEW_FLAT : VIEW_TOP_DOWN);
        struct view view;
        view_init(&view, &sample.profile, options.view, options.order);
        check_children_add_up(&view);
        view_free(&view);
        free_sample(&sample);
    }
}

static void a_loop_owns_its_inlined_code_but_not_its_calls(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    fixture_process(&fixture, 0);
    fixture_cost(&fixture, "f|@5|:6", 0, 1);
    fixture_cost(&fixture, "f|@5|+g|:2", 0, 2);
    fixture_cost(&fixture, "f|@5|@7|:8", 0, 16);
    fixture_cost(&fixture, "f|@5|h|:3", 0, 32);
    fixture_cost(&fixture, "f|@5|f|@5|:6", 0, 4);
    struct profile profile;
    profile_init(&profile, fixture_finish(&fixture), 0);
    hot_spots loops = profile_loops(&profile);
    assert_int_equal(loops.count, 2);
    assert_int_equal(loops.at[0].cost.self, 16);
    assert_int_equal(loops.at[1].cost.self, 7);
    assert_int_equal(loops.at[1].cost.inclusive, 55);
    vec_free(&loops);
    profile_free(&profile);
    fixture_free(&fixture);
}

/* The tree if there are options, else the folded stacks. Frees the fixture. */
static char *print(struct fixture *fixture, const struct tree_options *options)
{
    struct profile profile;
    profile_init(&profile, fixture_finish(fixture), 0);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (options)
        tree_print(out, &profile, options);
    else
        assert_int_equal(export_folded(out, &profile, &(struct error){0}), 0);
    fclose(out);
    profile_free(&profile);
    fixture_free(fixture);
    return text;
}

static void folded_lines_hold_names_alone(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    fixture_process(&fixture, 0);
    fixture_cost(&fixture, "main|@3|+f|:4", 0, 1);
    fixture_cost(&fixture, "main|@9|f|:5", 0, 0.5);
    fixture_cost(&fixture, "main|a;b\nc|:5", 0, 2e-6);
    fixture_cost(&fixture, "<thread root>|work|:1", 0, 3e-6);
    fixture_cost(&fixture, "<partial call paths>|f|:1", 0, 4e-6);
    fixture_cost(&fixture, "<unsampled>|:0", 0, 5e-6);
    char *text = print(&fixture, NULL);
    assert_string_equal(text, "main;f 1500000\nmain;a:b?c 2\nwork 3\n"
                              "<partial call paths>;f 4\n<unsampled> 5\n");
    free(text);
}

static void folded_totals_survive_rounding(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    fixture_process(&fixture, 0);
    for (int i = 0; i < 1000; i++)
        fixture_cost(&fixture, label_format("f%d|:1", i).text, 0, 0.4e-6);
    char *text = print(&fixture, NULL);
    long sum = 0;
    for (char *at = text; (at = strchr(at, ' '));)
        sum += strtol(at, &at, 10);
    assert_int_equal(sum, 400);
    free(text);
}

static void a_tree_says_what_it_hides(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    fixture_process(&fixture, 0);
    fixture_cost(&fixture, "main|big|inner|:4", 0, 199);
    fixture_cost(&fixture, "main|small|:5", 0, 1);
    struct tree_options options = tree_defaults(VIEW_TOP_DOWN);
    options.depth = 3;
    char *text = print(&fixture, &options);
    assert_holds(text, " 99.5%    199 s    0.0%      0 s      big  app.c:1 [+]\n");
    assert_holds(text, "1 branch with a total cost under 1%");
    assert_holds(text, "levels past 3, under 1 row");
    assert_null(strstr(text, "small"));
    free(text);
}

static void deep_stacks_print_in_every_view(void **state)
{
    (void)state;
    enum {
        DEPTH = 100000
    };
    char *path = alloc_zeroed(2 * DEPTH + 3, 1), *end = path;
    for (int i = 0; i < DEPTH; i++)
        end = stpcpy(end, "f|");
    stpcpy(end, ":2");
    for (enum view_kind view = VIEW_TOP_DOWN; view <= VIEW_FLAT; view++) {
        struct fixture fixture = {0};
        fixture_process(&fixture, 0);
        fixture_cost(&fixture, path, 0, 1);
        struct tree_options options = tree_defaults(view);
        if (view == VIEW_TOP_DOWN)
            options.depth = 0;
        char *text = print(&fixture, &options);
        assert_holds(text,
                     view == VIEW_TOP_DOWN ? "[100001] f " : "100.0%   1.00 s  100.0%   1.00 s");
        free(text);
    }
    free(path);
}

static void long_names_lose_their_template_arguments_first(void **state)
{
    (void)state;
    const char *name = "ns::Grid<std::vector<double, std::allocator<double> >, 3>::operator<<";
    assert_string_equal(label_name(name, 80).text, name);
    assert_string_equal(label_name(name, 44).text, "ns::Grid<std::vector<..>, 3>::operator<<");
    assert_string_equal(label_name(name, 30).text, "ns::Grid<..>::operator<<");
    assert_string_equal(label_name(name, 18).text, "..::G...operator<<");
    assert_string_equal(label_name("outer::inner::Pair::compute", 20).text, "..::Pair::compute");
    assert_string_equal(label_name("(anonymous namespace)::f<long long>", 30).text,
                        "(anonymous namespace)::f<..>");
    assert_string_equal(label_name("éééééééééé\033", 9).text, "éé...ééé?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_count_recursion_once),
        cmocka_unit_test(bottom_up_rows_hold_their_chains),
        cmocka_unit_test(children_add_up),
        cmocka_unit_test(a_loop_owns_its_inlined_code_but_not_its_calls),
        cmocka_unit_test(folded_lines_hold_names_alone),
        cmocka_unit_test(folded_totals_survive_rounding),
        cmocka_unit_test(a_tree_says_what_it_hides),
        cmocka_unit_test(deep_stacks_print_in_every_view),
        cmocka_unit_test(long_names_lose_their_template_arguments_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
