/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/exchange.h"

#include "hpcrun/mpi/messages.h"
#include "hpcrun/mpi/tallies.h"
#include "hpcrun/runtime/late.h"

LATE_DECLARE(MPI_Send);
LATE_DECLARE(MPI_Recv);

typedef int send_function(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word);
typedef int receive_function(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word);

static mpi_word as_handle(mpi_word argument)
{
    return library.is_open_mpi ? argument : (uint32_t)argument;
}

static struct call describe(struct mpi_thread *self, enum function_id id, mpi_word *arguments,
                            const void *return_addr)
{
    return (struct call){.self = self,
                         .function = &functions[id],
                         .arguments = arguments,
                         .site = tally_find(self, site_key(return_addr, id), &functions[id])};
}

static void conclude(struct call *call, int64_t entry, int64_t exit, int code)
{
    call_account(call, entry, exit);
    if (code == 0)
        call_conclude(call);
}

int exchange_send(mpi_word buffer, mpi_word count, mpi_word type, mpi_word destination,
                  mpi_word tag, mpi_word comm)
{
    struct mpi_thread *self = mpi_self;
    const void *return_addr = __builtin_return_address(0);
    if (!self || !self->is_exchanging || self->frame || as_handle(type) != self->small_type ||
        (int)count > self->small_count)
        return call_run((mpi_word[MAX_ARGUMENTS]){buffer, count, type, destination, tag, comm},
                        FUNCTION_Send, BINDING_C, LATE_NEXT(MPI_Send), return_addr);
    mpi_word arguments[] = {buffer, count, type, destination, tag, comm};
    call_set_frame(self, arguments);
    int code = ((send_function *)LATE_NEXT(MPI_Send))(buffer, count, type, destination, tag, comm);
    int64_t exit = arch_ticks();
    /* It began as the receive ended, unless there was work between them. */
    int64_t entry =
        exit - self->exchanged < self->brisk / TIGHT_LOOP_SHARE ? self->exchanged : exit;
    struct call call = describe(self, FUNCTION_Send, arguments, return_addr);
    conclude(&call, entry, exit, code);
    call_set_frame(self, NULL);
    return code;
}

/* The channel that a receive is bound to use, if it has been used before. */
static struct leg expect(mpi_word comm, int source, int tag)
{
    struct group *group = map_find(&group_map, group_key(HANDLE_COMM, as_handle(comm)));
    struct channel *channel = group && source >= 0 && tag >= 0
                                  ? map_find(&group->channel_map, channel_key(source, tag, true))
                                  : NULL;
    return (struct leg){group, channel, channel ? channel->sequence + 1 : 0, 0};
}

int exchange_receive(mpi_word buffer, mpi_word count, mpi_word type, mpi_word source, mpi_word tag,
                     mpi_word comm, mpi_word status)
{
    struct mpi_thread *self = mpi_self;
    const void *return_addr = __builtin_return_address(0);
    mpi_word arguments[MAX_ARGUMENTS] = {buffer, count, type, source, tag, comm, status};
    struct leg leg = {0};
    if (self && !self->frame && mpi.is_ready && !mpi.is_threaded && measuring_is_on() &&
        (status || library.is_open_mpi))
        leg = expect(comm, (int)source, (int)tag);
    if (!leg.channel)
        return call_run(arguments, FUNCTION_Recv, BINDING_C, LATE_NEXT(MPI_Recv), return_addr);

    _Alignas(mpi_word) int own_status[MAX_STATUS_INTS];
    if (status == library.ignored_status)
        arguments[6] = status = (mpi_word)own_status;
    call_set_frame(self, arguments);
    struct call call = describe(self, FUNCTION_Recv, arguments, return_addr);
    struct channel *channel = leg.channel;
    int64_t threshold = leg_threshold(self, &leg), entry = arch_ticks();
    int64_t limit = threshold < self->brisk ? threshold : self->brisk;
    if (entry - channel->last_entry > threshold)
        limit = 0;
    polls_end(self);
    atomic_store_explicit(&self->entered, entry, memory_order_relaxed);

    int code =
        ((receive_function *)LATE_NEXT(MPI_Recv))(buffer, count, type, source, tag, comm, status);
    int64_t exit = arch_ticks(), ticks = exit - entry;
    atomic_store_explicit(&self->entered, 0, memory_order_relaxed);
    if (code == 0 && (uint64_t)ticks < (uint64_t)limit) { /* too short to be recorded */
        OWNER_ADD(&call.site->count, 1);
        OWNER_ADD(&call.site->ticks, (uint64_t)ticks);
        OWNER_ADD(&call.site->bytes, receipt_of((const int *)status).bytes);
        OWNER_ADD(&self->measured, ticks);
        self->inside += ticks;
        channel->sequence++;
        channel->last_entry = entry;
        channel->last_arrival = channel->last_completion = (struct mark){exit, self->inside};
        self->is_exchanging = true;
        self->exchanged = exit;
    } else {
        conclude(&call, entry, exit, code);
    }
    call_set_frame(self, NULL);
    return code;
}
