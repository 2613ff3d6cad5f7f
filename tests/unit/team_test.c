/* SPDX-License-Identifier: BSD-3-Clause */
/* The team's collective calls, for each size up to 19, with threads as its members. */
#include <pthread.h>

#include "hpcprof/team/team.h"
#include "tests/unit/check.h"

#define MAX_SIZE 19
#define ITEMS 11 /* so that some teams have more members than items */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static const parcel *offered[MAX_SIZE][MAX_SIZE];
static _Thread_local int self;

/* It waits to be received, as MPI may, so that a wrong order of calls would hang. */
static void send_message(int to, const parcel *message)
{
    pthread_mutex_lock(&lock);
    offered[self][to] = message;
    pthread_cond_broadcast(&changed);
    while (offered[self][to])
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

static void receive_message(int from, parcel *message)
{
    pthread_mutex_lock(&lock);
    while (!offered[from][self])
        pthread_cond_wait(&changed, &lock);
    parcel_put_bytes(message, offered[from][self]->at, offered[from][self]->count);
    offered[from][self] = NULL;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

struct member {
    struct team team;
    parcel everyone;
    uint64_t sum, items[ITEMS];
    int agreed, worked;
    struct error err;
};

static int fail_late(void *member, size_t task, struct error *err)
{
    ((struct member *)member)->items[task] = task * task;
    return task == ITEMS - 1 ? error_set(err, "task %zu failed", task) : 0;
}

static void *take_part(void *argument)
{
    struct member *member = argument;
    const struct team *team = &member->team;
    member->sum = self = team->member;
    parcel_put(&member->everyone, &member->sum);
    team_share(team, &member->everyone);
    team_sum(team, &member->sum, 1);
    member->agreed = team_agree(team, 0, &member->err);
    struct range own = team_part(team, ITEMS);
    member->worked = team_work(team, "testing", own, fail_late, member, &member->err);
    team_share_ranges(team, member->items, sizeof *member->items, own);
    return NULL;
}

static void check_member(const struct member *member, int size)
{
    struct cursor in = parcel_open(&member->everyone);
    for (int i = 0; i < size; i++)
        assert_int_equal(cursor_uint(&in, sizeof(uint64_t)), i);
    assert_true(!in.left && !in.failed);
    assert_int_equal(member->sum, size * (size - 1) / 2);
    for (size_t i = 0; i < ITEMS; i++)
        assert_int_equal(member->items[i], i * i);
    assert_int_equal(member->agreed, 0);
    assert_int_equal(member->worked, -1);
    char *cause =
        size > 1 ? alloc_format("rank %d: task 10 failed", size - 1) : alloc_text("task 10 failed");
    assert_string_equal(member->err.text, cause);
    free(cause);
}

static void every_member_gets_the_same(void **state)
{
    (void)state;
    for (int size = 1; size <= MAX_SIZE; size++) {
        struct member members[MAX_SIZE];
        pthread_t threads[MAX_SIZE];
        for (int i = 0; i < size; i++) {
            members[i] = (struct member){.team = {i, size, 1, send_message, receive_message}};
            assert_int_equal(pthread_create(&threads[i], NULL, take_part, &members[i]), 0);
        }
        for (int i = 0; i < size; i++) {
            pthread_join(threads[i], NULL);
            check_member(&members[i], size);
            vec_free(&members[i].everyone);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_member_gets_the_same)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
