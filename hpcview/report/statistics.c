/* SPDX-License-Identifier: BSD-3-Clause */
/* statistics.c - the report's peak memory by rank, and the busiest of the nodes' other processes.
 */
#include <string.h>

#include "hpcview/label.h"
#include "hpcview/model/footprint.h"
#include "hpcview/model/selection.h"
#include "hpcview/model/spread.h"
#include "hpcview/report/report.h"
#include "lib/base/intern.h"
#include "lib/database/tables.h"

enum {
    MAX_LISTED_RANKS = 4,
    MAX_NEIGHBOURS = 3,
};

enum {
    NEIGHBOUR_WITNESS,
    NEIGHBOUR_PID,
    NEIGHBOUR_NAME,
    NEIGHBOUR_CPU_SECONDS = 7,
    NEIGHBOUR_AGE_SECONDS,
};

/* A younger process has been charged too few ticks to judge. */
static const double least_age_seconds = 0.1, least_cores = 0.1;

static bool has_peak(const struct database *db, const struct footprint *footprints, size_t process)
{
    return db->processes.at[process].rank >= 0 && footprints[process].peak &&
           selection_has_process(db, process);
}

void report_peak_memory(const struct report *report)
{
    const struct database *db = report->db;
    struct footprint *footprints = footprints_of_processes(db);
    struct spread peaks = {0};
    struct label list = {""};
    for (uint32_t i = 0; i < db->processes.count; i++) {
        if (!has_peak(db, footprints, i))
            continue;
        spread_add(&peaks, i, footprints[i].peak);
        report_append(report, "peak_memory",
                      json_pack("{si so}", "rank", db->processes.at[i].rank, "bytes",
                                jsonify_number(footprints[i].peak)));
        if (peaks.count <= MAX_LISTED_RANKS)
            list = label_format(
                "%s%s%s%s", list.text, *list.text ? ", " : "", label_bytes(footprints[i].peak).text,
                db->world_size > 1 ? label_format(" (%s)", label_process(db, i).text).text : "");
    }
    if (peaks.count > MAX_LISTED_RANKS)
        list = label_format("most %s (%s), least %s (%s), mean %s", label_bytes(peaks.most).text,
                            label_process(db, peaks.most_at).text, label_bytes(peaks.least).text,
                            label_process(db, peaks.least_at).text,
                            label_bytes(peaks.sum / (double)peaks.count).text);
    if (peaks.count) {
        page_section(report->page, "Resident memory");
        page_line(report->page, "Peak resident memory: %s", list.text);
    }
    free(footprints);
}

struct neighbour {
    double cores;
    int64_t pid;
    uint32_t name, host;
};

static int compare_neighbours(const void *left, const void *right)
{
    const struct neighbour *a = left, *b = right;
    return COMPARE(b->cores, a->cores) ?: COMPARE(a->host, b->host) ?: COMPARE(a->pid, b->pid);
}

static uint64_t process_key(uint32_t host, int64_t pid)
{
    return (uint64_t)host << 32 | (uint32_t)pid;
}

static void print_neighbour(const struct report *report, const struct neighbour *other)
{
    const struct database *db = report->db;
    report_append(report, "neighbours",
                  json_pack("{so sI so so}", "name", jsonify_string(db, other->name), "pid",
                            (json_int_t)other->pid, "host", jsonify_string(db, other->host),
                            "cores", jsonify_number(other->cores)));
    page_row(report->page, label_format("%.0f%%", 100 * other->cores).text,
             label_format("%s, pid %lld on %s", label_fit(database_text(db, other->name), 32).text,
                          (long long)other->pid, label_fit(database_text(db, other->host), 32).text)
                 .text);
}

void report_neighbours(const struct report *report)
{
    static const struct page_column columns[] = {{"CPU", 2, 6}, {"process", 2, 0}};
    const struct database *db = report->db;
    struct table_rows rows = database_table(db, TABLE_NEIGHBOUR);
    if (!rows.count)
        return;
    VEC(struct neighbour) busy = {0};
    for (size_t row = 0; row < rows.count; row++) {
        int64_t witness = table_cell(rows, row, NEIGHBOUR_WITNESS).integer;
        int64_t name = table_cell(rows, row, NEIGHBOUR_NAME).integer;
        double age = table_cell(rows, row, NEIGHBOUR_AGE_SECONDS).real;
        double seconds = table_cell(rows, row, NEIGHBOUR_CPU_SECONDS).real;
        if (witness != CELL_NULL && name != CELL_NULL && age >= least_age_seconds &&
            seconds >= least_cores * age)
            vec_push(&busy,
                     (struct neighbour){seconds / age, table_cell(rows, row, NEIGHBOUR_PID).integer,
                                        (uint32_t)name, db->processes.at[witness].host});
    }
    vec_sort(&busy, compare_neighbours);
    page_heading(report->page, "Busiest other processes at the start",
                 "CPU use over their lives; 100% is a core");
    INTERNED(uint64_t) known = {0}; /* the job's own processes, and those shown */
    for (size_t i = 0; i < db->processes.count; i++)
        intern(&known, process_key(db->processes.at[i].host, db->processes.at[i].pid));
    size_t shown = 0;
    for (size_t i = 0; i < busy.count && shown < MAX_NEIGHBOURS; i++) {
        const struct neighbour *other = &busy.at[i];
        size_t count = known.count;
        if (intern(&known, process_key(other->host, other->pid)) < count)
            continue;
        if (!shown++)
            page_plain_table(report->page, columns, COUNT_OF(columns));
        print_neighbour(report, other);
    }
    if (!shown)
        page_item(report->page, "None used a tenth of a core.");
    intern_free(&known);
    vec_free(&busy);
}
