/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/statistics/statistics.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/measuring.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/proc.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/wall/watcher.h"
#include "lib/base/hash.h"
#include "lib/measurement/statistics_format.h"

/* Unless an interval is given, it grows with the run, so a day leaves some 500 polls. */
#define FIRST_INTERVAL_NS (200 * NS_PER_MS)
#define INTERVAL_SHARE 50
#define QUEUE_ROWS 512
#define KB 1024

static const struct table_spec *statistic_table, *name_table;

static struct {
    struct lock lock;
    _Atomic uint64_t due_ns, poll_ns;
    uint32_t known; /* a mask of the statistics that have a value */
    int64_t values[STATISTIC_COUNT];
    _Atomic uint32_t head, tail; /* the poller adds, and the flusher takes */
    uint64_t queue[QUEUE_ROWS][3];
} polls;

struct field {
    const char *key;
    enum statistic statistic;
};

static const struct field status_fields[] = {
    {"\nVmSize:", STATISTIC_VIRTUAL},     {"\nVmLck:", STATISTIC_LOCKED},
    {"\nVmHWM:", STATISTIC_RSS_PEAK},     {"\nVmRSS:", STATISTIC_RSS},
    {"\nRssAnon:", STATISTIC_RSS_ANON},   {"\nRssFile:", STATISTIC_RSS_FILE},
    {"\nRssShmem:", STATISTIC_RSS_SHMEM}, {"\nVmSwap:", STATISTIC_SWAP},
    {"\nThreads:", STATISTIC_THREADS},    {NULL, 0},
};

static const struct field smaps_fields[] = {
    {"\nRss:", STATISTIC_SMAPS_RSS},           {"\nPss:", STATISTIC_PSS},
    {"\nPss_Anon:", STATISTIC_PSS_ANON},       {"\nPss_File:", STATISTIC_PSS_FILE},
    {"\nPss_Shmem:", STATISTIC_PSS_SHMEM},     {"\nSwapPss:", STATISTIC_PSS_SWAP},
    {"\nAnonHugePages:", STATISTIC_ANON_HUGE}, {NULL, 0},
};

/* A change that finds no room is seen again at the next poll. */
static void note(enum statistic statistic, int64_t value)
{
    bool is_same = polls.known >> statistic & 1 && polls.values[statistic] == value;
    if (is_same || polls.head - polls.tail == QUEUE_ROWS)
        return;
    polls.known |= 1u << statistic;
    polls.values[statistic] = value;
    uint64_t *row = polls.queue[polls.head % QUEUE_ROWS];
    row[0] = polls.poll_ns;
    row[1] = statistic;
    row[2] = (uint64_t)value;
    polls.head++;
}

static void note_fields(const char *path, const struct field *fields)
{
    char text[16 * KB]; /* the list of groups comes first, and may be long */
    proc_read(path, text, sizeof text);
    for (const struct field *field = fields; field->key; field++) {
        const char *line = strstr(text, field->key);
        if (!line)
            continue;
        int64_t value = proc_number(line + strlen(field->key));
        bool is_size = field->statistic != STATISTIC_THREADS;
        note(field->statistic, is_size ? value * KB : value - watcher_is_running());
    }
}

/* Through this thread, since the main one's files are empty once it has ended. */
static void poll_kernel(uint64_t now_ns)
{
    polls.poll_ns = now_ns;
    note_fields("/proc/thread-self/status", status_fields);
    if (process.settings.statistics.smaps)
        note_fields("/proc/thread-self/smaps_rollup", smaps_fields);
    char text[16];
    if (proc_read("/proc/thread-self/oom_score_adj", text, sizeof text))
        note(STATISTIC_OOM_SCORE, proc_number(text));
    struct rusage usage = {0};
    sys(SYS_getrusage, RUSAGE_SELF, &usage);
    note(STATISTIC_MINOR_FAULTS, usage.ru_minflt);
    note(STATISTIC_MAJOR_FAULTS, usage.ru_majflt);
    /* The watcher's own thousands of sleeps would hide the program's. */
    note(STATISTIC_YIELDS, usage.ru_nvcsw - watcher_sleeps());
    note(STATISTIC_PREEMPTIONS, usage.ru_nivcsw);
    thread_past_counts[COUNT_STATISTICS_NS] += monotonic_ns() - now_ns;
}

static uint64_t interval_at(uint64_t now_ns)
{
    uint64_t share_ns = (now_ns - process.start_monotonic_ns) / INTERVAL_SHARE;
    return process.settings.statistics.interval_ns
               ?: share_ns > FIRST_INTERVAL_NS ? share_ns
                                               : FIRST_INTERVAL_NS;
}

void statistics_poll_if_due(uint64_t now_ns)
{
    if (now_ns < polls.due_ns || !statistic_table || !measuring_is_on_at(now_ns) ||
        !lock_try(&polls.lock))
        return;
    if (now_ns >= polls.due_ns) {
        polls.due_ns = now_ns + interval_at(now_ns);
        poll_kernel(monotonic_ns());
    }
    lock_release(&polls.lock);
    if (polls.head - polls.tail > QUEUE_ROWS / 2)
        flush_due_ns = 0;
}

void statistics_poll_now(void)
{
    polls.due_ns = 0;
    statistics_poll_if_due(monotonic_ns());
}

/* Fills in a row, and returns whether the name is new. */
static bool describe_name(uint64_t cells[3], struct thread *thread, const char *name)
{
    cells[0] = monotonic_ns();
    cells[1] = cells[2] = 0;
    memcpy(cells + 1, name, strnlen(name, sizeof thread->record.name));
    uint64_t hash = hash_mix(hash_mix(0, cells[1]), cells[2]);
    return *name && atomic_exchange(&thread->name.hash, hash) != hash;
}

static void sampled(struct sample *sample, uint32_t metric, uint64_t value)
{
    (void)metric, (void)value;
    struct thread *thread = sample->thread;
    statistics_poll_if_due(sample->start_ns);
    if (thread->name.poll_ns == polls.poll_ns)
        return;
    thread->name.poll_ns = polls.poll_ns;
    char name[sizeof thread->record.name] = "";
    uint64_t cells[3];
    sys(SYS_prctl, PR_GET_NAME, name);
    if (describe_name(cells, thread, name))
        rows_add(thread, name_table, cells);
}

static void flush_thread(struct thread *thread)
{
    uint64_t cells[3];
    if (describe_name(cells, thread, thread->record.name))
        flush_write_row(name_table, thread->record.number, cells);
}

static void flush_process(bool is_last)
{
    (void)is_last;
    for (; polls.tail != polls.head; polls.tail++)
        flush_write_row(statistic_table, 0, polls.queue[polls.tail % QUEUE_ROWS]);
}

static bool start_statistics(void)
{
    if (process.settings.statistics.is_off)
        return false;
    statistic_table = rows_declare(STATISTIC_TABLE, STATISTIC_COLUMNS);
    name_table = rows_declare(THREAD_NAME_TABLE, THREAD_NAME_COLUMNS);
    return true;
}

static void thread_start(struct thread *thread)
{
    thread->name.poll_ns = 0;
    thread->name.hash = 0;
}

static void after_fork(void)
{
    polls.due_ns = 0;
    polls.known = 0;
    polls.head = 0;
    polls.tail = 0;
    lock_release(&polls.lock);
}

const struct part statistics_part = {.start = start_statistics,
                                     .thread_start = thread_start,
                                     .after_fork = after_fork,
                                     .sampled = sampled,
                                     .flush_thread = flush_thread,
                                     .flush_process = flush_process};
