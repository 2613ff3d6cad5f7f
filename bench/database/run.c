/* SPDX-License-Identifier: BSD-3-Clause */
#include "bench/database/run.h"

#include <math.h>

#define START_NS UINT64_C(1700000000000000000)
#define PERIOD_NS 5000000
#define PERIOD_SECONDS (PERIOD_NS / 1e9)
#define RANKS_PER_HOST 16
#define CPUS_PER_HOST 64
#define STEPS 20
#define RSS_READINGS 10

/* When each phase ends, as a share of the rank's work in a step. */
static const double phase_ends[PHASE_COUNT] = {0.3, 0.8, 0.95, 1};

static uint64_t elapsed_ns(const struct run *run)
{
    return (run->samples_per_thread + 1) * PERIOD_NS;
}

/* The share of a step for which the rank does not wait. */
static double busy_share(const struct run *run, size_t rank)
{
    return 0.97 - 0.25 * (double)(run->ranks - 1 - rank) / (double)run->ranks;
}

static void add_metric(struct draft *draft, const char *name, const char *title, uint64_t samples)
{
    struct db_metric metric = {.asked_hz = samples ? 1 / PERIOD_SECONDS : 0, .samples = samples};
    metric.name = draft_text(draft, name);
    metric.title = draft_text(draft, title);
    metric.unit = draft_text(draft, "seconds");
    vec_push(&draft->metrics, metric);
}

static void add_quality(struct draft *draft, uint32_t rank, const char *name, const char *text,
                        double value)
{
    struct db_quality row = {.process = rank, .name = draft_text(draft, name), .value = value};
    row.text = draft_text(draft, text);
    vec_push(&draft->quality, row);
}

static void add_process(const struct run *run, struct draft *draft, uint32_t rank)
{
    uint32_t pid = 4000 + rank % RANKS_PER_HOST * (uint32_t)run->threads_per_rank;
    struct db_process process = {START_NS, elapsed_ns(run), (int32_t)rank, pid,
                                 .name = draft->title};
    process.host = draft_format(draft, "node%04u", rank / RANKS_PER_HOST);
    process.command = draft_text(draft, "./flow --steps 20 channel.in");
    vec_push(&draft->processes, process);
    for (uint32_t number = 0; number < run->threads_per_rank; number++) {
        vec_push(&draft->threads, (struct db_thread){rank, number, pid + number, draft->title,
                                                     .last_context = run->program->reduction_line});
        vec_push(&draft->timelines, (struct db_timeline){0});
    }
    double samples = (double)(run->samples_per_thread * run->threads_per_rank);
    add_quality(draft, rank, "samples", "", samples);
    add_quality(draft, rank, "threads", "", (double)run->threads_per_rank);
    add_quality(draft, rank, "cpu_user_seconds", "", samples * PERIOD_SECONDS);
    add_quality(draft, rank, "ended", "exited", 0);
}

typedef VEC(union db_cell) cell_list;

#define add_row(cells, ...)                                                                        \
    do {                                                                                           \
        const union db_cell row_[] = {__VA_ARGS__};                                                \
        for (size_t i_ = 0; i_ < COUNT_OF(row_); i_++)                                             \
            vec_push(cells, row_[i_]);                                                             \
    } while (0)

static void add_table(struct draft *draft, enum table_id id, cell_list *cells)
{
    draft_add_table(draft, id, cells->at, cells->count);
    vec_free(cells);
}

/* Resident memory that grows with the rank and with time, and messages around a ring. */
static void add_tables(const struct run *run, struct draft *draft)
{
    cell_list tracks = {0}, readings = {0}, messages = {0};
    uint32_t name = draft_text(draft, "mem.rss"), unit = draft_text(draft, "bytes");
    for (size_t rank = 0; rank < run->ranks; rank++) {
        add_row(&tracks, CELL(rank), CELL(name), CELL(rank), CELL(unit));
        for (size_t i = 0; i < RSS_READINGS; i++)
            add_row(&readings, CELL(rank * RSS_READINGS + i),
                    CELL(START_NS + elapsed_ns(run) * i / RSS_READINGS), CELL(rank),
                    CELL_REAL(0x1p20 * (double)(200 + rank % 64 + (i > 0) * 100)));
        add_row(&messages, CELL(rank), CELL((rank + 1) % run->ranks), CELL(STEPS),
                CELL(STEPS * 65536));
    }
    add_table(draft, TABLE_PROCESS_COUNTER_TRACK, &tracks);
    add_table(draft, TABLE_COUNTER, &readings);
    add_table(draft, TABLE_MESSAGE, &messages);
}

