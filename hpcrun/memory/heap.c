/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/heap.h"

#include "hpcrun/memory/state.h"
#include "hpcrun/memory/touch.h"
#include "hpcrun/runtime/guard.h"
#include "hpcrun/runtime/late.h"
#include "hpcrun/runtime/process.h"

/* Past this many pages that are in no known mapping, munmap's range is searched no further. */
#define MAX_UNKNOWN_PAGES 65536

/* A handler of the program's that interrupts a hook must not wait for that hook's lock. */
static __thread volatile bool is_inside;

/* Blocks are freed by threads that are not measured, or no longer, so `*thread` may be NULL. */
static bool enter(struct thread **thread)
{
    if (is_inside)
        return false;
    is_inside = true;
    *thread = guard_enter_always();
    return true;
}

static void leave(struct thread *thread)
{
    if (thread)
        guard_leave(thread);
    is_inside = false;
}

static struct origin *find_origin(struct thread *thread, enum origin_kind kind)
{
    struct memory_thread *state = thread->memory;
    uint32_t node = guard_caller_node(thread), index = node * (DATA_OTHER_MAPPING + 1) + kind;
    for (; state->origins_used <= index; state->origins_used++) {
        struct origin **slot = chunks_reach(&state->origins, state->origins_used, sizeof(void *));
        if (!slot)
            return NULL;
        *slot = NULL;
    }
    struct origin **slot = chunks_at(&state->origins, index, sizeof(void *));
    if (!*slot) {
        *slot = origin_add(kind, thread, node, 0);
        origins_want_written(thread);
    }
    return *slot;
}

static bool is_object(size_t size)
{
    return size >= HEAP_LARGE && process.settings.memory.objects;
}

struct origin *heap_begin(enum origin_kind kind, size_t size)
{
    struct thread *thread = is_inside || late_is_binding ? NULL : guard_enter();
    if (!thread)
        return NULL;
    struct origin *origin = thread->memory ? find_origin(thread, kind) : NULL;
    if (!origin)
        memory_untracked_blocks++;
    else if (is_object(size))
        touch_before_allocation(thread, origin, size);
    guard_leave(thread);
    return origin;
}

static void end_block(const struct block *block, struct thread *thread)
{
    struct range *range = block->has_range ? ranges_find(block->addr) : NULL;
    if (range && range->start == block->addr)
        touch_end_range(range);
    origin_change(origin_by_id(block->origin), -(int64_t)block->bytes, thread);
}

static void begin_block(struct block *block, struct origin *origin, struct thread *thread)
{
    struct block stale;
    if (!blocks_put(block, &stale)) {
        memory_untracked_blocks++;
        block->has_range = false;
        return;
    }
    if (stale.addr)
        end_block(&stale, thread);
    origin_change(origin, (int64_t)block->bytes, thread);
    if (block->has_range)
        touch_begin_range(block->addr, block->bytes, origin, false);
}

/* Pairs with heap_begin, whether or not the allocation succeeded. */
static bool enter_after_allocation(struct thread **thread, size_t size)
{
    if (!enter(thread))
        return false;
    if (*thread && is_object(size))
        touch_after_allocation(*thread);
    return true;
}

void heap_add(struct origin *origin, const void *addr, size_t size, uint64_t weight)
{
    struct thread *thread;
    if (!enter_after_allocation(&thread, size))
        return;
    if (addr) {
        origin->allocated += weight * size;
        origin->calls += weight;
        begin_block(&(struct block){(uint64_t)addr, weight * size, origin->id, is_object(size)},
                    origin, thread);
    }
    leave(thread);
}

void heap_remove(struct block *out, const void *addr)
{
    struct thread *thread;
    out->addr = 0;
    if (!addr || !enter(&thread))
        return;
    if (blocks_take(out, (uint64_t)addr))
        end_block(out, thread);
    leave(thread);
}

void heap_restore(const struct block *block)
{
    struct thread *thread;
    if (!block->addr || !enter(&thread))
        return;
    struct block again = *block;
    begin_block(&again, origin_by_id(block->origin), thread);
    leave(thread);
}

static uint64_t whole_pages(size_t size)
{
    return (size + process.settings.page_size - 1) & -(uint64_t)process.settings.page_size;
}

static void begin_mapping(struct origin *origin, struct span span, bool is_fresh,
                          struct thread *thread)
{
    if (span.end <= span.start)
        return;
    if (touch_begin_range(span.start, span.end - span.start, origin, is_fresh))
        origin_change(origin, (int64_t)(span.end - span.start), thread);
    else
        memory_untracked_blocks++;
}

static struct span pages_of(const void *addr, size_t size)
{
    return (struct span){(uint64_t)addr, (uint64_t)addr + whole_pages(size)};
}

void heap_add_mapping(struct origin *origin, const void *addr, size_t size, bool is_fresh)
{
    struct thread *thread;
    if (!enter_after_allocation(&thread, size))
        return;
    if (addr) {
        origin->allocated += whole_pages(size);
        origin->calls++;
        begin_mapping(origin, pages_of(addr, size), is_fresh, thread);
    }
    leave(thread);
}

void heap_restore_mapping(struct origin *origin, const void *addr, size_t size)
{
    struct thread *thread;
    if (!origin || !enter(&thread))
        return;
    begin_mapping(origin, pages_of(addr, size), false, thread);
    leave(thread);
}

/* What lies outside `gone` stays mapped. */
static void cut_mapping(struct range *range, struct span gone, struct thread *thread)
{
    struct span whole = {range->start, range->start + range->size};
    struct origin *origin = origin_by_id(range->origin);
    touch_end_range(range);
    origin_change(origin, -(int64_t)(whole.end - whole.start), thread);
    begin_mapping(origin, (struct span){whole.start, gone.start}, false, thread);
    begin_mapping(origin, (struct span){gone.end, whole.end}, false, thread);
}

struct origin *heap_remove_mappings(const void *addr, size_t size)
{
    struct thread *thread;
    uint64_t page_size = process.settings.page_size;
    if (!page_size || (uint64_t)addr % page_size || !enter(&thread))
        return NULL;
    struct span gone = pages_of(addr, size);
    struct origin *first = NULL;
    for (uint64_t at = gone.start, unknown = 0; at < gone.end && unknown < MAX_UNKNOWN_PAGES;) {
        struct range *range = ranges_find(at);
        struct origin *origin = range ? origin_by_id(range->origin) : NULL;
        if (!origin || (origin->kind != DATA_MAPPING && origin->kind != DATA_OTHER_MAPPING)) {
            at += page_size;
            unknown++;
            continue;
        }
        first = at == gone.start ? origin : first;
        at = range->start + range->size;
        cut_mapping(range, gone, thread);
    }
    leave(thread);
    return first;
}
