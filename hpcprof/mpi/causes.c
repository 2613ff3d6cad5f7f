/* SPDX-License-Identifier: BSD-3-Clause */
/* The late rank is compared with those that waited, in the very steps in which it was late: sums
 * over the run would hide a straggler that changes rank. But few steps are recorded when they are
 * short, so there the whole profiles are compared first, and used if they explain the delay. */
#include "hpcprof/mpi/causes.h"

#include <math.h>

#include "lib/base/files.h"

/* A sample itself makes its rank late by some tens of microseconds. Where the ranks differ by less,
 * the late one would seem to have run more of everything. */
#define LEAST_TELLING_NS 50000
#define MAX_STEP_WEIGHT 2
#define TURN_SHARE 0.7
#define ENOUGH_SHARE 0.4 /* of the lost time, for evidence to count as its explanation */
#define SHARED_CPU 0.05  /* the share of a rank's life in the run queue that shows a shared CPU */
#define MOSTLY_TRANSFER 0.25 /* a rank with less of its MPI time waiting is late by transfer */

const char *const reason_names[REASON_KINDS] = {"work",   "turn",   "communication",
                                                "asleep", "no-cpu", "unknown"};

/* What the recorded waits of a delay's witnesses add up to. */
struct evidence {
    double samples, extra_work_ns, waited_ns, own_ns, witnesses;
    int telling_votes; /* steps in which the ranks differ by enough, less the others */
};

/* Our own wrappers count too: in a loop of tests, much of the waiting is spent there. */
bool *causes_find_mpi_contexts(const struct profile *profile)
{
    bool *is_mpi = alloc_zeroed(profile->draft.contexts.count, sizeof *is_mpi);
    for (size_t i = 0; i < profile->draft.contexts.count; i++) {
        const struct db_context *context = &profile->draft.contexts.at[i];
        const struct db_scope *scope = &profile->draft.scopes.at[context->scope];
        const char *name = profile_string(profile, scope->name);
        is_mpi[i] = (context->parent != DATABASE_NONE && is_mpi[context->parent]) ||
                    (scope->kind == CONTEXT_FUNCTION &&
                     (path_is_mpi_library(profile_string(profile, scope->module)) ||
                      strcmp(name, measurement_placeholder_name(PLACEHOLDER_OVERHEAD)) == 0));
    }
    return is_mpi;
}

/* Those outside MPI, from `first` to `last` in time. Returns how many there are. */
static double add_samples(struct explainer *explainer, const struct rank *rank, uint32_t thread,
                          int64_t first, int64_t last, double weight)
{
    double count = 0;
    for (const struct stretch_sample *sample = rank_first_sample(rank, thread, first);
         sample < rank->samples + rank->sample_count && sample->thread == thread &&
         sample->time <= last;
         sample++) {
        uint32_t context = rank->line_of_frame[sample->frame];
        if (explainer->is_mpi[context])
            continue;
        excess_add(&explainer->excess, context, weight * sample->ns, sample->samples);
        count += sample->samples;
    }
    return count;
}

static double add_stretch(struct explainer *explainer, const struct rank *rank,
                          const struct stretch *stretch, double weight)
{
    int64_t start = stretch->length < stretch->entry ? stretch->entry - stretch->length : 0;
    return add_samples(explainer, rank, stretch->thread, start, stretch->entry, weight);
}

#define EACH_WITNESS(witness, delay)                                                               \
    for (const struct witness *witness = (delay)->witnesses;                                       \
         witness < (delay)->witnesses + WITNESSES && witness->steps.count; witness++)

static const struct rank *rank_of(const struct explainer *explainer, const struct witness *witness)
{
    return &explainer->ranks->at[witness->input];
}

static double mean_extra_work_ns(const struct witness *witness)
{
    double sum = 0;
    for (size_t i = 0; i < witness->steps.count; i++)
        sum += wait_extra_work_ns(&witness->steps.at[i]);
    return sum / (double)witness->steps.count;
}

