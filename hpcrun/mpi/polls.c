/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/polls.h"

#include "hpcrun/runtime/role.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/unwind/peek.h"

/* In multiples of `brisk`: a pause long enough to be worth a system call. */
#define LONG_PAUSE 8
#define STREAK_FOR_BURST 16
#define BURST_TESTS 128
#define GUESSED_SHARE 16
#define SAVED_GUESSES 64 /* in multiples of `brisk`: enough for a few interrupts */
#define SAMPLE_PAUSE 32  /* likewise: the most that a sample takes from a loop */
#define SAMPLES_KEPT 32
/* A loop that only tests has a few samples in its own code too. Work takes more, and a third. */
#define SAMPLES_FOR_WORK 4

/* Not the clock that a loop may read between tests, nor its hint to the CPU that it is spinning. */
static bool is_at_work(const struct sample *sample)
{
    const struct cct *tree = &sample->thread->tree;
    if (!role_is_program_code(tree, sample->node) ||
        (mpi.module && frame_module(cct_node(tree, sample->node)->frame) == mpi.module->id))
        return false;
    struct registers registers;
    uint32_t code[2];
    arch_registers_of(&registers, &sample->context->uc_mcontext);
    return !peek(code, registers.pc - sizeof *code, sizeof code) || !arch_is_at_spin_hint(code);
}

void polls_note_sample(struct mpi_thread *self, const struct sample *sample, bool is_of_time)
{
    self->burst.sampled_time = is_of_time;
    bool is_tight = self->polls.count && self->burst.streak == STREAK_FOR_BURST;
    self->burst.sampled = self->frame                      ? SAMPLED_INSIDE
                          : is_tight && is_at_work(sample) ? SAMPLED_AT_WORK
                                                           : SAMPLED_OUTSIDE;
}

/* A sample that was followed by a long pause came after the loop, and says nothing about it.
 * Nor does a counter's: all the page faults or flops may be in a tiny part of the time. */
static void learn_from_sample(struct mpi_thread *self, struct tally *site, int64_t since_timed)
{
    const struct burst *burst = &self->burst;
    if (burst->sampled == SAMPLED_NOWHERE || !burst->sampled_time ||
        burst->streak < STREAK_FOR_BURST ||
        since_timed > burst->untimed * burst->pace + SAMPLE_PAUSE * self->brisk)
        return;
    site->found_work = site->found_work << 1 | (burst->sampled == SAMPLED_AT_WORK);
    site->loop_samples += site->loop_samples < SAMPLES_KEPT;
}

static int64_t less_work(const struct tally *site, int64_t ticks)
{
    int samples = __builtin_popcount(site->found_work);
    bool works = samples >= SAMPLES_FOR_WORK && 3 * samples >= site->loop_samples;
    return works ? ticks - ticks * samples / site->loop_samples : ticks;
}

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
    int64_t length = now > polls->last_exit ? now - polls->last_exit : 0;
    if (self->burst.untimed)
        learn_from_sample(self, self->burst.site, length);
    length = judge_burst(self, length);
    if (!self->burst.untimed)
        return polls->last_exit;
    int64_t ticks = less_work(self->burst.site, length);
    self->burst.untimed = self->burst.length = 0;
    self->burst.sampled = SAMPLED_NOWHERE;
    OWNER_ADD(&self->burst.site->ticks, (uint64_t)ticks);
    OWNER_ADD(&self->measured, ticks);
    self->inside += ticks;
    polls->ticks += ticks;
    return polls->last_exit += length;
}

int64_t polls_extend(struct mpi_thread *self, struct tally *site, int64_t entry, int64_t exit)
{
    struct polls *polls = &self->polls;
    int64_t pause = entry - polls->last_exit, long_pause = LONG_PAUSE * self->brisk;
    /* Our own reading of the CPU clock lengthens a pause. */
    int64_t tight = self->brisk / (polls->ticks == polls->ticks_at_reading ? 1 : TIGHT_LOOP_SHARE);
    bool is_joined = false;
    if (polls->count)
        learn_from_sample(self, site, exit - polls->last_exit);
    if (!polls->count)
        *polls = (struct polls){.first = {entry, self->inside}, .last_exit = entry};
    else if (pause >= 0)
        is_joined = pause < tight || (pause > long_pause && was_idle(self, pause));
    int64_t start = entry - (!is_joined ? 0 : pause < tight ? less_work(site, pause) : pause);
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
