/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/faults.h"

#include "hpcrun/memory/code.h"
#include "hpcrun/memory/pages.h"
#include "hpcrun/memory/statics.h"
#include "hpcrun/memory/tally.h"
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/measuring.h"
#include "hpcrun/runtime/process.h"
#include "lib/base/hash.h"
#include "lib/measurement/openmp_format.h"

#define BATCH 1024
#define PATIENCE_NS NS_PER_S

struct fault {
    uint64_t pc, page_size;
    uint32_t cpu;
};

struct batch {
    size_t count;
    struct fault faults[BATCH];
    uint64_t addrs[BATCH];
    int numa_nodes[BATCH];
};

struct reader {
    struct thread *thread;
    struct touch_state *state;
    uint64_t signalled_function; /* where the signal found the thread, or 0 */
    uint32_t signalled_caller;
    /* The last of each, as runs of faults are alike. */
    uint64_t pc, frame, function;
    struct range *range;
    struct tally_gain gain;
};

static const struct table_spec *table;

void faults_start(void)
{
    table = rows_declare(DATA_TOUCH_TABLE, DATA_TOUCH_COLUMNS);
}

/* False for our own code. */
static bool find_code(struct reader *reader, uint64_t pc)
{
    if (pc != reader->pc) {
        struct code_place place = code_place_of(pc);
        uint32_t module = frame_module(place.frame);
        reader->pc = pc;
        reader->frame = module && module_by_id(module)->kind != MODULE_RUNTIME ? place.frame : 0;
        reader->function = place.function;
    }
    return reader->frame;
}

static struct known_caller *caller_slot(const struct reader *reader, uint64_t key)
{
    return &reader->state->callers[key % CALLER_SLOTS];
}

static uint64_t caller_key(const struct reader *reader, uint32_t origin)
{
    return hash_mix(hash_mix(0, reader->function), origin);
}

static uint32_t recall(const struct reader *reader, uint64_t key)
{
    return caller_slot(reader, key)->key == key ? caller_slot(reader, key)->node : 0;
}

static void remember(const struct reader *reader, uint64_t key, uint32_t node)
{
    *caller_slot(reader, key) = (struct known_caller){key, node};
}

/* A fault has an exact instruction, but borrows its callers from a signal in the same function: at
 * best one for the same object, which keeps two calls of memset apart. */
static uint32_t find_caller(const struct reader *reader, uint32_t origin)
{
    uint32_t caller = recall(reader, caller_key(reader, origin));
    if (!caller && reader->function == reader->signalled_function)
        remember(reader, caller_key(reader, origin), caller = reader->signalled_caller);
    return caller ?: recall(reader, caller_key(reader, UINT32_MAX));
}

static struct range *find_range(struct reader *reader, uint64_t addr, bool *is_in_binary)
{
    const struct module *module = NULL;
    if (!reader->range || !range_holds(reader->range, addr))
        reader->range = statics_find_range(addr, &module);
    *is_in_binary = module;
    return reader->range;
}

/* The fault that raised the signal has exactly the signal's callers. Only our own follow it. */
static void learn_from_signal(struct reader *reader, const struct batch *batch, uint32_t node)
{
    const struct cct_node *leaf = cct_node(&reader->thread->tree, node);
    size_t at = batch->count;
    while (at && (!find_code(reader, batch->faults[at - 1].pc) || reader->frame != leaf->frame))
        at--;
    if (!at)
        return;
    bool is_in_binary;
    const struct range *range = find_range(reader, batch->addrs[at - 1], &is_in_binary);
    reader->signalled_function = reader->function;
    reader->state->saw_new_code |= recall(reader, caller_key(reader, UINT32_MAX)) != leaf->parent;
    reader->signalled_caller = leaf->parent;
    remember(reader, caller_key(reader, range ? range->origin : reader->state->allocating),
             leaf->parent);
}

static void book_gain(struct reader *reader)
{
    if (reader->gain.sum) {
        tally_add(&reader->state->tally, &reader->gain);
        origins_want_written(reader->thread);
    }
    reader->gain.sum = 0;
}

/* libunwind and Zydis work for us with signals blocked, so their faults never have a caller. */
static bool may_be_our_helper(const struct reader *reader, uint32_t origin)
{
    const struct module *module = module_by_id(frame_module(reader->frame));
    return (!origin && !module->permanent) ||
           file_name_starts_with(module->path, (const char *const[]){"libZydis.", NULL});
}