/* A short wait is recorded in proportion to its length, and a sample changes that length: the late
 * rank's make it longer and the other's shorter. This weight undoes the bias. */
static double weigh_step(const struct step *wait, double mean_ns)
{
    double grain = (double)(1ULL << wait->grain_log);
    double chance = fmin(grain, fmax(1, wait_extra_work_ns(wait)));
    return fmin(MAX_STEP_WEIGHT, fmin(grain, fmax(1, mean_ns)) / chance);
}

/* Without `subtracts`, it gives all that the late rank ran. */
static struct evidence compare_steps(struct explainer *explainer, const struct delay *delay,
                                     bool subtracts)
{
    struct evidence evidence = {0};
    excess_clear(&explainer->excess);
    EACH_WITNESS (witness, delay) {
        const struct step *steps = witness->steps.at;
        double mean_ns = mean_extra_work_ns(witness);
        for (size_t i = 0; i < witness->steps.count; i++) {
            double weight = subtracts ? weigh_step(&steps[i], mean_ns) : 1;
            evidence.samples += add_stretch(explainer, explainer->late, &steps[i].late, weight);
            if (subtracts)
                add_stretch(explainer, rank_of(explainer, witness), &steps[i].own, -weight);
            evidence.telling_votes += wait_extra_work_ns(&steps[i]) >= LEAST_TELLING_NS ? 1 : -1;
            evidence.waited_ns += (double)steps[i].duration;
            evidence.extra_work_ns += fmax(0, wait_extra_work_ns(&steps[i]));
        }
        evidence.own_ns += witness->own_ns;
        evidence.witnesses++;
    }
    return evidence;
}

static void compare_runs(struct explainer *explainer, const struct delay *delay, bool subtracts)
{
    excess_clear(&explainer->excess);
    EACH_WITNESS (witness, delay) {
        uint32_t thread = witness->steps.at[0].own.thread;
        add_samples(explainer, explainer->late, delay->key.late_thread, WHOLE_RUN, WHOLE_RUN, 1);
        if (subtracts)
            add_samples(explainer, rank_of(explainer, witness), thread, WHOLE_RUN, WHOLE_RUN, -1);
    }
}

static bool shares_cpu(const struct rank *rank)
{
    return rank->queued > SHARED_CPU * rank->life;
}

/* Samples count CPU time, which a rank that shares its CPU takes longer to spend. Such a rank is
 * often late by chance; so there, as when samples are few, the excess must stand out from noise. */
static bool excess_explains(const struct explainer *explainer, const struct rank *late,
                            double lost_ns)
{
    const struct excess_cell *whole = &explainer->excess.whole;
    double slowdown = 1 + late->queued / fmax(1, late->running);
    return whole->ns > 0 && whole->ns * slowdown >= ENOUGH_SHARE * lost_ns &&
           (excess_is_clear(whole) || (!shares_cpu(late) && whole->samples >= ENOUGH_SAMPLES));
}

static struct cause from_excess(struct explainer *explainer, enum reason reason)
{
    struct cause cause = {.reason = reason, .first_line = explainer->lines.count};
    cause.context = excess_distribute(&explainer->excess, &explainer->lines);
    cause.line_count = explainer->lines.count - cause.first_line;
    return cause;
}

/* With no code to show for it, the blame goes on the call that the rank came late to. */
static struct cause at_late_call(struct explainer *explainer, const struct delay *delay,
                                 enum reason reason)
{
    uint32_t context = delay->late_context;
    vec_push(&explainer->lines, (struct line_share){context, 1});
    return (struct cause){0, reason, context, explainer->lines.count - 1, 1};
}

