/* SPDX-License-Identifier: BSD-3-Clause */
/* Charges each call to its context, and to a second tree with a node for each context and file. */
#include "hpcrun/io/io.h"

#include <dlfcn.h>
#include <sched.h>

#include "hpcrun/io/files.h"
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/guard.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/process.h"
#include "lib/measurement/io_format.h"

extern struct io_symbol __start_io_symbols[], __stop_io_symbols[];

static const struct table_spec *table;
static uint32_t bytes_metrics[2], calls_metric, time_metric;

void io_resolve(void)
{
    for (struct io_symbol *symbol = __start_io_symbols; symbol < __stop_io_symbols; symbol++)
        symbol->next = dlsym(RTLD_NEXT, symbol->name);
    dlerror(); /* an older C library lacks some, and the program must not see that error */
}

struct amounts {
    uint64_t calls, bytes, time_ns, now_ns;
};

/* In this tree a node's "parent" is the context and its "frame" the path. A cost's metric is an
 * io_kind, where IO_OTHER holds the time of all three. */
static void charge_file(struct thread *thread, uint32_t node, const struct io_call *call,
                        const struct amounts *amounts)
{
    struct cct *files = thread->io_files ?: memory_map(sizeof *files);
    thread->io_files = files;
    uint64_t path = (uint64_t)(call->path ?: files_path(call->fd));
    uint32_t entry = files ? cct_child(files, node, path) : 0;
    if (!entry)
        return thread_count(thread, COUNT_DROPPED_ROWS, 1);
    if (call->kind != IO_OTHER)
        cct_charge(files, entry, call->kind, amounts->calls, amounts->bytes);
    cct_charge(files, entry, IO_OTHER, 0, amounts->time_ns);
}

static void book(const struct io_call *call, const struct amounts *amounts)
{
    struct thread *thread = table && call->fd >= 0 ? guard_enter() : NULL;
    if (!thread)
        return;
    uint32_t node = guard_caller_node(thread);
    cct_charge(&thread->tree, node, time_metric, 1, amounts->time_ns);
    if (amounts->calls)
        cct_charge(&thread->tree, node, calls_metric, 1, amounts->calls);
    if (amounts->bytes) {
        uint32_t metric = bytes_metrics[call->kind];
        cct_charge(&thread->tree, node, metric, 1, amounts->bytes);
        timeline_add(thread, &(struct timeline_point){amounts->now_ns, amounts->bytes, node, metric,
                                                      .cpu = (uint32_t)sched_getcpu()});
    }
    charge_file(thread, node, call, amounts);
    guard_leave(thread);
}

void io_end(struct io_call call, ssize_t bytes)
{
    if (bytes < 0 && errno == EBADF)
        return;
    uint64_t now_ns = monotonic_ns();
    book(&call, &(struct amounts){call.kind != IO_OTHER, bytes > 0 ? (uint64_t)bytes : 0,
                                  now_ns - call.start_ns, now_ns});
}

void io_add_bytes(struct io_call call, size_t bytes)
{
    book(&call, &(struct amounts){.bytes = bytes, .now_ns = call.start_ns});
}

/* Another thread may get the number as soon as it is closed, or use it until then. */
struct io_call io_begin_closing(int fd)
{
    struct io_call call = io_begin(IO_OTHER, fd);
    struct open_file *file = files_find(fd);
    call.path = file && file->path ? atomic_exchange(&file->path, NULL) : NULL;
    return call;
}

void io_end_closing(struct io_call call)
{
    files_forget((unsigned)call.fd, (unsigned)call.fd);
    if (call.path)
        io_end(call, 0);
}

static void write_entry(struct thread *thread, const struct cct_node *entry)
{
    static const enum io_cell value_cells[] = {IO_CELL_BYTES_READ, IO_CELL_BYTES_WRITTEN,
                                               IO_CELL_TIME_NS};
    uint64_t cells[IO_CELL_COUNT] = {entry->parent, entry->frame}, changes = 0;
    uint32_t published = thread->io_files->cost_count, at = entry->first_cost;
    while (at && at <= published) {
        struct cct_cost *cost = cct_cost(thread->io_files, at);
        uint64_t calls = cost->samples - cost->written_samples;
        uint64_t value = cost->value - cost->written_value;
        cost->written_samples += calls;
        cost->written_value += value;
        if (cost->metric != IO_OTHER)
            cells[IO_CELL_READS + cost->metric] = calls;
        cells[value_cells[cost->metric]] = value;
        changes |= calls | value;
        at = cost->next;
    }
    if (changes)
        flush_write_row(table, thread->record.number, cells);
}

static void flush_thread(struct thread *thread)
{
    struct cct *files = thread->io_files;
    for (uint32_t number = 1; files && number <= files->node_count; number++)
        if (cct_node(files, number)->parent <= thread->tree.written_nodes)
            write_entry(thread, cct_node(files, number));
}

static void thread_start(struct thread *thread)
{
    if (thread->io_files)
        cct_clear(thread->io_files);
}

static bool start_io(void)
{
    io_resolve();
    if (!process.settings.io || !files_start())
        return false;
    bytes_metrics[IO_READ] = process_add_metric("io_read", UNIT_BYTES);
    bytes_metrics[IO_WRITE] = process_add_metric("io_written", UNIT_BYTES);
    calls_metric = process_add_metric("io_calls", UNIT_EVENTS);
    time_metric = process_add_metric("io_time", UNIT_SECONDS);
    table = rows_declare(IO_TABLE, IO_COLUMNS);
    return true;
}

const struct part io_part = {
    .start = start_io, .thread_start = thread_start, .flush_thread = flush_thread};
