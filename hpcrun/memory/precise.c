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
