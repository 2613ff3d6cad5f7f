/* SPDX-License-Identifier: BSD-3-Clause */
/* The viewer's trees, flame graph and listings on random profiles, and its endpoints on random
 * parameters. Costs are small whole numbers, so sums are exact. */
#include "tests/unit/view_fixture.h"

#include "hpcview/model/flame.h"
#include "hpcview/model/listing.h"
#include "hpcview/model/modules.h"
#include "hpcview/model/outline.h"
#include "hpcview/server/endpoints.h"

enum {
    SEEDS = 30
};

/* The functions b and c lie in a library. Returns its path. */
static uint32_t make_random(struct fixture *fixture, unsigned seed)
{
    *fixture = (struct fixture){0};
    uint32_t library = strtab_add(&fixture->strings, "/lib/libbc.so");
    fixture_process(fixture, 0);
    for (int i = 0; i < 60; i++) {
        char *path = fixture_random_path(&seed);
        fixture_cost(fixture, path, i % 3 == 0, 1 + rand_r(&seed) % 9);
        free(path);
    }
    const struct database *db = fixture_finish(fixture);
    for (size_t i = 0; i < db->scopes.count; i++)
        if (strchr("bc", *database_text(db, db->scopes.at[db->scopes.at[i].function].name)))
            fixture->scopes.at[i].module = library;
    return library;
}

static outline_lines open_all(struct outline *outline, key_set *open, struct outline_order order)
{
    for (size_t count = 0;;) {
        outline_lines lines = outline_list(outline, open, order);
        if (lines.count == count)
            return lines;
        count = lines.count;
        for (size_t i = 0; i < count; i++)
            intern(open, outline->nodes.at[lines.at[i].row].key);
        vec_free(&lines);
    }
}

static double self_of_kind(const struct profile *profile, enum view_kind view, enum row_kind kind,
                           uint32_t library)
{
    struct outline outline;
    outline_init(&outline, profile, view);
    key_set open = {0};
    outline_lines lines = open_all(&outline, &open, (struct outline_order){0});
    assert_int_equal(open.count, lines.count); /* no two rows share a key */
    double sum = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const struct view_row *row = &outline.view.rows.at[lines.at[i].row];
        bool is_frame = context_is_frame(profile->db, row->context);
        sum += row->kind == kind && is_frame ? row->cost.self : 0;
        assert_true(is_frame || context_scope(profile->db, row->context)->module != library);
    }
    vec_free(&lines);
    intern_free(&open);
    outline_free(&outline);
    return sum;
}

static void hiding_a_library_loses_no_cost(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct fixture fixture;
        uint32_t library = make_random(&fixture, seed);
        struct profile profile;
        profile_init(&profile, &fixture.db, 0);
        modules_hide(&profile, &library, 1);
        assert_true(self_of_kind(&profile, VIEW_TOP_DOWN, ROW_CONTEXT, library) == profile.total);
        assert_true(self_of_kind(&profile, VIEW_BOTTOM_UP, ROW_FUNCTION, library) == profile.total);
        assert_true(self_of_kind(&profile, VIEW_FLAT, ROW_FUNCTION, library) == profile.total);
        profile_free(&profile);
        fixture_free(&fixture);
    }
}

static void check_order(struct outline *outline, struct outline_order order)
{
    key_set open = {0};
    outline_lines lines = open_all(outline, &open, order);
    double last[64] = {0};
    for (size_t i = 0; i < lines.count; i++) {
        struct tally cost = outline->view.rows.at[lines.at[i].row].cost;
        double value = order.column == COLUMN_SELF ? cost.self : cost.inclusive;
        uint32_t depth = lines.at[i].depth;
        if (i && lines.at[i - 1].depth >= depth)
            assert_true(order.is_reversed ? value >= last[depth] : value <= last[depth]);
        last[depth] = value;
    }
    vec_free(&lines);
    intern_free(&open);
}

static void siblings_are_in_the_order_asked_for(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct fixture fixture;
        make_random(&fixture, seed);
        struct profile profile;
        profile_init(&profile, &fixture.db, 0);
        struct outline outline;
        outline_init(&outline, &profile, seed % 3);
        for (int i = 0; i < 5; i++) /* and back to the first */
            check_order(&outline, (struct outline_order){i % 2, i & 2});
        outline_free(&outline);
        profile_free(&profile);
        fixture_free(&fixture);
    }
}

static void a_context_is_found_under_one_key_in_every_metric(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct fixture fixture;
        make_random(&fixture, seed);
        struct profile profiles[2];
        struct outline outlines[2];
        for (uint32_t m = 0; m < 2; m++) {
            profile_init(&profiles[m], &fixture.db, m);
            outline_init(&outlines[m], &profiles[m], seed % 3);
        }
        for (uint32_t context = 1; context < fixture.db.contexts.count; context++) {
            if (!profiles[0].inclusive[context] || !profiles[1].inclusive[context])
                continue;
            uint32_t one = outline_find(&outlines[0], context);
            uint32_t other = outline_find(&outlines[1], context);
            assert_int_equal(outlines[0].nodes.at[one].key, outlines[1].nodes.at[other].key);
            assert_int_equal(profile_source(profiles, outline_frame(&outlines[0], one)),
                             profile_source(profiles, profiles->frame[context]));
        }
        for (uint32_t m = 0; m < 2; m++) {
            outline_free(&outlines[m]);
            profile_free(&profiles[m]);
        }
        fixture_free(&fixture);
    }
}

