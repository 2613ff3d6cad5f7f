/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/session.h"

#include <string.h>

enum {
    MAX_SUBJECTS = 4,
    MAX_MEMOS = 12
};

#define move_to_end(vec, index)                                                                    \
    do {                                                                                           \
        __typeof__(*(vec)->at) moved_ = (vec)->at[index];                                          \
        for (size_t i_ = (index); i_ + 1 < (vec)->count; i_++)                                     \
            (vec)->at[i_] = (vec)->at[i_ + 1];                                                     \
        (vec)->at[(vec)->count - 1] = moved_;                                                      \
    } while (0)

static void drop_oldest_memo(struct subject *subject)
{
    move_to_end(&subject->memos, 0);
    struct memo memo = subject->memos.at[--subject->memos.count];
    memo.release(memo.value);
    free(memo.key);
}

static void subject_free(struct subject *subject)
{
    while (subject->memos.count)
        drop_oldest_memo(subject);
    vec_free(&subject->memos);
    profile_free(&subject->profile);
    selection_free(&subject->selection);
    free(subject->key);
    free(subject);
}

int session_narrow(struct profile *out, struct selection *room, const struct database *db,
                   uint32_t metric, const struct selection_request *selection, struct error *err)
{
    if (selection_is_requested(selection)) {
        if (selection_make(room, db, selection, err) < 0)
            return -1;
        db = &room->db;
    }
    if (selection_check_metric(db, metric, err) < 0)
        return -1;
    profile_init(out, db, metric);
    return 0;
}

struct subject *session_subject(struct session *session, const char *metric_name,
                                const struct selection_request *selection, struct error *err)
{
    uint32_t metric;
    if (profile_find_metric(session->db, metric_name ?: session->metric, &metric, err) < 0)
        return NULL;
    char *key =
        alloc_format("%u\n%s\n%s\n%s\n%s\n%s", metric, selection->from ?: "", selection->to ?: "",
                     selection->ranks ?: "", selection->threads ?: "", selection->interval ?: "");
    for (size_t i = 0; i < session->subjects.count; i++) {
        struct subject *known = session->subjects.at[i];
        if (strcmp(known->key, key) == 0) {
            move_to_end(&session->subjects, i);
            free(key);
            return known;
        }
    }
    struct subject *subject = alloc_zeroed(1, sizeof *subject);
    subject->key = key;
    if (session_narrow(&subject->profile, &subject->selection, session->db, metric, selection,
                       err) < 0) {
        subject_free(subject);
        return NULL;
    }
    if (session->subjects.count == MAX_SUBJECTS) {
        move_to_end(&session->subjects, 0);
        subject_free(session->subjects.at[--session->subjects.count]);
    }
    vec_push(&session->subjects, subject); /* NOLINT(bugprone-sizeof-expression): of pointers */
    return subject;
}

void session_forget(struct session *session)
{
    for (size_t i = 0; i < session->subjects.count; i++)
        subject_free(session->subjects.at[i]);
    vec_free(&session->subjects);
}

void *subject_recall(struct subject *subject, const char *key)
{
    for (size_t i = 0; i < subject->memos.count; i++)
        if (strcmp(subject->memos.at[i].key, key) == 0) {
            move_to_end(&subject->memos, i);
            return subject->memos.at[subject->memos.count - 1].value;
        }
    return NULL;
}

void subject_remember(struct subject *subject, const char *key, void *value,
                      void (*release)(void *))
{
    if (subject->memos.count == MAX_MEMOS)
        drop_oldest_memo(subject);
    vec_push(&subject->memos, (struct memo){alloc_text(key), value, release});
}
