/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/requests.h"

#include "hpcrun/mpi/messages.h"
#include "hpcrun/mpi/tallies.h"

/* The library can hand a completed request's handle to another thread before the first has come
 * back to us. The older request is then kept under its handle with this bit. */
#define DISPLACED (1ull << 63)

static struct map request_map;
static struct chunks pool;
static uint32_t pool_count;
static struct request *free_requests;

static void release(struct request *request)
{
    if (!request)
        return;
    if (request->leg.group)
        group_release(request->leg.group);
    request->next_free = free_requests;
    free_requests = request;
}

static void note_posting(struct request *request, const struct call *call)
{
    request->is_active = true;
    request->posted = call->entry;
    request->site_key = call->site->key;
    request->function = call->function;
    request->node = call->site->node;
}

void request_add(const struct call *call, const struct request *request)
{
    mpi_word handle = call_handle_at(call, 'r', HANDLE_REQUEST, 0);
    struct request *older = map_remove(&request_map, handle);
    if (older && mpi.is_threaded && older->kind == REQUEST_RECEIVE) {
        release(map_remove(&request_map, handle | DISPLACED));
        map_add(&request_map, handle | DISPLACED, older);
    } else {
        release(older); /* sends that complete at once all share one handle */
    }
    struct request *kept = free_requests ?: chunks_reach(&pool, pool_count, sizeof *kept);
    if (!kept || !map_add(&request_map, handle, kept))
        return;
    pool_count += !free_requests;
    free_requests = kept->next_free;
    *kept = *request;
    if (kept->leg.group)
        kept->leg.group->holders++;
    if (!kept->is_persistent)
        note_posting(kept, call);
}

void requests_start(struct call *call)
{
    for (int i = 0, count = call_request_count(call); i < count; i++) {
        struct request *request = map_remove(&request_map, call->requests[i]);
        /* Open MPI may replace the handle. */
        mpi_word handle = call_handle_at(call, 'q', HANDLE_REQUEST, i);
        release(map_remove(&request_map, handle));
        if (!request || !map_add(&request_map, handle, request))
            continue;
        note_posting(request, call);
        if (request->kind == REQUEST_SEND) {
            request->leg.sequence = ++request->leg.channel->sequence;
            message_count(call, &request->leg, request->bytes);
            leg_arrive(call, &request->leg, call->entry, call->site->node);
        }
    }
}

static void complete_receive(struct call *call, const struct request *request, const int *status)
{
    struct receipt receipt = receipt_of(status);
    if (receipt.was_cancelled)
        return;
    if (call->is_measured)
        OWNER_ADD(&tally_find(call->self, request->site_key, request->function)->bytes,
                  receipt.bytes);
    struct leg leg;
    if (request->leg.group && message_receive(&leg, request->leg.group, receipt)) {
        if (receipt.bytes > SMALL_MESSAGE) /* or else its sender cannot have waited */
            leg_arrive(call, &leg, request->posted, request->node);
        leg_wait(call, &leg);
    }
}

static void complete(struct call *call, mpi_word handle, const int *status)
{
    if (mpi.is_threaded && map_find(&request_map, handle | DISPLACED))
        handle |= DISPLACED;
    struct request *request = map_find(&request_map, handle);
    if (!request || !request->is_active)
        return;
    if (request->kind == REQUEST_RECEIVE)
        complete_receive(call, request, status);
    else
        leg_wait(call, &request->leg);
    request->is_active = false;
    if (!request->is_persistent)
        release(map_remove(&request_map, handle));
}

static bool was_freed(const struct call *call, int index, int count)
{
    return index >= 0 && index < count &&
           call_handle_at(call, 'q', HANDLE_REQUEST, index) != call->requests[index];
}

/* Fortran counts from 1, but the mpi_f08 of MPICH 4.0 passes on C's indices. */
static int find_index_base(const struct call *call, int first, int count)
{
    if (call->binding != BINDING_F08 || library.is_open_mpi)
        return call_is_fortran(call);
    return first != 0 && (was_freed(call, first - 1, count) || !was_freed(call, first, count));
}

void requests_complete(struct call *call)
{
    int count = call_request_count(call);
    const int *statuses = call_ints(call, call_has(call, 'S') ? 'S' : 's');
    const int *indices = call_has(call, 'i') ? call_ints(call, 'i') : NULL;
    int done = call_has(call, 'm') ? *call_ints(call, 'm') : indices ? 1 : count;
    int base = indices && done > 0 ? find_index_base(call, indices[0], count) : 0;
    for (int i = 0; i < done; i++) {
        int index = indices ? indices[i] - base : i;
        if (index >= 0 && index < count)
            complete(call, call->requests[index], statuses + (size_t)i * library.status_ints);
    }
}

void requests_free(struct call *call)
{
    release(map_remove(&request_map, call->requests[0]));
}