static void boxes_nest_and_lines_add_up(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct fixture fixture;
        make_random(&fixture, seed);
        struct profile profile;
        profile_init(&profile, &fixture.db, 0);
        struct flame flame;
        flame_init(&flame, &profile);
        box_list list = flame_in_sight(&flame, FLAME_ROOT, 0, SIZE_MAX / 2);
        assert_int_equal(list.count, flame.boxes.count);
        for (const struct flame_box *box = flame.boxes.at; box < flame.boxes.at + list.count;
             box++) {
            double end = box->start;
            for (uint32_t i = box->first_child; i; i = flame.boxes.at[i].next_sibling) {
                assert_true(flame.boxes.at[i].start == end);
                end += flame.boxes.at[i].total;
            }
            assert_true(end + box->self == box->start + box->total);
        }
        uint32_t file = context_scope(&fixture.db, fixture_find(&fixture, "main"))->file;
        line_costs costs = listing_costs(&profile, file, DATABASE_NONE);
        double self = 0;
        for (size_t i = 0; i < costs.count; i++)
            self += costs.at[i].cost.self;
        assert_true(self == profile.total);
        vec_free(&costs);
        vec_free(&list);
        flame_free(&flame);
        profile_free(&profile);
        fixture_free(&fixture);
    }
}

static void only_a_change_beyond_the_noise_is_coloured(void **state)
{
    (void)state;
    static const double steady[] = {1000, 1020}, grown[] = {100, 600};
    struct fixture runs[2] = {0};
    struct profile profiles[2];
    for (int i = 0; i < 2; i++) {
        fixture_process(&runs[i], 0);
        fixture_cost(&runs[i], i ? "main|grown|:3" : "main|gone|:3", 0, i ? grown[1] : 50);
        fixture_cost(&runs[i], "main|steady|:2", 0, steady[i]);
        if (!i)
            fixture_cost(&runs[i], "main|grown|:9", 0, grown[0]);
        profile_init(&profiles[i], fixture_finish(&runs[i]), 0);
        runs[i].metrics[0].samples = (uint64_t)profiles[i].total;
    }
    struct flame flame;
    flame_init(&flame, &profiles[1]);
    struct flame_change *changes = flame_changes(&flame, profiles, 1);
    struct flame_change change = changes[flame.box_of[fixture_find(&runs[1], "grown")]];
    assert_true(change.old_cost == grown[0] && change.new_cost == grown[1] && change.exceeds_noise);
    change = changes[flame.box_of[fixture_find(&runs[1], "steady")]];
    assert_true(change.old_cost == steady[0] && !change.exceeds_noise);
    assert_true(changes[FLAME_ROOT].old_cost == 1150 && changes[FLAME_ROOT].exceeds_noise);
    free(changes);
    flame_free(&flame);
    for (int i = 0; i < 2; i++) {
        profile_free(&profiles[i]);
        fixture_free(&runs[i]);
    }
}

static void any_parameters_get_json_or_an_error(void **state)
{
    (void)state;
    static endpoint *const endpoints[] = {endpoint_tree,   endpoint_tree,     endpoint_flame,
                                          endpoint_source, endpoint_overview, endpoint_search};
    static const char *const names[] = {
        "metric", "ranks", "from", "tree",  "sort",   "reversed", "formulas", "hide",
        "open",   "zoom",  "row",  "first", "count",  "context",  "context",  "everywhere",
        "hot",    "parts", "show", "text",  "change", "excerpt"};
    static const char *const values[] = {"",
                                         "0",
                                         "1",
                                         "2",
                                         "3",
                                         "17",
                                         "-1",
                                         "1.2.",
                                         "\xff<\x01",
                                         "flat",
                                         "call",
                                         "bottom-up",
                                         "page-faults",
                                         "4294967295",
                                         ";;",
                                         "r=cputime / page-faults",
                                         "99999999999999999999999"};
    struct fixture fixture;
    make_random(&fixture, 1);
    struct session session = {.db = &fixture.db};
    size_t answered = 0, refused = 0;
    for (unsigned seed = 1, i = 0; i < 5000; i++) {
        struct request request = {.session = &session};
        for (int count = rand_r(&seed) % 6; count--;) {
            const char *name = names[rand_r(&seed) % COUNT_OF(names)];
            vec_push(&request.parameters,
                     (struct parameter){name, values[rand_r(&seed) % COUNT_OF(values)]});
        }
        struct error err = {""};
        if (endpoints[i % COUNT_OF(endpoints)](&request, &err) == 0) {
            json_t *json = json_loadb(request.reply.bytes, request.reply.size, 0, NULL);
            assert_true(json_is_object(json));
            json_decref(json);
            answered++;
        } else {
            assert_true(*err.text && !request.reply.bytes);
            refused++;
        }
        free(request.reply.bytes);
        vec_free(&request.parameters);
    }
    assert_true(answered > 1000 && refused > 1000);
    session_forget(&session);
    fixture_free(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hiding_a_library_loses_no_cost),
        cmocka_unit_test(siblings_are_in_the_order_asked_for),
        cmocka_unit_test(a_context_is_found_under_one_key_in_every_metric),
        cmocka_unit_test(boxes_nest_and_lines_add_up),
        cmocka_unit_test(only_a_change_beyond_the_noise_is_coloured),
        cmocka_unit_test(any_parameters_get_json_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
