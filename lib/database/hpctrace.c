/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/hpctrace.h"

#include <endian.h>
#include <inttypes.h>

#include "lib/database/staging.h"

/* A thread that went this many samples' worth of time without one was not running. */
#define GAP_IN_SAMPLES 4

static const char header[32] = "HPCRUN-trace______01.01b";

struct __attribute__((packed)) record {
    uint64_t time_ns; /* both big-endian */
    uint32_t id;
};

typedef VEC(struct record) record_list;

static void add_record(record_list *records, uint64_t time_ns, uint32_t context)
{
    vec_push(records, (struct record){htobe64(time_ns), htobe32(hpctrace_id(context))});
}

/* hpcviewer draws the nearest record, so a gap is marked at both its ends. */
static record_list make_records(const struct hpctrace *traces, db_samples samples)
{
    record_list records = {0};
    uint64_t last_ns = 0;
    for (const struct db_sample *at = samples.at; at < samples.at + samples.count; at++) {
        if (at->metric != traces->metric)
            continue;
        uint64_t worth_ns = (uint64_t)(at->value * traces->ns_per_unit);
        if (last_ns && worth_ns && (at->time_ns - last_ns) / GAP_IN_SAMPLES > worth_ns) {
            add_record(&records, last_ns + worth_ns, traces->idle_context);
            add_record(&records, at->time_ns - worth_ns, traces->idle_context);
        }
        add_record(&records, last_ns = at->time_ns, at->context);
    }
    if (last_ns)
        add_record(&records, last_ns + 1, traces->idle_context);
    return records;
}

static int write_file(struct hpctrace *traces, size_t thread, const record_list *records,
                      struct error *err)
{
    uint64_t start_ns = be64toh(records->at[0].time_ns);
    uint64_t end_ns = be64toh(records->at[records->count - 1].time_ns);
    if (!traces->end_ns || start_ns < traces->start_ns)
        traces->start_ns = start_ns;
    if (end_ns > traces->end_ns)
        traces->end_ns = end_ns;

    const struct grid *grid = &traces->grid;
    uint32_t row = grid->row_of_process[grid->db->threads.at[thread].process];
    char *stem = grid_file_stem(grid, row, grid->column_of_thread[thread]);
    char *name = alloc_format("%s.hpctrace", stem);
    FILE *out = staging_create(name, err);
    if (out) {
        fwrite(header, sizeof header, 1, out);
        fwrite(records->at, sizeof *records->at, records->count, out);
    }
    int rc = out ? staging_close(out, name, err) : -1;
    free(name);
    free(stem);
    return rc;
}

int hpctrace_write_thread(struct hpctrace *traces, size_t thread, db_samples samples,
                          struct error *err)
{
    if (!samples.count)
        return 0;
    if (thread && grid_shares_with_next(&traces->grid, thread - 1)) {
        traces->threads_left_out++;
        return 0;
    }
    record_list records = make_records(traces, samples);
    int rc = records.count ? write_file(traces, thread, &records, err) : 0;
    vec_free(&records);
    return rc;
}

void hpctrace_write_table(FILE *out, uint64_t start_ns, uint64_t end_ns)
{
    fprintf(out,
            "<TraceDBTable>\n<TraceDB i=\"0\" u=\"1000000000\" db-glob=\"*.hpctrace\" "
            "db-min-time=\"%" PRIu64 "\" db-max-time=\"%" PRIu64 "\" db-header-sz=\"%zu\"/>\n"
            "</TraceDBTable>\n",
            start_ns, end_ns, sizeof header);
}
