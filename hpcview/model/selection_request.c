/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/selection_request.h"

#include <string.h>

#include "hpcview/model/health.h"
#include "lib/base/duration.h"
#include "lib/base/intern.h"
#include "lib/base/number_list.h"

#define MAX_NAMES_SAID 8

bool selection_is_requested(const struct selection_request *request)
{
    return request->from || request->to || request->ranks || request->threads || request->interval;
}

static int check_list(const char *option, const char *list, struct error *err)
{
    if (list && number_list_holds(list, 0) < 0)
        return error_set(err, "--%s takes " NUMBER_LIST_EXAMPLES ", not '%s'", option, list);
    return 0;
}

static int choose_threads(struct selection *selection, const struct selection_request *request,
                          struct error *err)
{
    const struct database *db = selection->whole;
    selection->has_thread = alloc_zeroed(db->threads.count, sizeof(bool));
    selection->has_process = alloc_zeroed(db->processes.count, sizeof(bool));
    if (check_list("ranks", request->ranks, err) < 0 ||
        check_list("threads", request->threads, err) < 0)
        return -1;
    if ((request->ranks || request->threads) && health_has_stand_in(db) && db->threads.count == 1)
        return error_set(err, "the database has only sums over all threads, so --ranks and "
                              "--threads cannot select from it; they need its *.metric-db files");
    bool any_rank = false, any_thread = false;
    uint32_t highest = 0;
    for (size_t i = 0; i < db->threads.count; i++) {
        const struct db_thread *thread = &db->threads.at[i];
        if (request->ranks &&
            !number_list_holds(request->ranks, db->processes.at[thread->process].rank))
            continue;
        any_rank = true;
        highest = thread->number > highest ? thread->number : highest;
        if (!request->threads || number_list_holds(request->threads, thread->number))
            any_thread = selection->has_thread[i] = selection->has_process[thread->process] = true;
    }
    if (request->ranks && !any_rank)
        return error_set(err, "no measured rank is among %s; the job had %u, numbered from 0",
                         request->ranks, db->world_size);
    if (request->threads && !any_thread)
        return error_set(
            err, "no measured thread is among %s; they are numbered from 0 to %u in each process",
            request->threads, highest);
    return 0;
}

static int choose_times(struct selection *selection, const struct selection_request *request,
                        struct error *err)
{
    uint64_t origin_ns = database_start_ns(selection->whole), from_ns = 0, to_ns = 0;
    uint64_t length_ns = database_end_ns(selection->whole) - origin_ns;
    if (request->from && !duration_parse(&from_ns, request->from))
        return error_set(err, "--from takes " DURATION_EXAMPLES ", not '%s'", request->from);
    if (request->to && !duration_parse(&to_ns, request->to))
        return error_set(err, "--to takes " DURATION_EXAMPLES ", not '%s'", request->to);
    if (request->to && to_ns <= from_ns)
        return error_set(err, "--to %s must be later than --from %s", request->to,
                         request->from ?: "0");
    if (selection->is_by_time && !length_ns && health_imported_version(selection->whole))
        return error_set(err, "the database has no times, so --from, --to and --interval cannot "
                              "select from it; they need its *.hpctrace files");
    if (from_ns > length_ns)
        return error_set(err, "--from %s is after the end of the run, which lasted %.3f s",
                         request->from, (double)length_ns / 1e9);
    if (request->from)
        selection->start_ns = origin_ns + from_ns;
    if (request->to)
        selection->end_ns = origin_ns + to_ns;
    return 0;
}

static void append(char **text, const char *lead, const char *more)
{
    if (!more)
        return;
    char *longer = alloc_format("%s%s%s%s", *text ?: "", *text ? ", " : "", lead, more);
    free(*text);
    *text = longer;
}

static int refuse_interval(const struct database *db, const char *wanted, const uint32_t *names,
                           size_t count, struct error *err)
{
    char *list = NULL;
    for (size_t i = 0; i < count && i <= MAX_NAMES_SAID; i++)
        append(&list, "", i < MAX_NAMES_SAID ? database_text(db, names[i]) : "...");
    if (list)
        error_set(err, "no interval is named '%s'; there are %s", wanted, list);
    else
        error_set(err,
                  "this run has no named intervals; a program makes them with plumbline_begin");
    free(list);
    return -1;
}

/* Letter case matters only between names that differ in nothing else. */
static int choose_interval(struct selection *selection, const char *wanted, struct error *err)
{
    const struct database *db = selection->whole;
    INTERNED(uint32_t) names = {0};
    int rc = 0;
    for (size_t thread = 0; rc == 0 && thread < db->threads.count; thread++) {
        db_slices slices;
        rc = database_slices(&slices, db, thread, err);
        for (size_t i = 0; i < slices.count; i++)
            if (slices.at[i].duration_ns)
                intern(&names, slices.at[i].name);
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = database_text(db, names.at[i]);
        if ((selection->interval ? strcmp(name, wanted) : strcasecmp(name, wanted)) == 0)
            selection->interval = names.at[i];
    }
    if (rc == 0 && !selection->interval)
        rc = refuse_interval(db, wanted, names.at, names.count, err);
    intern_free(&names);
    return rc;
}

static void describe_time(char **text, const char *lead, const char *given)
{
    uint64_t time_ns;
    char seconds[32];
    if (given && duration_parse(&time_ns, given)) {
        snprintf(seconds, sizeof seconds, "%.9g s", (double)time_ns / 1e9);
        append(text, lead, seconds);
    }
}

int selection_read_request(struct selection *selection, const struct selection_request *request,
                           struct error *err)
{
    selection->is_by_time = request->from || request->to || request->interval;
    if (choose_threads(selection, request, err) < 0 || choose_times(selection, request, err) < 0 ||
        (request->interval && choose_interval(selection, request->interval, err) < 0))
        return -1;
    char **text = &selection->description;
    append(text, strpbrk(request->ranks ?: "", ",-") ? "ranks " : "rank ", request->ranks);
    append(text, strpbrk(request->threads ?: "", ",-") ? "threads " : "thread ", request->threads);
    describe_time(text, "from ", request->from);
    describe_time(text, "until ", request->to);
    append(text, "in the interval ", request->interval);
    return 0;
}