static struct cause explain_work(struct explainer *explainer, const struct delay *delay)
{
    const struct rank *late = explainer->late;
    struct evidence evidence = compare_steps(explainer, delay, true);
    bool steps_tell = evidence.telling_votes >= 0 || evidence.extra_work_ns > evidence.own_ns / 2;
    if (!steps_tell ||
        (evidence.samples < ENOUGH_SAMPLES && evidence.extra_work_ns < evidence.own_ns / 2)) {
        compare_runs(explainer, delay, true);
        if (excess_explains(explainer, late, evidence.own_ns))
            return from_excess(explainer, REASON_WORK);
        compare_steps(explainer, delay, true);
    }
    if (steps_tell && excess_explains(explainer, late, evidence.extra_work_ns))
        return from_excess(explainer, REASON_WORK);
    double asleep_ns = late->life - late->running - late->queued;
    if (asleep_ns > ENOUGH_SHARE * evidence.own_ns / evidence.witnesses &&
        asleep_ns > SHARED_CPU * late->life)
        return at_late_call(explainer, delay, REASON_ASLEEP);
    return at_late_call(explainer, delay, shares_cpu(late) ? REASON_NO_CPU : REASON_UNKNOWN);
}

static struct cause explain_turn(struct explainer *explainer, const struct delay *delay)
{
    struct evidence evidence = compare_steps(explainer, delay, false);
    /* Ranks that share a CPU take turns whatever the program does. */
    if (shares_cpu(explainer->late) && explainer->excess.whole.ns < TURN_SHARE * evidence.waited_ns)
        return at_late_call(explainer, delay, REASON_NO_CPU);
    if (evidence.samples < ENOUGH_SAMPLES / 4.0)
        compare_runs(explainer, delay, false);
    return explainer->excess.whole.ns > 0 ? from_excess(explainer, REASON_TURN)
                                          : at_late_call(explainer, delay, REASON_UNKNOWN);
}

static struct cause explain_transfer(struct explainer *explainer, const struct delay *delay)
{
    const struct rank *late = explainer->late;
    excess_clear(&explainer->excess);
    for (size_t i = 0; i < late->site_count; i++) {
        const struct call_site *site = &late->sites[i];
        if (site->thread == delay->key.late_thread && !site->starts_or_ends_mpi)
            excess_add(&explainer->excess, late->line_of_frame[site->frame],
                       (double)site->ns - explainer->late_waits.ns_of_site.at[i], INFINITY);
    }
    if (explainer->excess.whole.ns <= 0)
        return at_late_call(explainer, delay, REASON_UNKNOWN);
    return from_excess(explainer, shares_cpu(late) ? REASON_NO_CPU : REASON_COMMUNICATION);
}

/* How much of the late rank's own waiting was for the very ranks that now wait for it. Blame would
 * go round in circles there: they take turns, and each is held up by the other's work. */
static double find_mutual_share(const struct explainer *explainer, const struct delay *delay)
{
    double mutual = 0, all = 0;
    EACH_WITNESS (witness, delay)
        for (size_t i = 0; i < explainer->late_waits.main_delays.count; i++) {
            struct delay_share share = explainer->late_waits.main_delays.at[i];
            double weight = (witness->ns - witness->own_ns) * share.ns;
            mutual += share.key.late == witness->input ? weight : 0;
            all += weight;
        }
    return all > 0 ? mutual / all : 0;
}

struct explanation causes_explain(struct explainer *explainer, const struct delay *delay)
{
    if (explainer->late != &explainer->ranks->at[delay->key.late]) {
        explainer->late = &explainer->ranks->at[delay->key.late];
        explainer->late_waits = waits_of_rank(explainer->waits, delay->key.late);
    }
    struct explanation out = {0};
    double chained = fmin(1, delay->chained_ns / delay->ns);
    out.causes[0] = explain_work(explainer, delay);
    out.causes[0].share = 1 - chained;
    if (chained <= 0)
        return out;
    if (explainer->late_waits.ns <= MOSTLY_TRANSFER * explainer->late->all_inside) {
        out.causes[1] = explain_transfer(explainer, delay);
        out.causes[1].share = chained;
        return out;
    }
    double mutual = find_mutual_share(explainer, delay);
    out.causes[1] = explain_turn(explainer, delay);
    out.causes[1].share = chained * mutual;
    out.passed_on = chained * (1 - mutual);
    return out;
}
