/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/exchange.h"

#include "hpcrun/mpi/messages.h"
#include "hpcrun/mpi/tallies.h"
#include "hpcrun/runtime/late.h"

LATE_DECLARE(MPI_Send);
LATE_DECLARE(MPI_Recv);

typedef int send_function(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word);
typedef int receive_function(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word);

static inline mpi_word as_handle(mpi_word argument)
{
    return library.is_open_mpi ? argument : (uint32_t)argument;
}

/* The next leg of a channel that has been used before; or one with no channel. */
static inline struct leg expect(mpi_word comm, int rank, int tag, bool receives)
{
    struct group *group = map_find(&group_map, group_key(HANDLE_COMM, as_handle(comm)));
    struct channel *channel = group && rank >= 0 && tag >= 0
                                  ? map_find(&group->channel_map, channel_key(rank, tag, receives))
                                  : NULL;
    return (struct leg){group, channel, channel ? channel->sequence + 1 : 0, 0};
}

static inline struct tally *find_site(struct mpi_thread *self, enum function_id id,
                                      const void *return_addr)
{
    return tally_find(self, site_key(return_addr, id), &functions[id]);
}

/* All that the general way would do for a message that leaves no event. */
static inline void account(struct mpi_thread *self, struct tally *site, struct channel *channel,
                           int64_t entry, int64_t exit, uint64_t bytes)
{
    int64_t inside = self->inside += exit - entry;
    OWNER_ADD(&self->measured, exit - entry);
    OWNER_ADD(&site->count, 1);
    OWNER_ADD(&site->ticks, (uint64_t)(exit - entry));
    OWNER_ADD(&site->bytes, bytes);
    channel->sequence++;
    channel->last_entry = entry;
    channel->last_arrival.ticks = channel->last_completion.ticks = exit;
    channel->last_arrival.inside = channel->last_completion.inside = inside;
}

__attribute__((cold, noinline)) static void conclude(enum function_id id, struct tally *site,
                                                     mpi_word *arguments, int64_t entry,
                                                     int64_t exit, int code)
{
    struct call call = {mpi_self, &functions[id], BINDING_C, arguments, .site = site};
    call_account(&call, entry, exit);
    if (code == 0)
        call_conclude(&call);
}

__attribute__((noinline)) static void conclude_send(struct mpi_thread *self, mpi_word *arguments,
                                                    const void *return_addr, int code)
{
    int64_t exit = arch_ticks();
    /* It began as the receive ended, unless there was work between them. */
    bool is_tight = (uint64_t)(exit - self->exchanged) < (uint64_t)self->brisk / TIGHT_LOOP_SHARE;
    int64_t entry = is_tight ? self->exchanged : exit;
    struct tally *site = find_site(self, FUNCTION_Send, return_addr);
    struct leg leg = expect(arguments[5], (int)arguments[3], (int)arguments[4], false);
    if (code != 0 || !leg.channel || leg.channel->peer < 0 || !measuring_is_on() ||
        entry - leg.channel->last_entry > leg_threshold(self, &leg))
        return conclude(FUNCTION_Send, site, arguments, entry, exit, code);
    uint64_t bytes = type_bytes(self->small_type, (int)arguments[1]);
    account(self, site, leg.channel, entry, exit, bytes);
    tally_message(self, leg.channel->peer, bytes);
    self->is_exchanging = false;
}

int exchange_send(mpi_word buffer, mpi_word count, mpi_word type, mpi_word destination,
                  mpi_word tag, mpi_word comm)
{
    struct mpi_thread *self = mpi_self;
    if (!self || !self->is_exchanging || self->frame || as_handle(type) != self->small_type ||
        (int)count > self->small_count)
        return call_run((mpi_word[MAX_ARGUMENTS]){buffer, count, type, destination, tag, comm},
                        FUNCTION_Send, BINDING_C, LATE_NEXT(MPI_Send), __builtin_return_address(0));
    mpi_word arguments[] = {buffer, count, type, destination, tag, comm};
    call_set_frame(self, arguments);
    int code = ((send_function *)LATE_NEXT(MPI_Send))(buffer, count, type, destination, tag, comm);
    conclude_send(self, arguments, __builtin_return_address(0), code);
    call_set_frame(self, NULL);
    return code;
}

int exchange_receive(mpi_word buffer, mpi_word count, mpi_word type, mpi_word source, mpi_word tag,
                     mpi_word comm, mpi_word status)
{
    struct mpi_thread *self = mpi_self;
    mpi_word arguments[MAX_ARGUMENTS] = {buffer, count, type, source, tag, comm, status};
    _Alignas(mpi_word) int own_status[MAX_STATUS_INTS];
    if (status == library.ignored_status)
        status = (mpi_word)own_status;
    struct leg leg = {0};
    if (self && !self->frame && mpi.is_ready && !mpi.is_threaded && measuring_is_on() && status &&
        !self->burst.untimed)
        leg = expect(comm, (int)source, (int)tag, true);
    if (!leg.channel)
        return call_run(arguments, FUNCTION_Recv, BINDING_C, LATE_NEXT(MPI_Recv),
                        __builtin_return_address(0));

    arguments[6] = status;
    call_set_frame(self, arguments);
    struct tally *site = find_site(self, FUNCTION_Recv, __builtin_return_address(0));
    int64_t threshold = leg_threshold(self, &leg), entry = arch_ticks();
    int64_t limit = threshold < self->brisk ? threshold : self->brisk;
    if (entry - leg.channel->last_entry > threshold)
        limit = 0;
    polls_end(self);
    atomic_store_explicit(&self->entered, entry, memory_order_relaxed);

    int code =
        ((receive_function *)LATE_NEXT(MPI_Recv))(buffer, count, type, source, tag, comm, status);
    int64_t exit = arch_ticks();
    atomic_store_explicit(&self->entered, 0, memory_order_relaxed);
    if (code == 0 && (uint64_t)(exit - entry) < (uint64_t)limit) {
        account(self, site, leg.channel, entry, exit, receipt_of((const int *)status).bytes);
        self->is_exchanging = true;
        self->exchanged = exit;
    } else {
        conclude(FUNCTION_Recv, site, arguments, entry, exit, code);
    }
    call_set_frame(self, NULL);
    return code;
}
