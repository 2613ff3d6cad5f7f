/* SPDX-License-Identifier: BSD-3-Clause */
/* Joins each thread's binding to its node's topology, for the tables `placement`, `host` and `cpu`.
 * Nodes that are alike share their rows of `cpu`. */
#include <libgen.h>

#include "hpcprof/analysis.h"
#include "lib/measurement/topology.h"

struct cpu {
    union db_cell row[CPU_COLUMN_COUNT];
};

typedef VIEW(struct cpu) cpu_list;

/* A layout is known by the hash of its CPUs. */
#define NO_BINDINGS 0
#define NO_TOPOLOGY 1

struct state {
    const struct inputs *inputs;
    hwloc_topology_t idle; /* while it exists, hwloc loads no plugins, so workers can make more */
    uint64_t *layout_of_input;
    INTERNED(uint64_t) files; /* the hashes of their paths */
    VEC(uint64_t) layout_of_file;
    INTERNED(uint64_t) layouts;
    VEC(cpu_list) cpus_of_layout;
};

static void *begin(const struct team *team, const struct inputs *inputs,
                   const struct options *options)
{
    (void)team, (void)options;
    struct state *state = alloc_zeroed(1, sizeof *state);
    state->inputs = inputs;
    state->layout_of_input = alloc_zeroed(inputs->files.count, sizeof *state->layout_of_input);
    if (!topology_begin(&state->idle))
        state->idle = NULL;
    return state;
}

static int64_t index_above(hwloc_topology_t topology, hwloc_obj_t cpu, hwloc_obj_type_t type)
{
    hwloc_obj_t above = hwloc_get_ancestor_obj_by_type(topology, type, cpu);
    return above ? above->logical_index : type == HWLOC_OBJ_CORE ? cpu->logical_index : 0;
}

static struct cpu describe_cpu(hwloc_topology_t topology, hwloc_obj_t cpu)
{
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(topology);
    return (struct cpu){{
        [CPU_NUMBER] = CELL(cpu->os_index),
        [CPU_CORE] = CELL(index_above(topology, cpu, HWLOC_OBJ_CORE)),
        [CPU_PACKAGE] = CELL(index_above(topology, cpu, HWLOC_OBJ_PACKAGE)),
        [CPU_NODE] = CELL(hwloc_bitmap_first(cpu->nodeset)),
        [CPU_ALLOWED] = CELL(hwloc_bitmap_isset(allowed, cpu->os_index)),
    }};
}

/* None if the file cannot be read. The caller frees them. */
static cpu_list read_cpus(const struct state *state, const char *path)
{
    VEC(struct cpu) cpus = {0};
    hwloc_topology_t topology;
    if (!state->idle || hwloc_topology_init(&topology) < 0)
        return (cpu_list){0};
    hwloc_topology_set_flags(topology, hwloc_topology_get_flags(state->idle));
    if (hwloc_topology_set_xml(topology, path) == 0 && hwloc_topology_load(topology) == 0)
        for (hwloc_obj_t cpu = NULL;
             (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));)
            vec_push(&cpus, describe_cpu(topology, cpu));
    hwloc_topology_destroy(topology);
    return (cpu_list){cpus.at, cpus.count};
}

static uint64_t add_layout(struct state *state, cpu_list cpus)
{
    size_t size = cpus.count * sizeof *cpus.at;
    uint64_t layout = size ? hash_bytes(0, cpus.at, size) | 2 : NO_TOPOLOGY;
    if (intern(&state->layouts, layout) == state->cpus_of_layout.count) {
        void *copy = size ? memcpy(alloc_resize(NULL, size, 1), cpus.at, size) : NULL;
        vec_push(&state->cpus_of_layout, (cpu_list){copy, cpus.count});
    }
    return layout;
}

/* Reading takes long, so it is done outside the lock, though two workers may then both do it. */
static uint64_t find_layout(struct state *state, const char *path)
{
    uint64_t file = hash_text(0, path), layout = NO_BINDINGS;
#pragma omp critical(placement)
    {
        uint32_t id = intern_find(&state->files, &file);
        if (id != INTERN_ABSENT)
            layout = state->layout_of_file.at[id];
    }
    if (layout != NO_BINDINGS)
        return layout;
    cpu_list cpus = read_cpus(state, path);
#pragma omp critical(placement)
    {
        layout = add_layout(state, cpus);
        if (intern(&state->files, file) == state->layout_of_file.count)
            vec_push(&state->layout_of_file, layout);
    }
    free((void *)cpus.at);
    return layout;
}

static cpu_list find_cpus(struct state *state, size_t input)
{
    const struct run_process *process = state->inputs->files.at[input].process;
    char *file = alloc_text(process->path);
    char *path = topology_path(dirname(file), process->identity.host, process->identity.job_key);
    uint64_t layout = state->layout_of_input[input] = find_layout(state, path);
    free(path);
    free(file);
    cpu_list cpus;
#pragma omp critical(placement)
    cpus = state->cpus_of_layout.at[intern_find(&state->layouts, &layout)];
    return cpus;
}

/* Sets two cells: the cores that hold the chosen CPUs, or without those the allowed ones, as a list
 * and as a count. */
