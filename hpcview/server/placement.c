/* SPDX-License-Identifier: BSD-3-Clause */
/* placement.c - the run's hosts, and one of them with its threads on its CPUs. */
#include <math.h>
#include <string.h>

#include "hpcview/model/hosts.h"
#include "hpcview/server/pieces.h"

enum {
    MAX_HOSTS = 200, /* that are listed, the most crowded first */
    MAX_THREADS = 512
};

static double queued_share(const struct host_summary *host)
{
    return host->queued_seconds > 0
               ? host->queued_seconds / (host->cpu_seconds + host->queued_seconds)
               : 0;
}

/* Differences under a percent leave the hosts in order of rank. */
static int compare_hosts(const void *left, const void *right)
{
    const struct host_summary *a = left, *b = right;
    return COMPARE(floor(100 * queued_share(b)), floor(100 * queued_share(a)))
               ?: COMPARE(a->first_rank, b->first_rank);
}

static json_t *host_json(const struct database *db, const struct host_summary *host)
{
    return json_pack("{so sI so}", "name", jsonify_text(database_text(db, host->name)), "threads",
                     (json_int_t)host->threads, "queued", jsonify_number(queued_share(host)));
}

static json_t *cpus_json(const struct host_map *map)
{
    json_t *list = json_array();
    for (const struct host_cpu *cpu = map->cpus.at; cpu < map->cpus.at + map->cpus.count; cpu++)
        json_array_append_new(
            list, json_pack("{sI sI sI sI sb}", "number", (json_int_t)cpu->number, "core",
                            (json_int_t)cpu->core, "package", (json_int_t)cpu->package, "node",
                            (json_int_t)cpu->numa_node, "isAllowed", cpu->is_allowed));
    return list;
}

/* A thread's `bound` has a 0 or 1 for each CPU, and `ran` has places among the CPUs, with shares.
 */
static json_t *placed_thread_json(const struct database *db, const struct host_map *map, size_t row)
{
    const struct placed_thread *thread = &map->threads.at[row];
    char *bound = alloc_zeroed(map->cpus.count + 1, 1);
    json_t *ran = json_array(), *json = thread_json(db, thread->thread);
    for (size_t i = 0; i < map->cpus.count; i++) {
        const struct seat *seat = &map->seats[row * map->cpus.count + i];
        bound[i] = seat->is_bound ? '1' : '0';
        if (seat->share)
            json_array_append_new(ran, json_pack("[I f]", (json_int_t)i, seat->share));
    }
    json_object_update_new(
        json, json_pack("{so ss so so so sf}", "cpus", jsonify_text(thread->cpus), "bound", bound,
                        "ran", ran, "seconds", jsonify_number(thread->cpu_seconds), "queued",
                        jsonify_number(thread->queued_seconds), "moves", thread->moves));
    free(bound);
    return json;
}

static int reply_host(struct request *request, const struct database *db,
                      const host_summaries *hosts, const struct host_summary *host,
                      struct error *err)
{
    struct host_map map;
    int rc = host_map_make(&map, db, host->name, MAX_THREADS, err);
    if (rc == 0) {
        json_t *listed = json_array(), *threads = json_array();
        for (size_t i = 0; i < hosts->count && i < MAX_HOSTS; i++)
            json_array_append_new(listed, host_json(db, &hosts->at[i]));
        for (size_t i = 0; i < map.threads.count; i++)
            json_array_append_new(threads, placed_thread_json(db, &map, i));
        rc =
            reply_json(request, json_pack("{sI so so so so}", "hostCount", (json_int_t)hosts->count,
                                          "hosts", listed, "host", host_json(db, host), "cpus",
                                          cpus_json(&map), "threads", threads));
    }
    host_map_free(&map);
    return rc;
}

int endpoint_placement(struct request *request, struct error *err)
{
    struct subject *subject = request_subject(request, err);
    if (!subject)
        return -1;
    const struct database *db = subject->profile.db;
    const char *wanted = request_text(request, "host");
    host_summaries hosts = hosts_find(db);
    vec_sort(&hosts, compare_hosts);
    /* The first, too, if the selection leaves out the wanted one. */
    const struct host_summary *host = hosts.at;
    for (size_t i = 0; wanted && i < hosts.count; i++)
        if (!strcmp(database_text(db, hosts.at[i].name), wanted))
            host = &hosts.at[i];
    int rc =
        hosts.count ? reply_host(request, db, &hosts, host, err) : reply_json(request, json_null());
    vec_free(&hosts);
    return rc;
}
