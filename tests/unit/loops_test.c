/* SPDX-License-Identifier: BSD-3-Clause */
/* The loop forest of random graphs, against what a loop is. */
#include "hpcstruct/loops.h"
#include "lib/base/hash.h"
#include "tests/unit/check.h"

enum {
    MAX_NODES = 40,
    GRAPHS = 3000
};

typedef uint64_t node_set;

static node_set only(uint32_t node)
{
    return (node_set)1 << node;
}

/* By at least one edge, without leaving `within`. */
static node_set reached_from(const struct edges *edges, uint32_t node, node_set within)
{
    for (node_set reached = 0, before = 1;; before = reached) {
        for (size_t i = 0; i < edges->list.count; i++)
            if ((reached | only(node)) & only(edges->list.at[i].from))
                reached |= only(edges->list.at[i].to) & within;
        if (reached == before)
            return reached;
    }
}

static node_set body_of(const struct loops *loops, uint32_t header)
{
    node_set body = 0;
    for (uint32_t node = 0; node < loops->nodes.count; node++)
        for (uint32_t at = node; at != NONE; at = loops->nodes.at[at].outer)
            body |= at == header ? only(node) : 0;
    return body;
}

/* A loop is all that is on a cycle with its header, once the headers around it are taken away. */
static void check_forest(const struct loops *loops, const struct edges *edges)
{
    for (uint32_t node = 0; node < loops->nodes.count; node++) {
        uint32_t outer = loops->nodes.at[node].outer;
        node_set within = outer == NONE ? ~(node_set)0 : body_of(loops, outer) & ~only(outer);
        node_set reached = reached_from(edges, node, within), cycle = 0;
        for (uint32_t other = 0; other < loops->nodes.count; other++)
            if ((reached & only(other)) && (reached_from(edges, other, within) & only(node)))
                cycle |= only(other);
        assert_int_equal(cycle, loops->nodes.at[node].is_header ? body_of(loops, node) : 0);
    }
    node_set listed = 0;
    for (size_t i = 0; i < loops->headers.count; i++) {
        uint32_t outer = loops->nodes.at[loops->headers.at[i]].outer;
        assert_true(outer == NONE || (listed & only(outer)));
        listed |= only(loops->headers.at[i]);
    }
}

static void loops_are_the_nested_cycles(void **state)
{
    (void)state;
    struct loops loops = {0};
    struct edges edges = {0};
    size_t loop_count = 0;
    for (uint64_t graph = 1; graph <= GRAPHS; graph++) {
        uint64_t random = hash_mix(graph, 1);
        uint32_t node_count = 1 + random % MAX_NODES;
        edges.list.count = 0;
        for (uint32_t i = 0; i < node_count * (2 + graph % 3) / 2; i++) {
            random = hash_mix(random, i);
            vec_push(&edges.list, (struct edge){random % node_count, (random >> 32) % node_count});
        }
        loops_find(&loops, &edges, node_count, 0);
        check_forest(&loops, &edges);
        loop_count += loops.headers.count;
    }
    assert_true(loop_count > GRAPHS);
    loops_free(&loops);
    vec_free(&edges.list);
}

static void a_million_nodes_need_no_stack(void **state)
{
    (void)state;
    enum {
        COUNT = 1000000
    };
    struct loops loops = {0};
    struct edges edges = {0};
    for (uint32_t i = 0; i < COUNT; i++)
        vec_push(&edges.list, (struct edge){i, (i + 1) % COUNT});
    loops_find(&loops, &edges, COUNT, 0);
    assert_int_equal(loops.headers.count, 1);
    assert_int_equal(loops_innermost(&loops, COUNT - 1), 0);
    loops_free(&loops);
    vec_free(&edges.list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_are_the_nested_cycles),
        cmocka_unit_test(a_million_nodes_need_no_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
