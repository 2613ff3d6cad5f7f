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

/* These two do all that the general way would for a message that leaves no event. */
static inline void book_count(struct tally *site, struct channel *channel, uint64_t bytes)
{
    OWNER_ADD(&site->count, 1);
    OWNER_ADD(&site->bytes, bytes);
    channel->sequence++;
}

static inline void book_time(struct mpi_thread *self, struct tally *site, struct channel *channel,
                             int64_t entry, int64_t exit)
{
    self->inside += exit - entry;
    OWNER_ADD(&self->measured, exit - entry);
    OWNER_ADD(&site->ticks, (uint64_t)(exit - entry));
    channel->last_entry = entry;
    channel->last_arrival = channel->last_completion = (struct mark){exit, self->inside};
}

void exchange_settle(struct mpi_thread *self)
{
    struct brisk_receive *last = &self->brisk_receive;
    if (last->exit)
        book_time(self, last->site, last->channel, last->entry, last->exit);
    last->exit = 0;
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

/* What a small send keeps of its arguments, in as few words as will hold them. */
struct envelope {
    mpi_word comm, count;
    uint64_t tag_and_destination;
};

__attribute__((noinline)) static int conclude_send(const struct envelope *sent,
                                                   const void *return_addr, int code)
{
    struct mpi_thread *self = mpi_self;
    int64_t exit = arch_ticks(), received = self->brisk_receive.exit;
    /* It began as the receive ended, unless there was work between them. */
    bool is_tight = (uint64_t)(exit - received) < (uint64_t)self->brisk / TIGHT_LOOP_SHARE;
    int64_t entry = is_tight ? received : exit;
    exchange_settle(self);
    uint32_t destination = (uint32_t)sent->tag_and_destination;
    uint32_t tag = sent->tag_and_destination >> 32;
    struct tally *site = find_site(self, FUNCTION_Send, return_addr);
    struct leg leg = expect(sent->comm, (int)destination, (int)tag, false);
    if (code != 0 || !leg.channel || leg.channel->peer < 0 || !measuring_is_on() ||
        entry - leg.channel->last_entry > leg_threshold(self, &leg)) {
        conclude(FUNCTION_Send, site,
                 (mpi_word[]){0, sent->count, self->small_type, destination, tag, sent->comm},
                 entry, exit, code);
    } else {
        uint64_t bytes = type_bytes(self->small_type, (int)sent->count);
        book_count(site, leg.channel, bytes);
        book_time(self, site, leg.channel, entry, exit);
        tally_message(self, leg.channel->peer, bytes);
    }
    call_set_frame(self, NULL);
    return code;
}

int exchange_send(mpi_word buffer, mpi_word count, mpi_word type, mpi_word destination,
                  mpi_word tag, mpi_word comm)
{
    struct mpi_thread *self = mpi_self;
    if (!self || !self->brisk_receive.exit || self->frame || as_handle(type) != self->small_type ||
        (int)count > self->small_count)
        return call_run((mpi_word[MAX_ARGUMENTS]){buffer, count, type, destination, tag, comm},
                        FUNCTION_Send, BINDING_C, LATE_NEXT(MPI_Send), __builtin_return_address(0));
    struct envelope sent = {comm, count, (uint64_t)tag << 32 | (uint32_t)destination};
    call_set_frame(self, &sent);
    int code = ((send_function *)LATE_NEXT(MPI_Send))(buffer, count, type, destination, tag, comm);
    return conclude_send(&sent, __builtin_return_address(0), code);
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
    exchange_settle(self);
    struct tally *site = find_site(self, FUNCTION_Recv, __builtin_return_address(0));
    int64_t threshold = leg_threshold(self, &leg), entry = arch_ticks();
    int64_t limit = threshold < self->brisk ? threshold : self->brisk;
    if (entry - leg.channel->last_entry > threshold)
        limit = 0;
    polls_end(self);
    self->brisk_receive = (struct brisk_receive){site, leg.channel, entry, 0};
    atomic_store_explicit(&self->entered, entry, memory_order_relaxed);

    int code =
        ((receive_function *)LATE_NEXT(MPI_Recv))(buffer, count, type, source, tag, comm, status);
    int64_t exit = arch_ticks();
    atomic_store_explicit(&self->entered, 0, memory_order_relaxed);
    if (code == 0 && (uint64_t)(exit - entry) < (uint64_t)limit) {
        book_count(site, leg.channel, receipt_of((const int *)status).bytes);
        self->brisk_receive.exit = exit;
    } else {
        conclude(FUNCTION_Recv, site, arguments, entry, exit, code);
    }
    call_set_frame(self, NULL);
    return code;
}
