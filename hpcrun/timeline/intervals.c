/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/timeline/intervals.h"

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/guard.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/process.h"
#include "lib/base/hash.h"
#include "lib/measurement/intervals_format.h"

#define LOG_WORDS 32768
#define NAME_WORDS (INTERVAL_NAME_SIZE / sizeof(uint64_t))
#define MAX_WORDS_OF_CALL (4 + NAME_WORDS)
#define DRAFT_SLOT (INTERVAL_SLOTS - 1)
#define MAX_DRAFTS 64
#define HINTS 256

/* A queue like that of rows.h, but with copies of names, and large, as calls may come by millions.
 * An entry is a time; then its name's size << 32 | `what`; then the name, if its slot lacks it.
 * Intervals that begin while measuring is off are drafts: they lie beyond `head`, and are taken
 * back if they end before it has been on. */
struct interval_log {
    _Atomic uint32_t head, tail; /* in words, which wrap */
    uint32_t end;                /* of the drafts */
    uint32_t draft_count, draft_starts[MAX_DRAFTS];
    uint64_t on_ns_at_drafts;
    uint8_t hints[HINTS]; /* by a name's address: the slot that it last had */
    bool is_set[INTERVAL_SLOTS];
    uint64_t words[LOG_WORDS];
    char names[DRAFT_SLOT][INTERVAL_NAME_SIZE];
};

static const struct table_spec *table;

static void publish(struct interval_log *log)
{
    log->draft_count = 0;
    atomic_store_explicit(&log->head, log->end, memory_order_release);
}

static bool is_full(const struct interval_log *log)
{
    return log->end - log->tail > LOG_WORDS - MAX_WORDS_OF_CALL;
}

static void make_room(void *state)
{
    struct thread *thread = state;
    if (!thread->intervals)
        thread->intervals = memory_map(sizeof *thread->intervals);
    else if (process_is_measured())
        flush_own_rows(thread, LOCK_PATIENCE_NS);
}

/* Enters the guard, unless the result is NULL. */
static inline struct interval_log *enter(void)
{
    struct thread *thread = guard_enter_always();
    if (!thread)
        return NULL;
    if (!thread->intervals || is_full(thread->intervals))
        thread_run_aside(make_room, thread);
    if (!thread->intervals || is_full(thread->intervals)) {
        thread_count(thread, COUNT_DROPPED_ROWS, 1);
        guard_leave(thread);
        return NULL;
    }
    return thread->intervals;
}

static void leave_published(struct interval_log *log)
{
    publish(log);
    thread_self->must_be_written = true;
    guard_leave(thread_self);
}

/* `what` comes with its name if `length` is not 0. */
static inline void put(struct interval_log *log, uint64_t time_ns, uint32_t what, const char *name,
                       size_t length)
{
    uint32_t end = log->end;
    log->words[end++ % LOG_WORDS] = time_ns;
    log->words[end++ % LOG_WORDS] = length << 32 | what;
    for (size_t done = 0; done < length; done += sizeof(uint64_t))
        memcpy(&log->words[end++ % LOG_WORDS], name + done,
               length - done < sizeof(uint64_t) ? length - done : sizeof(uint64_t));
    log->end = end;
}

static bool slot_holds(const struct interval_log *log, uint32_t slot, const char *name)
{
    return log->is_set[slot] && strncmp(log->names[slot], name, INTERVAL_NAME_SIZE - 1) == 0;
}

static const char *name_or_default(const char *name)
{
    return name && *name ? name : "<unnamed>";
}

/* An address is only a hint, as programs make names in buffers. */
static inline void put_named(struct interval_log *log, uint64_t time_ns, enum interval_event event,
                             const char *name)
{
    name = name_or_default(name);
    uint8_t *slot = &log->hints[hash_mix(0, (uint64_t)name) % HINTS];
    size_t new_length = 0;
    if (!slot_holds(log, *slot, name)) {
        size_t length = strnlen(name, INTERVAL_NAME_SIZE - 1);
        *slot = hash_bytes(0, name, length) % DRAFT_SLOT;
        if (!slot_holds(log, *slot, name)) {
            new_length = length;
            memcpy(log->names[*slot], name, length);
            log->names[*slot][length] = '\0';
            log->is_set[*slot] = true;
        }
    }
    put(log, time_ns, *slot << INTERVAL_EVENT_BITS | event, name, new_length);
}

