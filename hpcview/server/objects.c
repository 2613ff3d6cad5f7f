/* SPDX-License-Identifier: BSD-3-Clause */
/* objects.c - the data objects, and one of them in full. Both describe the whole run. */
#include <math.h>

#include "hpcview/data/data.h"
#include "hpcview/data/names.h"
#include "hpcview/findings/findings.h"
#include "hpcview/server/pieces.h"
#include "hpcview/server/transcript.h"

enum {
    NAME_WIDTH = 80,
    PLACE_WIDTH = 40,
    DEFAULT_OBJECTS = 100,
    MAX_LOOPS = 12,
    THREADS_A_PAGE = 32,
};

enum order {
    SORT_IMPORTANCE,
    SORT_COST,
    SORT_SIZE,
    SORT_PEAK,
    SORT_LEAK,
};

static void release_data(void *data)
{
    data_free(data);
    free(data);
}

static struct subject *request_whole(struct request *request, struct error *err)
{
    return session_subject(request->session, request_text(request, "metric"),
                           &(struct selection_request){0}, err);
}

/* NULL for NULL. */
static const struct data *data_of(struct subject *subject)
{
    struct data *data = subject ? subject_recall(subject, "data") : NULL;
    if (subject && !data) {
        data_load(data = alloc_zeroed(1, sizeof *data), &subject->profile);
        subject_remember(subject, "data", data, release_data);
    }
    return data;
}

static double weight(const struct data_object *object, enum order order)
{
    const double weights[] = {[SORT_COST] = object->cost.value,
                              [SORT_SIZE] = object->bytes,
                              [SORT_PEAK] = object->peak_live,
                              [SORT_LEAK] = object->leaked};
    return weights[order];
}

static int compare_objects(const void *left, const void *right, void *order)
{
    const struct data_object *a = left, *b = right;
    return COMPARE(weight(b, *(int *)order), weight(a, *(int *)order)) ?: COMPARE(a->id, b->id);
}

/* A share; null with one NUMA node, or where it is unknown. */
static json_t *remote_json(const struct data *data, struct data_cost cost)
{
    return jsonify_number(data->numa_nodes > 1 ? cost.remote / (cost.local + cost.remote) : NAN);
}

static json_t *object_json(const struct data *data, const struct data_object *object)
{
    json_t *json = json_pack(
        "{so so so so so}", "id", reply_index(object->id), "context", reply_index(object->context),
        "name", jsonify_text(data_object_label(data, object, NAME_WIDTH).text), "kind",
        jsonify_text(object->kind), "place",
        jsonify_text(label_place(data->db, object->context, PLACE_WIDTH).text));
    json_object_update_new(
        json, json_pack("{so so sf sf sf sf sf sf}", "cost", jsonify_number(object->cost.value),
                        "remote", remote_json(data, object->cost), "bytes", object->bytes, "peak",
                        object->peak_live, "leaked", object->leaked, "allocated", object->allocated,
                        "allocations", object->calls, "unseen", object->unseen));
    return json;
}

static json_t *cautions_json(const struct data *data)
{
    struct transcript cautions;
    data_print_cautions(transcript_begin(&cautions), data);
    return transcript_end(&cautions);
}

int endpoint_objects(struct request *request, struct error *err)
{
    static const char *const orders[] = {"importance", "cost", "size", "peak", "leak", NULL};
    const struct data *data = data_of(request_whole(request, err));
    int order = SORT_IMPORTANCE;
    uint32_t limit = DEFAULT_OBJECTS;
    if (!data || request_choice(request, "sort", orders, &order, err) < 0 ||
        request_index(request, "limit", UINT32_MAX, &limit, err) < 0)
        return -1;
    if (!data->is_measured)
        return reply_json(request, json_null());
    struct data_object *ranked = data_rank_objects(data);
    if (order != SORT_IMPORTANCE)
        qsort_r(ranked, data->objects.count, sizeof *ranked, compare_objects, &order);
    json_t *list = json_array();
    for (size_t i = 0; i < data->objects.count && i < limit; i++)
        json_array_append_new(list, object_json(data, &ranked[i]));
    free(ranked);
    return reply_json(request, json_pack("{so sI so so sb so sf sf sf}", "objects", list, "count",
                                         (json_int_t)data->objects.count, "total",
                                         jsonify_number(data->profile->total), "cautions",
                                         cautions_json(data), "isExact", data->is_exact, "peak",
                                         jsonify_number(data->largest_peak), "allocated",
                                         data->all.allocated, "allocations", data->all.calls,
                                         "leaked", data->all.leaked));
}

