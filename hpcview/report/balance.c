/* SPDX-License-Identifier: BSD-3-Clause */
/* balance.c - the report's spread over ranks and threads. A rank that waits in MPI spins, so ranks'
 * totals agree however uneven their work is; the hottest functions are shown to reveal it. */
#include "hpcview/report/report.h"

#include <math.h>

#include "hpcview/label.h"
#include "hpcview/model/distribution.h"
#include "hpcview/model/openmp.h"
#include "hpcview/model/selection.h"

enum {
    MAX_FUNCTIONS = 2,
    SUBJECT_WIDTH = 30,
    HOLDER_WIDTH = 18
};

static const double least_share = 0.1;

struct balance {
    const struct report *report;

    bool by_thread;
    json_t *json;
};

static struct label name_holder(const struct balance *balance, uint32_t index)
{
    const struct database *db = balance->report->db;
    if (!balance->by_thread)
        return label_format("rank %d", db->processes.at[index].rank);
    const struct db_thread *thread = &db->threads.at[index];
    if (db->world_size <= 1)
        return label_format("thread %u", thread->number);
    return label_format("rank %d thread %u", db->processes.at[thread->process].rank,
                        thread->number);
}

static json_t *end_json(const struct balance *balance, double cost, uint32_t index)
{
    const struct database *db = balance->report->db;
    const struct db_thread *thread = balance->by_thread ? &db->threads.at[index] : NULL;
    return json_pack("{so si so}", "cost", jsonify_number(cost), "rank",
                     db->processes.at[thread ? thread->process : index].rank, "thread",
                     thread ? json_integer(thread->number) : json_null());
}

/* `function` is a context, or DATABASE_NONE for all cost. */
static void print_spread(const struct balance *balance, const char *subject, uint32_t function,
                         struct spread spread)
{
    const struct profile *profile = balance->report->profile;
    double mean = spread.sum / (double)spread.count;
    json_array_append_new(json_object_get(balance->json, balance->by_thread ? "threads" : "ranks"),
                          json_pack("{so sI so so so}", "function",
                                    jsonify_code(profile->db, function), "count",
                                    (json_int_t)spread.count, "mean", jsonify_number(mean), "least",
                                    end_json(balance, spread.least, spread.least_at), "most",
                                    end_json(balance, spread.most, spread.most_at)));
    page_row(balance->report->page, label_format("  %s", subject).text,
             label_amount(profile, mean).text, label_amount(profile, spread.least).text,
             name_holder(balance, spread.least_at).text, label_amount(profile, spread.most).text,
             name_holder(balance, spread.most_at).text);
}

static void print_functions(const struct balance *balance, const struct holders *holders)
{
    const struct report *report = balance->report;
    size_t count = 0;
    while (count < report->functions.count && count < MAX_FUNCTIONS &&
           report->functions.at[count].cost.self >= least_share * report->profile->total)
        count++;
    struct spread spreads[MAX_FUNCTIONS];
    if (count)
        distribution_of_functions(spreads, report->profile, holders, report->functions.at, count);
    for (size_t i = 0; i < count; i++) {
        const struct hot_spot *spot = &report->functions.at[i];
        const struct db_scope *scope = context_scope(report->db, spot->context);
        struct label name =
            scope_is_unnamed(report->db, scope)
                ? label_place(report->db, spot->context, SUBJECT_WIDTH - 5)
                : label_name(database_text(report->db, scope->name), SUBJECT_WIDTH - 5);
        if (spreads[i].sum)
            print_spread(balance, label_format("  in %s", name.text).text, spot->context,
                         spreads[i]);
    }
}

/* What the table leaves out. */
static void print_outsiders(const struct balance *balance, struct spread ranks,
                            struct spread threads)
{
    const struct report *report = balance->report;
    size_t others = 0;
    for (size_t i = 0; i < report->db->processes.count; i++)
        others += report->db->processes.at[i].rank < 0 && selection_has_process(report->db, i);
    double total = report->profile->total, waiting = openmp_waiting_cost(report->profile);
    double outside = total - waiting - ranks.sum;
    jsonify_set(balance->json, "idle_threads", fmax(ranks.sum - threads.sum, 0));
    jsonify_set(balance->json, "other_processes", others ? fmax(outside, 0) : 0);
    if (waiting >= 0.0005 * total)
        page_item(report->page, "Left out: waiting in OpenMP, with %s of the total.",
                  label_percent(waiting, total).text);
    if (ranks.sum - threads.sum >= 0.0005 * total)
        page_item(report->page, "Left out: nearly idle threads, with %s of the total.",
                  label_percent(ranks.sum - threads.sum, total).text);
    bool is_stand_in = health_has_stand_in(report->db);
    if (others && is_stand_in && outside >= 0.0005 * total)
        page_item(report->page,
                  "Left out: cost that no file gives to a thread, with %s of the total.",
                  label_percent(outside, total).text);
    if (others && !is_stand_in)
        page_item(report->page, "Left out: %s (scripts, helpers, children), with %s of the total.",
                  label_count((double)others, "other process", "other processes").text,
                  label_percent(fmax(outside, 0), total).text);
}

void report_spread(const struct report *report)
{
    static const char title[] = "Spread over ranks and threads";
    const struct page_column columns[] = {
        {report->page->is_markdown ? "" : title, 0, -SUBJECT_WIDTH - 2},
        {"mean", 1, 8},
        {"least", 1, 8},
        {"", 1, -HOLDER_WIDTH},
        {"most", 1, 8},
        {"", 1, 0},
    };
    if (!report->profile->total)
        return;
    if (!report->db->selection && health_has_sums_only(report->db, report->profile->metric)) {
        page_section(report->page, title);
        page_line(report->page, "%s: unknown, as the database holds only their sums", title);
        return;
    }
    struct balance balance = {
        report, false, report_set(report, "spread", json_pack("{s[] s[]}", "ranks", "threads"))};
    const struct profile *profile = report->profile;
    struct holders all_ranks, busy_threads;
    holders_find(&all_ranks, profile, profile->metric, HOLDERS_RANKS);
    holders_find(&busy_threads, profile, profile->metric, HOLDERS_BUSY_THREADS);
    struct piece all = {.kind = PIECE_ALL};
    struct spread ranks = distribution_spread(profile, &all_ranks, all);
    struct spread threads = distribution_spread(profile, &busy_threads, all);
    bool many_ranks = ranks.count > 1, many_threads = threads.count > ranks.count;
    if (many_ranks || many_threads || !report->db->selection)
        page_section(report->page, title);
    if (many_ranks || many_threads)
        page_table(report->page, columns, COUNT_OF(columns));
    else if (!report->db->selection)
        page_line(report->page, "%s: none, as the %s %s busy thread", title,
                  report->db->world_size > 1 ? "one rank measured" : "main process",
                  threads.count ? "had one" : "had no");
    if (many_ranks) {
        print_spread(&balance, label_count((double)ranks.count, "rank", "ranks").text,
                     DATABASE_NONE, ranks);
        print_functions(&balance, &all_ranks);
    }
    if (many_threads) {
        balance.by_thread = true;
        print_spread(&balance,
                     label_count((double)threads.count, "busy thread", "busy threads").text,
                     DATABASE_NONE, threads);
        print_functions(&balance, &busy_threads);
    }
    print_outsiders(&balance, ranks, threads);
    holders_free(&all_ranks);
    holders_free(&busy_threads);
}
