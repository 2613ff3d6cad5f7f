/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/tallies.h"

#include "hpcrun/runtime/flush.h"
#include "lib/measurement/mpi_format.h"

_Static_assert(FUNCTION_COUNT < MESSAGE_KEY, "a key has 8 bits for the function");

static const struct table_spec *site_table, *sent_table;

void tallies_declare(void)
{
    site_table = rows_declare(MPI_SITE_TABLE);
    sent_table = rows_declare(MPI_SENT_TABLE);
}

struct tally *tally_create(struct mpi_thread *self, uint64_t key, const struct function *function)
{
    static struct tally lost;
    struct tally *tally = chunks_reach(&self->tallies, self->tally_count, sizeof *tally);
    if (!tally || !map_add(&self->tally_map, key, tally))
        return &lost;
    *tally = (struct tally){.key = key, .function = function};
    struct thread *thread = function ? guard_enter_always() : NULL;
    if (thread) {
        tally->node = mpi_call_node(thread, function);
        guard_leave(thread);
    }
    self->tally_count++;
    return tally;
}

static uint64_t take_growth(const _Atomic uint64_t *counter, uint64_t *written)
{
    uint64_t before = *written;
    *written = *counter;
    return *written - before;
}

static void write_site(struct tally *tally, uint32_t thread_number, double ns_per_tick)
{
    uint64_t row[] = {
        [SITE_NODE] = tally->node,
        [SITE_NAME] = (uint64_t)tally->function->name,
        [SITE_COUNT] = take_growth(&tally->count, &tally->written_count),
        [SITE_BYTES] = take_growth(&tally->bytes, &tally->written_bytes),
        [SITE_NS] =
            (uint64_t)((double)take_growth(&tally->ticks, &tally->written_ticks) * ns_per_tick),
    };
    flush_write_row(site_table, thread_number, row);
}

static void write_messages(struct tally *tally, uint32_t thread_number)
{
    uint64_t row[] = {
        [SENT_SOURCE] = (uint64_t)mpi.rank,
        [SENT_DESTINATION] = tally->key >> 16,
        [SENT_BITS] = tally->key >> 8 & 0xff,
        [SENT_COUNT] = take_growth(&tally->count, &tally->written_count),
        [SENT_BYTES] = take_growth(&tally->bytes, &tally->written_bytes),
    };
    flush_write_row(sent_table, thread_number, row);
}

void tallies_write(struct mpi_thread *self, double ns_per_tick)
{
    uint32_t count = self->tally_count, number = self->thread->record.number;
    for (uint32_t i = 0; i < count; i++) {
        struct tally *tally = chunks_at(&self->tallies, i, sizeof *tally);
        if (tally->count == tally->written_count && tally->bytes == tally->written_bytes &&
            tally->ticks == tally->written_ticks)
            continue;
        if (tally->function)
            write_site(tally, number, ns_per_tick);
        else
            write_messages(tally, number);
    }
}
