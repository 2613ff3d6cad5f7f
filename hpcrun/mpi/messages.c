/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/messages.h"

#include "hpcrun/mpi/requests.h"
#include "hpcrun/mpi/tallies.h"

void message_count(const struct call *call, const struct leg *leg, uint64_t bytes)
{
    call_add_bytes(call, bytes);
    if (call->is_measured && leg->channel->peer >= 0)
        tally_message(call->self, leg->channel->peer, bytes);
}

bool message_receive(struct leg *out, struct group *group, struct receipt receipt)
{
    struct channel *channel =
        receipt.source < 0 ? NULL : channel_find(group, receipt.source, receipt.tag, true);
    if (channel)
        *out = leg_next(group, channel, message_flags(receipt.bytes));
    return channel;
}

static void conclude_send(struct call *call, struct group *group)
{
    int destination = call_int(call, 'p');
    struct channel *channel =
        destination < 0 ? NULL : channel_find(group, destination, call_int(call, 'g'), false);
    if (!channel)
        return;
    uint64_t bytes = call_bytes(call, 'n', 't');
    if (call->function->kind == KIND_SEND_INIT)
        return request_add(call, &(struct request){.kind = REQUEST_SEND,
                                                   .is_persistent = true,
                                                   .leg = {.group = group, .channel = channel},
                                                   .bytes = bytes});
    struct leg leg = leg_next(group, channel, 0);
    message_count(call, &leg, bytes);
    bool can_wait = bytes > SMALL_MESSAGE || call->function->kind == KIND_SSEND;
    if (can_wait && !call_has(call, 'r'))
        return leg_block(call, &leg);
    leg_arrive(call, &leg, call->entry, call->site->node);
    if (can_wait)
        request_add(call, &(struct request){.kind = REQUEST_SEND, .leg = leg});
    if (!can_wait && call->binding == BINDING_C && call->function == &functions[FUNCTION_Send]) {
        call->self->small_type = call_handle(call, 't', HANDLE_TYPE);
        call->self->small_count = call_int(call, 'n');
    }
}

static void conclude_receive(struct call *call, struct group *group)
{
    enum function_kind kind = call->function->kind;
    if (group && call_int(call, 'P') == library.proc_null)
        return;
    if (call_has(call, 'r'))
        return request_add(call, &(struct request){.kind = REQUEST_RECEIVE,
                                                   .is_persistent = kind == KIND_RECV_INIT,
                                                   .leg.group = group});
    struct receipt receipt = receipt_of(call_ints(call, 's'));
    bool is_probe = kind == KIND_PROBE || kind == KIND_MPROBE;
    if (!is_probe)
        call_add_bytes(call, receipt.bytes);
    struct leg leg;
    if (!group || !message_receive(&leg, group, receipt))
        return;
    (is_probe ? leg_wait : leg_block)(call, &leg);
    if (kind == KIND_PROBE) /* the message is still to be received */
        leg.channel->sequence--;
}

void messages_conclude(struct call *call)
{
    if (call->function->kind == KIND_MRECV)
        return conclude_receive(call, NULL);
    struct group *group = group_find(HANDLE_COMM, call_handle(call, 'c', HANDLE_COMM));
    if (group && call_has(call, 'p'))
        conclude_send(call, group);
    if (group && call_has(call, 'P'))
        conclude_receive(call, group);
}
