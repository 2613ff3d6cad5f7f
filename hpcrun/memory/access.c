/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/access.h"

#include "hpcrun/memory/pages.h"
#include "hpcrun/memory/precise.h"
#include "hpcrun/memory/state.h"
#include "hpcrun/memory/statics.h"
#include "hpcrun/memory/tally.h"
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/unwind/peek.h"
#include "lib/base/hash.h"

/* Past this size of a thread's tally, a binary's small variables are no longer told apart. */
#define MAX_DETAILED_NODES 100000

enum {
    SUM_OF_VALUES,
    SUM_OF_LATENCIES
};

/* The key's first word. */
union manner {
    struct {
        uint8_t metric, is_precise, distance, source;
    };
    uint64_t word;
};

static const struct table_spec *table;

void access_start(void)
{
    table = rows_declare(DATA_ACCESS_TABLE, DATA_ACCESS_COLUMNS);
}

/* The frame tells a library from one that had its address before. Generated code may change. */
static struct operand find_operand(struct thread *thread, uint64_t frame, uint64_t pc)
{
    uint64_t key = hash_mix(hash_mix(0, frame), pc);
    struct known_operand *known = &thread->memory->operands[key % OPERAND_SLOTS];
    if (known->key != key) {
        unsigned char code[OPERAND_CODE_SIZE + OPERAND_CODE_AFTER];
        peek_or_zero(code, pc - OPERAND_CODE_SIZE, sizeof code);
        uint32_t module = frame_module(frame);
        bool lasts = module && module_by_id(module)->kind != MODULE_ANONYMOUS;
        *known = (struct known_operand){lasts ? key : 0, operand_decode(code, pc)};
    }
    return known->operand;
}

static uint64_t estimate_addr(const struct sample *sample)
{
    if (sample->in_kernel || !sample->context)
        return 0;
    struct registers registers;
    arch_registers_of(&registers, &sample->context->uc_mcontext);
    uint64_t frame = sample->node ? cct_node(&sample->thread->tree, sample->node)->frame : 0;
    return operand_addr(find_operand(sample->thread, frame, registers.pc), registers.value);
}

static enum data_distance find_distance(uint64_t addr)
{
    int page_node;
    unsigned own_node = 0;
    pages_locate(&page_node, &addr, 1);
    if (page_node == NUMA_UNKNOWN ||
        (pages_numa_node_count > 1 && sys(SYS_getcpu, NULL, &own_node, NULL) < 0))
        return DISTANCE_UNKNOWN;
    return (unsigned)page_node == own_node ? DISTANCE_LOCAL : DISTANCE_REMOTE;
}

/* An origin's id, or a small variable's frame, or 0. */
static uint64_t find_object(const struct cct *tally, uint64_t addr)
{
    const struct module *module;
    const struct range *range = statics_find_range(addr, &module);
    if (range) {
        origin_by_id(range->origin)->is_accessed = true;
        return range->origin;
    }
    if (!module || module->kind != MODULE_FILE)
        return 0;
    return frame_make(module->id, tally->node_count < MAX_DETAILED_NODES ? addr - module->bias : 0);
}

void access_add(struct thread *thread, uint32_t node, uint32_t metric, uint64_t value,
                const struct data_access *access)
{
    struct cct *tally = &thread->memory->accesses;
    uint64_t object = access->addr ? find_object(tally, access->addr) : 0;
    union manner manner = {.word = 0};
    manner.metric = (uint8_t)metric;
    manner.is_precise = access->is_precise;
    manner.source = (uint8_t)access->said.source;
    manner.distance = (uint8_t)access->said.distance;
    if (object && !manner.distance)
        manner.distance = (uint8_t)find_distance(access->addr);
    tally_add(tally, &(struct tally_gain){{manner.word, object, node}, SUM_OF_VALUES, 1, value});
    if (access->latency)
        tally_add(tally, &(struct tally_gain){
                             {manner.word, object, node}, SUM_OF_LATENCIES, 0, access->latency});
}

void access_sampled(struct sample *sample, uint32_t metric, uint64_t value)
{
    const struct perf_record *record = sample->record;
    bool is_precise = record && process.settings.events[metric].sample_type & PERF_SAMPLE_ADDR;
    struct data_access access = {.addr = is_precise ? record->addr : estimate_addr(sample),
                                 .is_precise = is_precise};
    if (is_precise) {
        access.latency = (uint32_t)record->weight;
        access.said = precise_decode(record->data_src);
    }
    access_add(sample->thread, sample->node, metric, value, &access);
}

void access_flush_thread(struct thread *thread)
{
    struct cct *tally = &thread->memory->accesses;
    struct tally_gain gain;
    for (uint32_t number = 1; number <= tally->cost_count; number++) {
        if (!tally_take(&gain, tally, number))
            continue;
        union manner manner = {.word = gain.key[0]};
        uint32_t module = frame_module(gain.key[1]);
        uint64_t cells[ACCESS_LATENCY + 1] = {
            [ACCESS_NODE] = gain.key[2],         [ACCESS_MODULE] = module,
            [ACCESS_METRIC] = manner.metric,     [ACCESS_PRECISE] = manner.is_precise,
            [ACCESS_DISTANCE] = manner.distance, [ACCESS_SOURCE] = manner.source,
            [ACCESS_SAMPLES] = gain.count,
        };
        cells[module ? ACCESS_ADDR : ACCESS_ORIGIN] = frame_file_addr(gain.key[1]);
        cells[gain.column == SUM_OF_VALUES ? ACCESS_VALUE : ACCESS_LATENCY] = gain.sum;
        flush_write_module(module);
        flush_write_row(table, thread->record.number, cells);
    }
}
