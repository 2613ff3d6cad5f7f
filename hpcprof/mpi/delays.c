/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/delays.h"

int delay_key_compare(const void *left, const void *right)
{
    const struct delay_key *a = left, *b = right;
    return COMPARE(a->late, b->late)
               ?: COMPARE(a->late_thread, b->late_thread) ?: COMPARE(a->context, b->context);
}

/* Keeps the largest, in descending order. */
static void offer_witness(struct delay *delay, struct witness witness)
{
    for (struct witness *at = delay->witnesses; at < delay->witnesses + WITNESSES; at++)
        if (witness.ns > at->ns) {
            struct witness displaced = *at;
            *at = witness;
            witness = displaced;
        }
}

void delays_add(struct delays *delays, const struct delay *part)
{
    uint32_t id = intern(&delays->keys, part->key);
    if (id == delays->list.count) {
        vec_push(&delays->list, *part);
        return;
    }
    struct delay *delay = &delays->list.at[id];
    delay->ns += part->ns;
    delay->chained_ns += part->chained_ns;
    for (int i = 0; i < WITNESSES && part->witnesses[i].steps.count; i++)
        offer_witness(delay, part->witnesses[i]);
}

/* No more can be added after this. */
static void sort_delays(struct delays *delays)
{
    intern_free(&delays->keys);
    vec_sort(&delays->list, delay_key_compare);
}

int delays_send(struct delays *delays, struct shelf *shelf, size_t block, const struct ranks *ranks,
                struct error *err)
{
    sort_delays(delays);
    const struct delay *at = delays->list.at;
    size_t per_block = ranks_per_block(ranks);
    parcel bytes = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < delays->list.count; bytes.count = 0) {
        uint64_t to = at[i].key.late / per_block;
        for (; i < delays->list.count && at[i].key.late / per_block == to; i++) {
            parcel_put(&bytes, &at[i]);
            for (int k = 0; k < WITNESSES; k++)
                parcel_put_array(&bytes, &at[i].witnesses[k].steps);
        }
        rc = shelf_put(shelf, to << 32 | block, &bytes, err);
    }
    vec_free(&bytes);
    return rc;
}

struct delays delays_receive(struct shelf *shelf, size_t block)
{
    struct delays delays = {0};
    shelf_entries parcels = shelf_between(shelf, block << 32, (block + 1) << 32);
    for (size_t i = 0; i < parcels.count; i++)
        for (struct cursor in = shelf_read(shelf, &parcels.at[i]); in.left;) {
            struct delay part;
            parcel_take(&in, &part);
            for (int k = 0; k < WITNESSES; k++)
                parcel_take_view(&in, &part.witnesses[k].steps);
            delays_add(&delays, &part);
        }
    sort_delays(&delays);
    return delays;
}

void delays_free(struct delays *delays)
{
    vec_free(&delays->list);
    intern_free(&delays->keys);
}
