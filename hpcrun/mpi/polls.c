/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/polls.h"

/* In multiples of `brisk`: a pause long enough to be worth a system call. */
#define LONG_PAUSE 8
#define STREAK_FOR_BURST 16
#define BURST_TESTS 128
#define GUESSED_SHARE 16
#define SAVED_GUESSES 64 /* in multiples of `brisk`: enough for a few interrupts */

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
        2 * (polls->ticks - polls->ticks_at_reading + LONG_PAUSE * self->brisk) + pause / 64;
    return (double)read_cpu(polls) < (double)allowed * BRISK_NS / (double)self->brisk;
}

/* `step` is the time from the previous test's end to this one's. */
static void plan_burst(struct mpi_thread *self, int64_t step)
{
    struct burst *burst = &self->burst;
    if (step >= 0 && step < self->brisk / TIGHT_LOOP_SHARE) {
        if (burst->streak < STREAK_FOR_BURST && ++burst->streak == STREAK_FOR_BURST)
            burst->pace = step;
    } else if (step > self->brisk / 2 || burst->streak < STREAK_FOR_BURST) {
        burst->streak = 0; /* a test that completes something may take a little longer */
    }
    if (burst->guessed > 0)
        burst->guessed -= step / GUESSED_SHARE;
    bool is_due = burst->streak == STREAK_FOR_BURST && burst->guessed <= 0 && measuring_is_on();
    burst->length = is_due ? BURST_TESTS : 0;
    burst->sampled = SAMPLED_NOWHERE;
}

/* Whether a burst was slow in its calls, or for want of a CPU, and not for work between them. */
static bool explain_excess(struct mpi_thread *self, int64_t excess)
{
    struct burst *burst = &self->burst;
    if (burst->sampled != SAMPLED_NOWHERE)
        return burst->was_inside = burst->sampled == SAMPLED_INSIDE;
    if (excess > LONG_PAUSE * self->brisk && was_idle(self, excess)) {
        self->polls.ticks_at_reading += excess;
        return true;
    }
    burst->guessed += excess;
    return burst->was_inside;
}

/* How much of the time since a burst began was its own. */
static int64_t judge_burst(struct mpi_thread *self, int64_t ticks)
{
    struct burst *burst = &self->burst;
    int64_t usual = burst->untimed * burst->pace;
    if (ticks > 2 * usual + self->brisk / 2) {
        burst->streak = 0;
        return explain_excess(self, ticks - usual) ? ticks : usual;
    }
    if (burst->untimed == BURST_TESTS) {
        burst->pace = ticks / BURST_TESTS;
        if (burst->pace >= self->brisk / TIGHT_LOOP_SHARE)
            burst->streak = 0;
    }
    if (burst->guessed > -SAVED_GUESSES * self->brisk)
        burst->guessed -= ticks / GUESSED_SHARE;
    return ticks;
}

int64_t polls_end_burst(struct mpi_thread *self, int64_t now)
{
    struct polls *polls = &self->polls;
    int64_t ticks = judge_burst(self, now > polls->last_exit ? now - polls->last_exit : 0);
    if (!self->burst.untimed)
        return polls->last_exit;
    self->burst.untimed = self->burst.length = 0;
    OWNER_ADD(&self->burst.site->ticks, (uint64_t)ticks);
    OWNER_ADD(&self->measured, ticks);
    self->inside += ticks;
    polls->ticks += ticks;
    return polls->last_exit += ticks;
}

int64_t polls_extend(struct mpi_thread *self, int64_t entry, int64_t exit)
{
    struct polls *polls = &self->polls;
    int64_t pause = entry - polls->last_exit, long_pause = LONG_PAUSE * self->brisk;
    /* Our own reading of the CPU clock lengthens a pause. */
    int64_t tight = self->brisk / (polls->ticks == polls->ticks_at_reading ? 1 : TIGHT_LOOP_SHARE);
    bool is_joined = false;
    if (!polls->count)
        *polls = (struct polls){.first = {entry, self->inside}, .last_exit = entry};
    else if (pause >= 0)
        is_joined = pause < tight || (pause > long_pause && was_idle(self, pause));
    int64_t start = is_joined ? polls->last_exit : entry;
    plan_burst(self, exit - polls->last_exit);
    polls->ticks += exit > start ? exit - start : 0;
    polls->last_exit = exit;
    polls->count++;
    if (is_joined && pause > long_pause)
        polls->ticks_at_reading += pause; /* which used no CPU time */
    if (polls->ticks - polls->ticks_at_reading > long_pause / 2)
        read_cpu(polls);
    return start;
}
