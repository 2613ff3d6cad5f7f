/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/flush.h"

#include <string.h>

#include "hpcrun/runtime/binaries.h"
#include "hpcrun/runtime/output.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/process.h"

/* A little under the promised loss of 1 s or 2% of the run, as a flush waits for a sample. */
#define MIN_INTERVAL_NS (900 * NS_PER_MS)
#define INTERVAL_SHARE 55

_Atomic uint64_t flush_due_ns;

static struct lock flush_lock;
static atomic_bool closed;
static uint32_t file_serial; /* tells modules that an earlier file described */
static struct measurement_writer writer = {.sink = output_append};

static void schedule_next(void)
{
    uint64_t now_ns = monotonic_ns();
    uint64_t share_ns = (now_ns - process.start_monotonic_ns) / INTERVAL_SHARE;
    flush_due_ns = now_ns + (share_ns > MIN_INTERVAL_NS ? share_ns : MIN_INTERVAL_NS);
}

static void write_heading(void)
{
    file_serial++;
    thread_origins.written_nodes = 0;
    measurement_write_identity(&writer, &process.identity);
    for (uint32_t i = 0; i < process.metric_count; i++)
        measurement_write_metric(&writer, &process.metrics[i]);
    rows_write_declarations(&writer);
}

static bool open_file(void)
{
    bool is_new = !output_exists();
    if (!output_open())
        return false;
    if (is_new)
        write_heading();
    return true;
}

void flush_write_module(uint32_t id)
{
    if (id && module_by_id(id)->written_to != file_serial) {
        module_by_id(id)->written_to = file_serial;
        binaries_describe(&writer, module_by_id(id));
    }
}

void flush_write_row(const struct table_spec *table, uint32_t thread_number, const uint64_t *cells)
{
    measurement_write_row(&writer, table, thread_number, cells);
}

static void write_nodes(struct cct *tree, uint32_t thread_number)
{
    uint32_t count = tree->node_count;
    for (uint32_t number = tree->written_nodes + 1; number <= count; number++) {
        const struct cct_node *node = cct_node(tree, number);
        uint32_t id = frame_module(node->frame);
        flush_write_module(id);
        measurement_write_node(&writer, thread_number, number, node->parent, id,
                               frame_file_addr(node->frame));
    }
    tree->written_nodes = count;
}

static void write_costs(struct cct *tree, uint32_t thread_number, uint32_t count)
{
    for (uint32_t number = 1; number <= count; number++) {
        struct cct_cost *cost = cct_cost(tree, number);
        uint64_t samples = cost->samples, value = cost->value;
        if (samples != cost->written_samples || value != cost->written_value)
            measurement_write_cost(&writer, thread_number, cost->node, cost->metric,
                                   samples - cost->written_samples, value - cost->written_value);
        cost->written_samples = samples;
        cost->written_value = value;
    }
}

static bool has_data(const struct thread *thread)
{
    const struct thread_record *record = &thread->record;
    bool counted = false;
    for (uint32_t i = 0; i < record->metric_count; i++)
        counted |= record->totals[i] != 0;
    return thread->tree.cost_count || rows_waiting(&thread->rows) || thread->must_be_written ||
           record->cpu_ns >= MEASUREMENT_YOUNG_THREAD_NS ||
           ((counted || thread->tree.node_count) && output_exists());
}

/* The owner goes on sampling, so what refers to nodes is read before the nodes are. */
static void write_thread(struct thread *thread)
{
    uint32_t cost_count = thread->tree.cost_count, number = thread->record.number;
    uint32_t rows_head = thread->rows.head;
    write_nodes(&thread_origins, MEASUREMENT_ORIGINS);
    write_nodes(&thread->tree, number);
    thread_read_proc(thread->record.tid, "comm", thread->record.name, sizeof thread->record.name);
    measurement_write_thread(&writer, &thread->record);
    write_costs(&thread->tree, number, cost_count);
    rows_write(&writer, &thread->rows, number, rows_head);
    PARTS_CALL(flush_thread, thread);
    thread->in_file = true;
}

static void add_counts(uint64_t counts[COUNT_KINDS], const struct thread *thread)
{
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        counts[kind] += thread->counts[kind];
    if (thread->record.cpu_ns < MEASUREMENT_YOUNG_THREAD_NS)
        counts[COUNT_YOUNG_CPU_NS] += thread->record.cpu_ns;
}

