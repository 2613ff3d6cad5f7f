/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/bursts.h"

#include "hpcrun/mpi/polls.h"
#include "hpcrun/mpi/tallies.h"
#include "hpcrun/runtime/late.h"

#define MAX_REQUESTS 32
#define INLINE __attribute__((always_inline)) static inline

#define ROLES(Name, name, kind, count, roles) roles,
static const char *const roles[] = {MPI_FUNCTIONS(ROLES, ROLES)};

/* Like call_has and call_slot, but worked out while compiling. */
INLINE bool has(enum function_id id, char role)
{
    return __builtin_strchr(roles[id], role);
}

INLINE mpi_word *slot(mpi_word *arguments, enum function_id id, char role)
{
    return &arguments[__builtin_strchr(roles[id], role) - roles[id]];
}

__attribute__((noinline)) static void conclude(struct call *call, int code)
{
    int64_t exit = arch_ticks();
    call_account(call, polls_end_burst(call->self, exit), exit);
    if (code == 0)
        call_conclude(call);
}

/* Volatile, or it becomes a call of memcpy. */
INLINE void copy_requests(mpi_word *out, mpi_word array, size_t count)
{
    if (handle_is_pointer(HANDLE_REQUEST))
        for (size_t i = 0; i < count; i++)
            out[i] = ((volatile mpi_word *)array)[i];
    else
        for (size_t i = 0; i < count; i++)
            out[i] = ((volatile uint32_t *)array)[i];
}

INLINE int run(mpi_word *a, enum function_id id, burst_function *next, const void *return_addr)
{
    struct mpi_thread *self = mpi_self;
    mpi_word *given = has(id, 'q') ? slot(a, id, 'q') : NULL;
    mpi_word *status = slot(a, id, has(id, 's') ? 's' : 'S');
    unsigned count = has(id, 'k') ? (unsigned)*slot(a, id, 'k') : 1;
    if (!self || !polls_in_burst(self) || self->frame || count > MAX_REQUESTS || (given && !*given))
        return call_run((mpi_word[MAX_ARGUMENTS]){a[0], a[1], a[2], a[3], a[4], a[5]}, id,
                        BINDING_C, next, return_addr);

    mpi_word requests[MAX_REQUESTS];
    _Alignas(mpi_word) int statuses[MAX_REQUESTS * MAX_STATUS_INTS];
    if (given)
        copy_requests(requests, *given, count);
    if (*status == library.ignored_status)
        *status = (mpi_word)statuses;
    call_set_frame(self, requests);
    int code = next(a[0], a[1], a[2], a[3], a[4], a[5]);
    struct tally *site = self->burst.site;
    if (!site || site->key != site_key(return_addr, id))
        site = tally_find(self, site_key(return_addr, id), &functions[id]);
    if (code == 0 && !*(int *)*slot(a, id, has(id, 'F') ? 'F' : 'm'))
        polls_count_untimed(self, site);
    else
        conclude(&(struct call){self, &functions[id], BINDING_C,
                                (mpi_word[]){a[0], a[1], a[2], a[3], a[4], a[5]}, site,
                                .requests = requests},
                 code);
    call_set_frame(self, NULL);
    return code;
}

#define BURST_DEFINE(Name)                                                                         \
    LATE_DECLARE(MPI_##Name);                                                                      \
    int burst_##Name(mpi_word a0, mpi_word a1, mpi_word a2, mpi_word a3, mpi_word a4, mpi_word a5) \
    {                                                                                              \
        return run((mpi_word[]){a0, a1, a2, a3, a4, a5}, FUNCTION_##Name, LATE_NEXT(MPI_##Name),   \
                   __builtin_return_address(0));                                                   \
    }
BURST_FUNCTIONS(BURST_DEFINE)