/* The loops that hold the most of those uses, each with its costliest call path. */
static json_t *loops_json(const struct data *data, const data_uses *uses, uint32_t object)
{
    const struct profile *profile = data->profile;
    data_uses loops = data_group(data, uses, BY_LOOP, data_is_of_object, object);
    data_uses paths = data_group(data, uses, BY_PATH, data_is_of_object, object);
    json_t *list = json_array();
    for (size_t i = 0; i < loops.count && i < MAX_LOOPS; i++) {
        const struct data_use *loop = &loops.at[i], *path = paths.at;
        while (profile_source(profile, path->context) != profile_source(profile, loop->context))
            path++;
        uint32_t shown =
            uses == &data->touches ? data_program_code(data, path->context) : path->context;
        json_array_append_new(list, json_pack("{so so so so}", "code", code_json(profile, shown),
                                              "stack", stack_json(profile, shown), "cost",
                                              jsonify_number(loop->cost.value), "remote",
                                              remote_json(data, loop->cost)));
    }
    vec_free(&loops);
    vec_free(&paths);
    return list;
}

struct user {
    double pages, cost;
};

static json_t *user_json(const struct data *data, uint32_t object, uint32_t thread,
                         struct user user)
{
    struct touch_map map =
        user.pages ? data_touch_map(data, object, thread) : (struct touch_map){0};
    json_t *json = thread_json(data->db, thread), *parts = json_array(), *nodes = json_array();
    for (size_t part = 0; part < TOUCH_PARTS; part++)
        json_array_append_new(parts, jsonify_number(map.shares[part]));
    for (; map.nodes; map.nodes &= map.nodes - 1)
        json_array_append_new(nodes, json_integer(__builtin_ctzll(map.nodes)));
    json_object_update_new(json,
                           json_pack("{so so so so}", "pages", jsonify_number(user.pages), "cost",
                                     jsonify_number(user.cost), "parts", parts, "nodes", nodes));
    return json;
}

/* A page of the threads that touched the object first, or used it. */
static json_t *users_json(const struct data *data, uint32_t object, uint32_t page)
{
    struct user *users = alloc_zeroed(data->db->threads.count, sizeof *users);
    for (size_t i = 0; i < data->touches.count; i++)
        if (data->touches.at[i].object == object)
            users[data->touches.at[i].thread].pages += data->touches.at[i].cost.value;
    for (size_t i = 0; i < data->uses.count; i++)
        if (data->uses.at[i].object == object)
            users[data->uses.at[i].thread].cost += data->uses.at[i].cost.value;
    json_t *list = json_array();
    size_t count = 0;
    for (uint32_t thread = 0; thread < data->db->threads.count; thread++)
        if ((users[thread].pages || users[thread].cost) && count++ / THREADS_A_PAGE == page)
            json_array_append_new(list, user_json(data, object, thread, users[thread]));
    free(users);
    return json_pack("{so sI}", "threads", list, "pageCount",
                     (json_int_t)((count + THREADS_A_PAGE - 1) / THREADS_A_PAGE));
}

/* The one that the context allocates; else the most important. */
static uint32_t choose_object(const struct data *data, uint32_t context)
{
    uint32_t best = 0;
    for (uint32_t id = 0; id < data->objects.count; id++) {
        const struct data_object *object = &data->objects.at[id];
        if (object->context == context)
            return id;
        if (data_importance(data, object) > data_importance(data, &data->objects.at[best]))
            best = id;
    }
    return best;
}

static void release_findings(void *list)
{
    findings_free(list);
    free(list);
}

/* What the report says is wrong with where the object lies. */
static json_t *findings_json(struct subject *subject, const struct data_object *object)
{
    findings *list = subject_recall(subject, "NUMA findings");
    if (!list) {
        find_numa_faults(list = alloc_zeroed(1, sizeof *list), &subject->profile);
        subject_remember(subject, "NUMA findings", list, release_findings);
    }
    json_t *texts = json_array();
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i].context == object->context)
            json_array_append_new(texts, jsonify_text(list->at[i].text));
    return texts;
}

int endpoint_object(struct request *request, struct error *err)
{
    struct subject *subject = request_whole(request, err);
    const struct data *data = data_of(subject);
    uint32_t context = DATABASE_NONE, page = 0;
    if (!data || request_index(request, "context", data->db->contexts.count, &context, err) < 0 ||
        request_index(request, "page", UINT32_MAX, &page, err) < 0)
        return -1;
    if (!data->objects.count)
        return reply_json(request, json_null());
    uint32_t id = choose_object(data, context);
    if (request_index(request, "object", data->objects.count, &id, err) < 0)
        return -1;
    const struct data_object *object = &data->objects.at[id];
    /* Findings are about time, which a count of bytes or pages cannot show. */
    json_t *faults =
        data_metric_is_counted(data->profile) ? json_array() : findings_json(subject, object);
    return reply_json(request, json_pack("{so so so so so so}", "findings", faults, "object",
                                         object_json(data, object), "allocation",
                                         stack_json(data->profile, object->site), "uses",
                                         loops_json(data, &data->uses, id), "touches",
                                         loops_json(data, &data->touches, id), "users",
                                         users_json(data, id, page)));
}
