/* SPDX-License-Identifier: BSD-3-Clause */
/* The layout is that of `union perf_mem_data_src` in <linux/perf_event.h>. Older drivers give the
 * level as bits, and newer ones as a number with a separate flag for remote. */
#include "hpcrun/memory/precise.h"

#include <linux/perf_event.h>
#include <stdbool.h>

#define LEVEL_NUMBER_CXL 9
#define REMOTE_MEMORY (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)
#define REMOTE_CACHE (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)

static enum data_source from_number(unsigned number)
{
    switch (number) {
    case PERF_MEM_LVLNUM_L1:
        return SERVED_L1;
    case PERF_MEM_LVLNUM_L2:
        return SERVED_L2;
    case PERF_MEM_LVLNUM_L3:
        return SERVED_L3;
    case PERF_MEM_LVLNUM_L4:
    case PERF_MEM_LVLNUM_ANY_CACHE:
    case PERF_MEM_LVLNUM_LFB:
        return SERVED_OTHER_CACHE;
    case PERF_MEM_LVLNUM_RAM:
    case PERF_MEM_LVLNUM_PMEM:
    case LEVEL_NUMBER_CXL:
        return SERVED_MEMORY;
    default:
        return SERVED_UNKNOWN;
    }
}

static enum data_source from_bits(unsigned level)
{
    if (level & (PERF_MEM_LVL_LOC_RAM | REMOTE_MEMORY))
        return SERVED_MEMORY;
    if (level & (PERF_MEM_LVL_LFB | REMOTE_CACHE))
        return SERVED_OTHER_CACHE;
    if (level & PERF_MEM_LVL_L3)
        return SERVED_L3;
    if (level & PERF_MEM_LVL_L2)
        return SERVED_L2;
    return level & PERF_MEM_LVL_L1 ? SERVED_L1 : SERVED_UNKNOWN;
}

struct precise_source precise_decode(uint64_t data_src)
{
    union perf_mem_data_src word = {.val = data_src};
    unsigned level = word.mem_lvl;
    struct precise_source result = {SERVED_UNKNOWN, DISTANCE_UNKNOWN};
    /* A miss names the level that was missed, and not the one that served it. */
    if (level & PERF_MEM_LVL_HIT || !(level & PERF_MEM_LVL_MISS))
        result.source = from_number(word.mem_lvl_num) ?: from_bits(level);
    if (word.mem_remote || level & (REMOTE_MEMORY | REMOTE_CACHE))
        result.distance = DISTANCE_REMOTE;
    else if (result.source == SERVED_MEMORY)
        result.distance = DISTANCE_LOCAL;
    return result;
}

/* SPE's packets, as in Arm's reference manual. A header gives the size of its payload. */
enum {
    SPE_END = 0x01,       /* and 0 is padding */
    SPE_TIMESTAMP = 0x71, /* which also ends a record */
    SPE_EXTENDED = 0x20,  /* the low two bits extend the index of the next header */
    SPE_EVENTS = 0x42,    /* of any size */
    SPE_TOTAL_LATENCY = 0x98,
    SPE_PC = 0xb0,
    SPE_DATA_ADDR = 0xb2,
};

enum {
    SPE_RETIRED = 1 << 1,
    SPE_L1_ACCESS = 1 << 2,
    SPE_L1_REFILL = 1 << 3,
    SPE_LAST_LEVEL_ACCESS = 1 << 8,
    SPE_LAST_LEVEL_MISS = 1 << 9,
    SPE_OTHER_SOCKET = 1 << 10,
};

#define SPE_ADDR_MASK ((1ull << 56) - 1)

static uint64_t take_bytes(struct spe_trace *trace, unsigned count)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < count && trace->at < trace->end; i++)
        value |= (uint64_t)trace->bytes[trace->at++ & (trace->size - 1)] << 8 * i;
    return value;
}

static struct precise_source from_events(uint64_t events)
{
    struct precise_source result = {SERVED_UNKNOWN, DISTANCE_UNKNOWN};
    if (events & SPE_LAST_LEVEL_MISS)
        result.source = SERVED_MEMORY;
    else if (events & SPE_LAST_LEVEL_ACCESS)
        result.source = SERVED_L3;
    else if (events & SPE_L1_REFILL)
        result.source = SERVED_OTHER_CACHE;
    else if (events & SPE_L1_ACCESS)
        result.source = SERVED_L1;
    if (events & SPE_OTHER_SOCKET)
        result.distance = DISTANCE_REMOTE;
    return result;
}

/* Returns the record's events, or 0 if it is cut short. */
static uint64_t take_record(struct spe_load *out, struct spe_trace *trace)
{
    uint64_t events = 0;
    while (trace->at < trace->end) {
        unsigned header = (unsigned)take_bytes(trace, 1), high_index = 0;
        if ((header & ~3u) == SPE_EXTENDED) {
            high_index = header & 3;
            header = (unsigned)take_bytes(trace, 1);
        }
        uint64_t payload = header > SPE_END ? take_bytes(trace, 1u << (header >> 4 & 3)) : 0;
        if (header == SPE_END || header == SPE_TIMESTAMP)
            return events;
        if ((header & 0xcf) == SPE_EVENTS)
            events = payload;
        else if (header == SPE_PC && !high_index)
            out->pc = payload & SPE_ADDR_MASK;
        else if (header == SPE_DATA_ADDR && !high_index)
            out->access.addr = payload & SPE_ADDR_MASK;
        else if (header == SPE_TOTAL_LATENCY && !high_index)
            out->access.latency = (uint32_t)payload;
    }
    return 0;
}

bool spe_next_load(struct spe_load *out, struct spe_trace *trace)
{
    while (trace->at < trace->end) {
        *out = (struct spe_load){.access.is_precise = true};
        uint64_t events = take_record(out, trace);
        out->access.said = from_events(events);
        if (events & SPE_RETIRED && out->pc && out->access.addr)
            return true;
    }
    return false;
}
