/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/spe.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include "hpcrun/memory/access.h"
#include "hpcrun/memory/code.h"
#include "hpcrun/memory/state.h"
#include "hpcrun/runtime/measuring.h"
#include "hpcrun/runtime/process.h"

#define PERIOD (1 << 20) /* operations, of which only loads are kept */
#define JITTER (1ull << 16)
#define LOAD_FILTER (1ull << 33)
#define TRACE_PAGES 8
#define RING_PAGES 2 /* with its header */

static uint32_t metric;

void spe_start(void)
{
    if (process.settings.memory.spe_type)
        metric = process_add_metric("mem-loads", UNIT_EVENTS);
}

static void *map_pages(int fd, size_t first, size_t count)
{
    size_t page = process.settings.page_size;
    long pages =
        sys(SYS_mmap, NULL, count * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, first * page);
    return pages < 0 ? NULL : (void *)pages;
}

void spe_thread_start(struct thread *thread)
{
    struct spe_state *state = &thread->memory->spe;
    size_t page = process.settings.page_size;
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = process.settings.memory.spe_type,
        .config = JITTER | LOAD_FILTER,
        .sample_period = PERIOD,
        .aux_watermark = (uint32_t)page, /* records appear a page at a time */
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    *state = (struct spe_state){0};
    int fd = attr.type ? event_open(&attr) : -1;
    if (fd < 0)
        return;
    state->ring = map_pages(fd, 0, RING_PAGES);
    if (state->ring) {
        state->ring->aux_offset = RING_PAGES * page;
        state->ring->aux_size = TRACE_PAGES * page;
        state->trace = map_pages(fd, RING_PAGES, TRACE_PAGES);
    }
    if (!state->trace || sys(SYS_ioctl, fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
        spe_thread_end(thread);
    sys(SYS_close, fd);
}

void spe_thread_end(struct thread *thread)
{
    struct spe_state *state = &thread->memory->spe;
    if (state->trace)
        sys(SYS_munmap, state->trace, TRACE_PAGES * (size_t)process.settings.page_size);
    if (state->ring)
        sys(SYS_munmap, state->ring, RING_PAGES * (size_t)process.settings.page_size);
    *state = (struct spe_state){0};
}

/* A load's instruction is exact. It borrows the sample's callers if it is in that function. */
static uint32_t find_node(const struct sample *sample, uint64_t pc)
{
    struct cct *tree = &sample->thread->tree;
    struct registers registers;
    arch_registers_of(&registers, &sample->context->uc_mcontext);
    struct code_place load = code_place_of(pc);
    bool is_same = load.function == code_place_of(registers.pc).function;
    uint32_t caller = is_same && sample->node
                          ? cct_node(tree, sample->node)->parent
                          : cct_child(tree, 0, frame_make(0, PLACEHOLDER_PARTIAL));
    return load.frame && caller ? cct_child(tree, caller, load.frame) : caller;
}

void spe_poll(struct sample *sample)
{
    struct thread *thread = sample->thread;
    const struct spe_state *state = &thread->memory->spe;
    if (!state->trace || thread->busy)
        return;
    struct perf_event_mmap_page *ring = state->ring;
    struct spe_trace trace = {state->trace, ring->aux_size, ring->aux_tail,
                              __atomic_load_n(&ring->aux_head, __ATOMIC_ACQUIRE)};
    for (struct spe_load load; measuring_is_on() && spe_next_load(&load, &trace);) {
        sample_locate(sample);
        uint32_t node = find_node(sample, load.pc);
        cct_charge(&thread->tree, node, metric, 1, PERIOD);
        access_add(thread, node, metric, PERIOD, &load.access);
    }
    __atomic_store_n(&ring->aux_tail, trace.end, __ATOMIC_RELEASE);
    __atomic_store_n(&ring->data_tail, ring->data_head, __ATOMIC_RELEASE);
}