/* Two packages of two NUMA nodes each, and each thread bound to a core. */
static void add_placement(const struct run *run, struct draft *draft)
{
    cell_list cpus = {0}, hosts = {0}, threads = {0};
    for (int cpu = 0; cpu < CPUS_PER_HOST; cpu++)
        add_row(&cpus, CELL(0), CELL(cpu), CELL(cpu), CELL(2 * cpu / CPUS_PER_HOST),
                CELL(4 * cpu / CPUS_PER_HOST), CELL(1));
    uint32_t all = draft_format(draft, "0-%d", CPUS_PER_HOST - 1);
    for (size_t rank = 0; rank < run->ranks; rank += RANKS_PER_HOST)
        add_row(&hosts, CELL(draft->processes.at[rank].host), CELL(0), CELL(all),
                CELL(CPUS_PER_HOST));
    for (size_t thread = 0; thread < draft->threads.count; thread++) {
        uint32_t own = draft_format(draft, "%zu", thread % CPUS_PER_HOST);
        add_row(&threads, CELL(thread), CELL(own), CELL(own), CELL(1),
                CELL_REAL((double)run->samples_per_thread * PERIOD_SECONDS), CELL_REAL(0),
                CELL(run->samples_per_thread), CELL(0));
    }
    add_table(draft, TABLE_CPU, &cpus);
    add_table(draft, TABLE_HOST, &hosts);
    add_table(draft, TABLE_PLACEMENT, &threads);
}

void run_describe(struct run *run, struct draft *draft)
{
    draft->title = draft_text(draft, "flow");
    draft->run_id = draft_text(draft, "generated");
    draft->world_size = (uint32_t)run->ranks;
    run->step_name = draft_text(draft, "step");
    add_metric(draft, "cputime", "CPUTIME (sec)",
               run->samples_per_thread * run->threads_per_rank * run->ranks);
    add_metric(draft, "mpi_wait", "MPI_WAIT (sec)", 0);
    for (uint32_t rank = 0; rank < run->ranks; rank++)
        add_process(run, draft, rank);
    add_tables(run, draft);
    add_placement(run, draft);
}

/* Few lines take most of the time, and they lie all over the phase's tree. */
static uint32_t hot_line(const struct program *program, const struct phase *phase, uint64_t *state)
{
    uint64_t heat = (uint64_t)pow((double)phase->line_count + 1, pow(next_random(state), 2)) - 1;
    return program->lines.at[phase->first_line + heat * 7919 % phase->line_count];
}

static void add_slices(struct thread_record *record, const struct run *run, double busy)
{
    uint64_t step_ns = run->samples_per_thread * PERIOD_NS / STEPS;
    for (uint64_t step = 0; step < STEPS; step++) {
        uint64_t start_ns = START_NS + step * step_ns, done_ns = 0;
        uint32_t parent = (uint32_t)record->slices.count;
        vec_push(&record->slices, (struct db_slice){start_ns, (int64_t)step_ns, run->step_name,
                                                    .parent = DATABASE_NONE});
        for (size_t i = 0; i < PHASE_COUNT; i++) {
            uint64_t end_ns = (uint64_t)(phase_ends[i] * busy * (double)step_ns);
            vec_push(&record->slices,
                     (struct db_slice){start_ns + done_ns, (int64_t)(end_ns - done_ns),
                                       run->program->phases[i].name, parent, .depth = 1});
            done_ns = end_ns;
        }
    }
}

/* PHASE_COUNT while it waits. */
static size_t phase_at(const struct run *run, size_t sample, double busy)
{
    double into_step = fmod(((double)sample + 0.5) * STEPS / (double)run->samples_per_thread, 1);
    size_t phase = 0;
    while (phase < PHASE_COUNT && into_step >= phase_ends[phase] * busy)
        phase++;
    return phase;
}

void run_thread(struct thread_record *record, const struct run *run, size_t thread)
{
    const struct program *program = run->program;
    size_t thread_count = run->ranks * run->threads_per_rank, count = run->samples_per_thread;
    double busy = busy_share(run, thread / run->threads_per_rank);
    uint64_t state = hash_mix(run->seed, thread);
    record->samples.count = record->slices.count = record->values.count = 0;
    add_slices(record, run, busy);

    /* Each line has a cost, as in a real tree: the threads share them out, and visit them evenly.
     */
    size_t duties = (program->lines.count + thread_count - 1 - thread) / thread_count, done = 0;
    size_t last_phase = PHASE_COUNT;
    uint32_t usual = program->reduction_line;
    for (size_t i = 0; i < count; i++) {
        size_t phase = phase_at(run, i, busy);
        if (phase == PHASE_COUNT)
            usual = program->reduction_line;
        else if (phase != last_phase || next_random(&state) < 0.4)
            usual = hot_line(program, &program->phases[phase], &state);
        last_phase = phase;
        bool on_duty = (i + 1) * duties / count > done;
        uint32_t line = on_duty ? program->lines.at[thread + done++ * thread_count] : usual;
        uint64_t time_ns = START_NS + (uint64_t)(((double)i + next_random(&state)) * PERIOD_NS);
        vec_push(&record->samples,
                 (struct db_sample){time_ns, PERIOD_SECONDS, line,
                                    (uint16_t)(thread % CPUS_PER_HOST), METRIC_CPUTIME, 0});
        vec_push(&record->values, (struct db_value){line, METRIC_CPUTIME, PERIOD_SECONDS});
        if (line == program->reduction_line && thread % run->threads_per_rank == 0)
            vec_push(&record->values, (struct db_value){line, METRIC_MPI_WAIT, PERIOD_SECONDS});
    }
}