static void describe_cores(union db_cell cells[2], struct strtab *texts, cpu_list cpus,
                           hwloc_const_cpuset_t chosen)
{
    hwloc_bitmap_t cores = hwloc_bitmap_alloc();
    for (size_t i = 0; i < cpus.count; i++) {
        const union db_cell *row = cpus.at[i].row;
        if (chosen ? hwloc_bitmap_isset(chosen, row[CPU_NUMBER].integer) : row[CPU_ALLOWED].integer)
            hwloc_bitmap_set(cores, row[CPU_CORE].integer);
    }
    char *list = NULL;
    hwloc_bitmap_list_asprintf(&list, cores);
    cells[0] = CELL(strtab_add(texts, list ?: ""));
    cells[1] = CELL(hwloc_bitmap_weight(cores));
    free(list);
    hwloc_bitmap_free(cores);
}

static void note_thread(const struct merged_input *input, uint32_t thread, const char *binding,
                        const uint64_t *numbers, cpu_list cpus)
{
    union db_cell row[] = {CELL(thread),
                           CELL(notes_text(input->notes, binding)),
                           CELL(CELL_NULL),
                           CELL(CELL_NULL),
                           CELL_REAL((double)input->file->threads.at[thread].cpu_ns / 1e9),
                           CELL_REAL((double)numbers[0] / 1e9),
                           CELL(numbers[1]),
                           CELL(numbers[2])};
    hwloc_bitmap_t chosen = hwloc_bitmap_alloc();
    if (cpus.count && hwloc_bitmap_list_sscanf(chosen, binding) == 0)
        describe_cores(row + 2, &input->notes->texts, cpus, chosen);
    hwloc_bitmap_free(chosen);
    notes_add_row(input->notes, TABLE_PLACEMENT, row);
}

/* A thread's last row counts. */
static int collect(void *state, const struct merged_input *input, struct error *err)
{
    (void)err;
    const struct measurement_table *table =
        measurement_find_table(input->file, PLACEMENT_TABLE, PLACEMENT_COLUMNS);
    if (!table || !table->threads.count)
        return 0;
    cpu_list cpus = find_cpus(state, input->input);
    const uint64_t **last = alloc_zeroed(input->file->threads.count, sizeof *last);
    for (size_t row = 0; row < table->threads.count; row++)
        last[table->threads.at[row]] = measurement_row(table, row);
    for (uint32_t i = 0; i < input->file->threads.count; i++)
        if (last[i])
            note_thread(input, i, strtab_get(&table->texts, (uint32_t)last[i][0]), last[i] + 1,
                        cpus);
    free(last);
    return 0;
}

static void pack_layouts(void *argument, parcel *out)
{
    const struct state *state = argument;
    for (size_t i = 0; i < state->cpus_of_layout.count; i++)
        parcel_put_array(out, &state->cpus_of_layout.at[i]);
}

static void absorb_layouts(void *state, struct cursor in)
{
    for (cpu_list cpus; in.left; add_layout(state, cpus))
        parcel_take_view(&in, &cpus);
}

static void add_cpus(struct profile *profile, cpu_list cpus, uint32_t number)
{
    for (size_t i = 0; i < cpus.count; i++) {
        struct cpu cpu = cpus.at[i];
        cpu.row[CPU_LAYOUT] = CELL(number);
        profile_add_row(profile, TABLE_CPU, cpu.row);
    }
}

static void add_hosts(const struct state *state, const struct outcome *outcome)
{
    struct profile *profile = outcome->profile;
    INTERNED(uint32_t) hosts = {0};
    INTERNED(uint64_t) listed = {0};
    for (size_t input = 0; input < state->inputs->files.count; input++) {
        uint64_t layout = state->layout_of_input[input];
        if (layout == NO_BINDINGS || layout == NO_TOPOLOGY)
            continue;
        uint32_t host = profile->draft.processes.at[outcome->process_of_input[input]].host;
        size_t host_count = hosts.count, listed_count = listed.count;
        if (intern(&hosts, host) < host_count)
            continue;
        cpu_list cpus = state->cpus_of_layout.at[intern_find(&state->layouts, &layout)];
        uint32_t number = intern(&listed, layout);
        if (number == listed_count)
            add_cpus(profile, cpus, number);
        union db_cell row[4] = {CELL(host), CELL(number)};
        describe_cores(row + 2, &profile->draft.strings, cpus, NULL);
        profile_add_row(profile, TABLE_HOST, row);
    }
    intern_free(&hosts);
    intern_free(&listed);
}

static int settle(void *argument, struct outcome *outcome, struct error *err)
{
    (void)err;
    struct state *state = argument;
    team_share_ranges(outcome->team, state->layout_of_input, sizeof *state->layout_of_input,
                      outcome->inputs->own);
    team_reduce(outcome->team, &(struct reduction){pack_layouts, absorb_layouts, .to_all = false},
                state);
    if (team_leads(outcome->team))
        add_hosts(state, outcome);
    return 0;
}

static void free_state(void *argument)
{
    struct state *state = argument;
    for (size_t i = 0; i < state->cpus_of_layout.count; i++)
        free((void *)state->cpus_of_layout.at[i].at);
    vec_free(&state->cpus_of_layout);
    intern_free(&state->layouts);
    vec_free(&state->layout_of_file);
    intern_free(&state->files);
    free(state->layout_of_input);
    if (state->idle)
        hwloc_topology_destroy(state->idle);
    free(state);
}

const struct analysis placement_analysis = {
    .begin = begin, .collect = collect, .settle = settle, .free = free_state};