static bool drafts_still_stand(const struct interval_log *log, uint64_t now_ns)
{
    return log->draft_count && !measuring_is_on_at(now_ns) &&
           measuring_on_ns(now_ns) == log->on_ns_at_drafts;
}

static void put_draft(struct interval_log *log, uint64_t now_ns, const char *name)
{
    if (log->draft_count && (!drafts_still_stand(log, now_ns) || log->draft_count == MAX_DRAFTS)) {
        publish(log);
        thread_self->must_be_written = true;
    }
    log->on_ns_at_drafts = measuring_on_ns(now_ns);
    log->draft_starts[log->draft_count++] = log->end;
    name = name_or_default(name);
    put(log, now_ns, DRAFT_SLOT << INTERVAL_EVENT_BITS | INTERVAL_BEGIN, name,
        strnlen(name, INTERVAL_NAME_SIZE - 1));
}

void intervals_begin(const char *name)
{
    struct interval_log *log = enter();
    if (!log)
        return;
    uint64_t now_ns = monotonic_ns();
    if (!measuring_is_on_at(now_ns)) {
        put_draft(log, now_ns, name);
        return guard_leave(thread_self);
    }
    put_named(log, now_ns, INTERVAL_BEGIN, name);
    leave_published(log);
}

void intervals_end(void)
{
    struct interval_log *log = enter();
    if (!log)
        return;
    uint64_t now_ns = monotonic_ns();
    if (drafts_still_stand(log, now_ns)) {
        log->end = log->draft_starts[--log->draft_count];
        return guard_leave(thread_self);
    }
    put(log, now_ns, INTERVAL_END, NULL, 0);
    leave_published(log);
}

void intervals_mark(const char *name)
{
    uint64_t now_ns = monotonic_ns();
    struct interval_log *log = measuring_is_on_at(now_ns) ? enter() : NULL;
    if (!log)
        return;
    put_named(log, now_ns, INTERVAL_MARK, name);
    leave_published(log);
}

void intervals_add(const char *name, uint64_t start_ns, uint64_t end_ns)
{
    struct interval_log *log = measuring_is_on() ? enter() : NULL;
    if (!log)
        return;
    put_named(log, start_ns, INTERVAL_SINCE, name);
    put(log, end_ns, INTERVAL_UNTIL, NULL, 0);
    leave_published(log);
}

void intervals_note_start(void)
{
    const struct interval_log *own = thread_self ? thread_self->intervals : NULL;
    struct interval_log *log = own && own->draft_count && measuring_is_on() ? enter() : NULL;
    if (log)
        leave_published(log);
}

static bool start(void)
{
    table = rows_declare(INTERVALS_TABLE, INTERVALS_COLUMNS);
    return true;
}

static void thread_start(struct thread *thread)
{
    if (thread->intervals)
        memset(thread->intervals, 0, offsetof(struct interval_log, words));
}

static void flush_thread(struct thread *thread)
{
    struct interval_log *log = thread->intervals;
    if (!log)
        return;
    uint64_t name[NAME_WORDS];
    uint32_t at = log->tail, head = log->head;
    while (at != head) {
        uint64_t time_ns = log->words[at++ % LOG_WORDS], word = log->words[at++ % LOG_WORDS];
        size_t length = word >> 32;
        for (size_t i = 0; i * sizeof *name < length; i++)
            name[i] = log->words[at++ % LOG_WORDS];
        ((char *)name)[length] = '\0';
        flush_write_row(table, thread->record.number,
                        (uint64_t[]){time_ns, (uint32_t)word, length ? (uint64_t)name : 0});
    }
    atomic_store_explicit(&log->tail, head, memory_order_release);
}

const struct part intervals_part = {
    .start = start, .thread_start = thread_start, .flush_thread = flush_thread};
