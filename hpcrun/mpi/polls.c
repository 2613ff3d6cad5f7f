/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/polls.h"

/* In multiples of `brisk`: a pause long enough to be worth a system call. */
#define LONG_PAUSE 8
#define POLLS_PER_READING 256

/* The CPU time since the last reading, or UINT64_MAX if there was none in this run. */
static uint64_t read_cpu(struct polls *polls)
{
    uint64_t before_ns = polls->cpu_ns;
    polls->cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    polls->ticks_at_reading = polls->ticks;
    return before_ns ? polls->cpu_ns - before_ns : UINT64_MAX;
}

/* Whether the thread slept, or lost its CPU, rather than worked. */
static bool was_idle(struct mpi_thread *self, int64_t pause)
{
    struct polls *polls = &self->polls;
    /* The tests themselves used some CPU time, and so did samples and the switch to another task.
     */
    int64_t allowed =
        2 * (polls->ticks - polls->ticks_at_reading + LONG_PAUSE * self->brisk) + pause / 8;
    return (double)read_cpu(polls) < (double)allowed * BRISK_NS / (double)self->brisk;
}

int64_t polls_extend(struct mpi_thread *self, int64_t entry, int64_t exit)
{
    struct polls *polls = &self->polls;
    int64_t pause = entry - polls->last_exit, long_pause = LONG_PAUSE * self->brisk;
    /* Our own reading of the CPU clock lengthens a pause. */
    int64_t tight = self->brisk / (polls->ticks == polls->ticks_at_reading ? 1 : TIGHT_LOOP_SHARE);
    bool is_joined = false;
    if (!polls->count)
        *polls = (struct polls){.first = {entry, self->inside}};
    else if (pause >= 0)
        is_joined = pause < tight || (pause > long_pause && was_idle(self, pause));
    int64_t start = is_joined ? polls->last_exit : entry;
    polls->ticks += exit > start ? exit - start : 0;
    polls->last_exit = exit;
    if (++polls->count % POLLS_PER_READING == 0 || exit - entry > long_pause) {
        read_cpu(polls);
    } else if (is_joined && pause > long_pause) {
        polls->ticks_at_reading = polls->ticks; /* the pause used no CPU time */
    }
    return start;
}