static void count_page(struct reader *reader, uint32_t origin, uint64_t part, uint64_t place)
{
    uint32_t caller = find_caller(reader, origin);
    if (!caller && may_be_our_helper(reader, origin))
        return;
    reader->state->saw_page = true;
    reader->state->saw_new_code |= !caller;
    uint64_t key[TALLY_KEY_WORDS] = {place << 8 | part, reader->frame,
                                     (uint64_t)origin << 32 | caller};
    if (memcmp(key, reader->gain.key, sizeof key) != 0) {
        book_gain(reader);
        memcpy(reader->gain.key, key, sizeof key);
        if (origin)
            origin_by_id(origin)->is_accessed = true;
    }
    reader->gain.sum += measuring_is_on();
}

/* A page that a block shares with its neighbour, or with the allocator's header, is the block's. */
static void touch_page(struct reader *reader, uint64_t addr, uint64_t place)
{
    bool is_in_binary, unused;
    uint64_t page_end = addr | (process.settings.page_size - 1);
    struct range *range = find_range(reader, addr, &is_in_binary);
    if (!range && (range = ranges_find(page_end)))
        range = find_range(reader, addr = page_end, &unused);
    if (range && pages_note(addr)) {
        range->known_pages++;
        uint64_t part_size = (range->size + DATA_PARTS - 1) / DATA_PARTS;
        count_page(reader, range->origin,
                   part_size ? (addr - range->start) / part_size % DATA_PARTS : 0, place);
    } else if (!range && !is_in_binary) {
        count_page(reader, reader->state->allocating, DATA_PARTS, place);
    }
}

static void read_fault(struct reader *reader, const struct fault *fault, uint64_t addr,
                       int numa_node)
{
    uint64_t place = (uint64_t)fault->cpu << 16 | (uint16_t)numa_node;
    if (!find_code(reader, fault->pc))
        return;
    if (fault->page_size <= process.settings.page_size)
        return touch_page(reader, addr, place);
    reader->state->saw_huge_page = true;
    for (uint64_t offset = 0; offset < fault->page_size; offset += process.settings.page_size)
        touch_page(reader, (addr & -fault->page_size) + offset, place);
}

static void take_batch(struct batch *batch, const struct thread *thread)
{
    const struct perf_event *log = &thread->memory->touch.faults;
    batch->count = 0;
    for (struct perf_record record;
         batch->count < BATCH && ring_peek(log->ring, log->format, &record);
         ring_skip(log->ring, &record)) {
        if (record.lost)
            memory_lost_faults += record.lost;
        if (record.header.type != PERF_RECORD_SAMPLE)
            continue;
        batch->addrs[batch->count] = record.addr;
        batch->numa_nodes[batch->count] = NUMA_UNKNOWN;
        batch->faults[batch->count++] =
            (struct fault){record.ip, record.page_size, (uint32_t)record.cpu};
    }
    pages_locate(batch->numa_nodes, batch->addrs, batch->count);
}

void faults_read(struct thread *thread, uint32_t node)
{
    struct touch_state *state = &thread->memory->touch;
    if (!lock_wait(&state->lock, PATIENCE_NS))
        return;
    struct reader reader = {.thread = thread, .state = state};
    struct batch batch;
    for (batch.count = BATCH; batch.count == BATCH && perf_has_news(&state->faults);) {
        take_batch(&batch, thread);
        if (node)
            learn_from_signal(&reader, &batch, node);
        for (size_t i = 0; i < batch.count; i++)
            read_fault(&reader, &batch.faults[i], batch.addrs[i], batch.numa_nodes[i]);
    }
    book_gain(&reader);
    if (reader.signalled_function) {
        reader.function = reader.signalled_function;
        remember(&reader, caller_key(&reader, UINT32_MAX), reader.signalled_caller);
    }
    lock_release(&state->lock);
}

void faults_write(struct thread *thread)
{
    struct cct *tally = &thread->memory->touch.tally;
    struct tally_gain gain;
    for (uint32_t number = 1; number <= tally->cost_count; number++) {
        if (!tally_take(&gain, tally, number))
            continue;
        flush_write_module(frame_module(gain.key[1]));
        flush_write_row(table, thread->record.number,
                        (uint64_t[]){
                            [TOUCH_ORIGIN] = gain.key[2] >> 32,
                            [TOUCH_CALLER] = (uint32_t)gain.key[2],
                            [TOUCH_MODULE] = frame_module(gain.key[1]),
                            [TOUCH_ADDR] = frame_file_addr(gain.key[1]),
                            [TOUCH_PART] = (uint8_t)gain.key[0],
                            [TOUCH_CPU] = gain.key[0] >> 24,
                            [TOUCH_NUMA_NODE] = (uint64_t)(int16_t)(gain.key[0] >> 8),
                            [TOUCH_PAGES] = gain.sum,
                        });
    }
}
