/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/call.h"

#include "hpcrun/mpi/collectives.h"
#include "hpcrun/mpi/exchange.h"
#include "hpcrun/mpi/messages.h"
#include "hpcrun/mpi/polls.h"
#include "hpcrun/mpi/requests.h"
#include "hpcrun/mpi/tallies.h"

uint64_t type_bytes(mpi_word type, int64_t count)
{
    int64_t size = 0;
    if (count > 0) /* with no items, the type may be null */
        library.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)size * (uint64_t)count : 0;
}

uint64_t call_bytes(const struct call *call, char count_role, char type_role)
{
    int64_t count = 1;
    if (call_has(call, count_role))
        count = call->binding == BINDING_C_LARGE ? (int64_t)*call_slot(call, count_role)
                                                 : call_int(call, count_role);
    return type_bytes(call_handle(call, type_role, HANDLE_TYPE), count);
}

static bool reserve_scratch(struct mpi_thread *self, size_t size)
{
    if (size <= self->scratch_size)
        return true;
    size = 2 * size + 4096;
    void *scratch = memory_map_growth(size);
    if (!scratch)
        return false;
    if (self->scratch)
        memory_unmap_growth(self->scratch, self->scratch_size);
    self->scratch = scratch;
    self->scratch_size = size;
    return true;
}

/* False while the value that means "ignore" is not known: MPICH sets it in the first Fortran call,
 * which then reaches our C wrapper. */
static bool supply_status(struct call *call, void *room)
{
    char role = call_has(call, 'S') ? 'S' : 's';
    mpi_word *slot = call_slot(call, role);
    if (!call_is_fortran(call)) {
        if (*slot == library.ignored_status)
            *slot = (mpi_word)room;
        return *slot; /* null is an error in MPICH, which is for it to report */
    }
    const mpi_word *const *ignored = library.ignored_in_fortran[call->binding == BINDING_F08];
    if (!ignored[0] || !ignored[1] || !*ignored[0])
        return false;
    if (*slot == *ignored[0] || *slot == *ignored[1])
        *slot = (mpi_word)room;
    return true;
}

/* Keeps what the library is about to overwrite. False if the call cannot be measured. */
static bool prepare_arguments(struct call *call)
{
    bool has_requests = call_has(call, 'q');
    bool has_status = call_has(call, 's') || call_has(call, 'S');
    if (call->function->kind == KIND_FREE)
        return collectives_note_freed(call);
    if (!has_requests && !has_status)
        return true;
    int count = call_request_count(call);
    size_t each = sizeof(mpi_word) + MAX_STATUS_INTS * sizeof(int);
    if (count < 0 || (has_requests && count && !call_ints(call, 'q')) ||
        !reserve_scratch(call->self, ((size_t)count + 1) * each))
        return false;
    call->requests = call->self->scratch;
    for (int i = 0; has_requests && i < count; i++)
        call->requests[i] = call_handle_at(call, 'q', HANDLE_REQUEST, i);
    return !has_status || supply_status(call, call->requests + count);
}

static bool is_test(const struct call *call)
{
    return call_has(call, 'F') || call->function == &functions[FUNCTION_Testsome];
}

void call_account(struct call *call, int64_t entry, int64_t exit)
{
    struct mpi_thread *self = call->self;
    exchange_settle(self);
    if (self->burst.untimed)
        polls_end_burst(self, entry);
    if (is_test(call))
        entry = polls_extend(self, call->site, entry, exit);
    else
        polls_end(self);
    int64_t ticks = exit > entry ? exit - entry : 0;
    struct mark start = call->entry = (struct mark){entry, self->inside};
    call->exit = (struct mark){entry + ticks, self->inside + ticks};
    call->wait_start = self->polls.count ? self->polls.first : start;
    call->polling = self->polls.count ? self->polls.ticks : 0;
    call->is_measured = measuring_is_on();
    if (call->is_measured) {
        OWNER_ADD(&call->site->count, 1);
        OWNER_ADD(&call->site->ticks, (uint64_t)ticks);
    }
    if (call->function->kind == KIND_INIT || call->function->kind == KIND_FINALIZE)
        return;
    self->inside += ticks;
    OWNER_ADD(&self->measured, call->is_measured ? ticks : 0);
}

void call_conclude(struct call *call)
{
    if (call_has(call, 'F') && !*call_ints(call, 'F'))
        return;
    mpi_lock();
    switch (call->function->kind) {
    case KIND_SEND:
    case KIND_SSEND:
    case KIND_SEND_INIT:
    case KIND_RECV:
    case KIND_RECV_INIT:
    case KIND_SENDRECV:
    case KIND_PROBE:
    case KIND_MPROBE:
    case KIND_MRECV:
        messages_conclude(call);
        break;
    case KIND_START:
        requests_start(call);
        break;
    case KIND_WAIT:
        requests_complete(call);
        break;
    case KIND_REQUEST_FREE:
        requests_free(call);
        break;
    case KIND_INIT:
        break;
    default:
        collectives_conclude(call);
    }
    mpi_unlock();
    if (call->clock.ns)
        events_end_call(call);
}

static inline int pass_on(void *next, const mpi_word *a)
{
    return ((any_function *)next)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10],
                                  a[11], a[12], a[13]);
}

/* Returns MPI's error code, which Fortran gives through an argument that mpi_f08 may leave out. */
static int pass_on_for_code(const struct call *call, void *next)
{
    if (!call_is_fortran(call))
        return pass_on(next, call->arguments);
    int code = 0;
    mpi_word *slot = &call->arguments[call->function->fortran_code_at];
    const int *given = (const int *)*slot;
    if (!given)
        *slot = (mpi_word)&code;
    pass_on(next, call->arguments);
    *slot = (mpi_word)given;
    return given ? *given : code;
}

static int run_init(struct call *call, void *next, uint64_t key)
{
    static __thread bool is_running;
    if (is_running)
        return pass_on(next, call->arguments);
    is_running = true;
    int64_t entry = arch_ticks();
    int code = pass_on(next, call->arguments);
    is_running = false;
    int64_t exit = arch_ticks();
    call->self = mpi_prepare();
    if (call->self) {
        call->site = tally_find(call->self, key, call->function);
        call_account(call, entry, exit);
    }
    return code;
}

int call_run(mpi_word *arguments, enum function_id id, enum binding binding, void *next,
             const void *return_addr)
{
    struct call call = {.function = &functions[id], .binding = binding, .arguments = arguments};
    if (call.function->kind == KIND_INIT)
        return run_init(&call, next, site_key(return_addr, id));
    struct mpi_thread *self = call.self = mpi.is_ready && mpi_self ? mpi_self : mpi_prepare();
    if (!self || !call_is_outermost(self, &call) || !prepare_arguments(&call))
        return pass_on(next, arguments);

    call_set_frame(self, &call);
    call.site = tally_find(self, site_key(return_addr, id), call.function);
    if (call.function->kind == KIND_FINALIZE)
        mpi_finish(self);
    int64_t entry = arch_ticks();
    atomic_store_explicit(&self->entered, entry, memory_order_relaxed);
    int code = pass_on_for_code(&call, next);
    call_account(&call, entry, arch_ticks());
    atomic_store_explicit(&self->entered, 0, memory_order_relaxed);
    if (code == 0)
        call_conclude(&call);
    call_set_frame(self, NULL);
    return code;
}