/* Returns whether the thread has anything to show. */
static bool flush_running(struct thread *thread, struct measurement_status *status, bool is_last)
{
    if (!lock_wait(&thread->lock, is_last ? LOCK_PATIENCE_NS : 0))
        return true;
    bool shows = false;
    if (thread->running) {
        struct thread_record before = thread->record;
        thread_read_totals(thread);
        shows = has_data(thread);
        bool changed = !thread->in_file || before.cpu_ns != thread->record.cpu_ns ||
                       thread->must_be_written || rows_waiting(&thread->rows);
        bool wanted = shows || (thread->record.number == 0 && output_exists());
        if (wanted && changed && open_file())
            write_thread(thread);
        add_counts(status->counts, thread);
    }
    lock_release(&thread->lock);
    return shows;
}

static void flush_all(struct measurement_status status, bool keep_empty)
{
    static bool has_shown; /* under flush_lock */
    bool is_last = status.state != STATE_UNFINISHED;
    if (keep_empty)
        open_file();
    has_shown = has_shown && output_exists();
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        status.counts[kind] = thread_past_counts[kind];
    for (struct thread *thread = thread_list; thread; thread = thread->next)
        has_shown |= flush_running(thread, &status, is_last);
    has_shown |= status.counts[COUNT_SAMPLES] != 0;

    if (is_last && !has_shown && !keep_empty) {
        output_discard();
        for (struct thread *thread = thread_list; thread; thread = thread->next)
            thread->in_file = false;
    } else if (output_exists() && open_file()) {
        if (is_last)
            statistics_poll_now();
        /* Before the parts, so that what they spend at the end does not pass for the program's. */
        process_read_usage(&status);
        uint64_t start_ns = is_last ? sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
        PARTS_CALL(flush_process, is_last);
        if (is_last)
            status.counts[COUNT_OVERHEAD_NS] += sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
        measurement_write_status(&writer, &status);
        measurement_write_out(&writer);
        binaries_keep_described();
    }
    schedule_next();
}

void flush_periodic(void)
{
    if (!lock_try(&flush_lock))
        return;
    if (!closed && flush_is_due(monotonic_ns()))
        flush_all((struct measurement_status){0}, false);
    lock_release(&flush_lock);
}

void flush_own_rows(struct thread *thread, uint64_t patience_ns)
{
    if (!lock_wait(&flush_lock, patience_ns))
        return;
    /* Holding the flusher's lock, no other thread can have this one's. */
    if (!closed && open_file()) {
        thread_read_totals(thread);
        write_thread(thread);
        measurement_write_out(&writer);
    } else {
        thread_count(thread, COUNT_DROPPED_ROWS, 1);
        thread->rows.tail = thread->rows.head;
        thread->rows.discards++;
    }
    lock_release(&flush_lock);
}

void flush_thread_end(struct thread *thread)
{
    /* Most short threads have no sample, and never touch the file or its lock. */
    bool writes = has_data(thread);
    if (writes && !lock_wait(&flush_lock, LOCK_PATIENCE_NS))
        return;
    /* A thread that cannot be written now stays listed, for a later flush. */
    bool can_leave = !writes || closed || process.stopped || open_file();
    if (can_leave && lock_wait(&thread->lock, LOCK_PATIENCE_NS)) {
        if (writes && !closed && !process.stopped) {
            write_thread(thread);
            measurement_write_out(&writer);
        }
        uint64_t counts[COUNT_KINDS] = {0};
        add_counts(counts, thread);
        for (int kind = 0; kind < COUNT_KINDS; kind++)
            if (counts[kind])
                thread_past_counts[kind] += counts[kind];
        thread->running = false;
        lock_release(&thread->lock);
    }
    if (writes)
        lock_release(&flush_lock);
}

static void flush_now(struct measurement_status status, bool keep_empty)
{
    if (!lock_wait(&flush_lock, LOCK_PATIENCE_NS))
        return;
    closed = status.state != STATE_UNFINISHED;
    flush_all(status, keep_empty);
    lock_release(&flush_lock);
}

void flush_end(enum process_state state, int code, bool keep_empty)
{
    flush_now((struct measurement_status){.state = state, .code = code}, keep_empty);
}

void flush_reopen(bool keep_empty)
{
    flush_now((struct measurement_status){0}, keep_empty);
}

void flush_allow_more(void)
{
    closed = false;
}

void flush_after_fork(void)
{
    output_after_fork();
    closed = false;
    lock_release(&flush_lock);
    schedule_next();
}
