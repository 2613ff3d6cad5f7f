/* SPDX-License-Identifier: BSD-3-Clause */
/* Joins each thread's binding to its node's topology, for the tables `placement`, `host` and `cpu`.
 * Nodes that are alike share their rows of `cpu`. */
#include <libgen.h>

#include "hpcprof/analysis.h"
#include "lib/measurement/topology.h"

struct binding {
    uint32_t thread; /* within its process */
    char *cpus;
    uint64_t queued_ns, samples, moves;
};

typedef VEC(struct binding) binding_list;

struct layout {
    hwloc_topology_t topology;
    uint64_t hash;
};

struct host {
    uint32_t name, layout; /* DATABASE_NONE if its topology could not be read */
};

struct state {
    size_t input_count;
    binding_list *by_input;
    VEC(struct layout) layouts;
    VEC(struct host) hosts;
    INTERNED(uint32_t) host_names; /* as the hosts */
};

static void *begin(const struct inputs *inputs, const struct options *options)
{
    (void)options;
    struct state *state = alloc_zeroed(1, sizeof *state);
    state->input_count = inputs->files.count;
    state->by_input = alloc_zeroed(state->input_count, sizeof *state->by_input);
    return state;
}

/* A thread's last row counts. */
static int collect(void *argument, const struct merged_input *input, struct error *err)
{
    (void)err;
    const struct measurement_table *table =
        measurement_find_table(input->file, PLACEMENT_TABLE, PLACEMENT_COLUMNS);
    if (!table)
        return 0;
    const uint64_t **last = alloc_zeroed(input->file->threads.count, sizeof *last);
    for (size_t row = 0; row < table->threads.count; row++)
        last[table->threads.at[row]] = measurement_row(table, row);
    for (uint32_t i = 0; i < input->file->threads.count; i++)
        if (last[i])
            vec_push(&((struct state *)argument)->by_input[input->input],
                     (struct binding){i,
                                      alloc_text(strtab_get(&table->texts, (uint32_t)last[i][0])),
                                      last[i][1], last[i][2], last[i][3]});
    free(last);
    return 0;
}

enum {
    CPU_LAYOUT,
    CPU_NUMBER,
    CPU_CORE,
    CPU_PACKAGE,
    CPU_NODE,
    CPU_ALLOWED,
    CPU_WIDTH
};

static int64_t index_above(hwloc_topology_t topology, hwloc_obj_t cpu, hwloc_obj_type_t type)
{
    hwloc_obj_t above = hwloc_get_ancestor_obj_by_type(topology, type, cpu);
    return above ? above->logical_index : type == HWLOC_OBJ_CORE ? cpu->logical_index : 0;
}

static void describe_cpu(union db_cell row[CPU_WIDTH], hwloc_topology_t topology, hwloc_obj_t cpu)
{
    row[CPU_NUMBER] = CELL(cpu->os_index);
    row[CPU_CORE] = CELL(index_above(topology, cpu, HWLOC_OBJ_CORE));
    row[CPU_PACKAGE] = CELL(index_above(topology, cpu, HWLOC_OBJ_PACKAGE));
    row[CPU_NODE] = CELL(hwloc_bitmap_first(cpu->nodeset));
    row[CPU_ALLOWED] =
        CELL(hwloc_bitmap_isset(hwloc_topology_get_allowed_cpuset(topology), cpu->os_index));
}

#define FOR_EACH_CPU(cpu, topology)                                                                \
    for (hwloc_obj_t cpu = NULL; ((cpu) = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));)

static uint32_t add_layout(struct state *state, const char *path)
{
    struct layout layout = {0};
    if (!topology_begin(&layout.topology))
        return DATABASE_NONE;
    uint32_t id = DATABASE_NONE;
    if (hwloc_topology_set_xml(layout.topology, path) == 0 &&
        hwloc_topology_load(layout.topology) == 0) {
        union db_cell row[CPU_WIDTH] = {0};
        FOR_EACH_CPU(cpu, layout.topology)
        {
            describe_cpu(row, layout.topology, cpu);
            layout.hash = hash_bytes(layout.hash, row, sizeof row);
        }
        for (id = 0; id < state->layouts.count && state->layouts.at[id].hash != layout.hash;)
            id++;
    }
    if (id == state->layouts.count)
        vec_push(&state->layouts, layout);
    else
        hwloc_topology_destroy(layout.topology);
    return id;
}

static struct host find_host(struct state *state, struct profile *profile,
                             const struct run_process *process)
{
    struct host host = {.name = profile_text(profile, process->identity.host)};
    uint32_t id = intern(&state->host_names, host.name);
    if (id == state->hosts.count) {
        char *file = alloc_text(process->path);
        char *path =
            topology_path(dirname(file), process->identity.host, process->identity.job_key);
        host.layout = add_layout(state, path);
        vec_push(&state->hosts, host);
        free(path);
        free(file);
    }
    return state->hosts.at[id];
}

/* Sets two cells: the cores that hold these CPUs, as a list and as a count. */
static void describe_cores(union db_cell cells[2], struct profile *profile,
                           hwloc_topology_t topology, hwloc_const_cpuset_t cpus)
{
    hwloc_bitmap_t cores = hwloc_bitmap_alloc();
    FOR_EACH_CPU(cpu, topology)
    {
        if (hwloc_bitmap_isset(cpus, cpu->os_index))
            hwloc_bitmap_set(cores, (unsigned)index_above(topology, cpu, HWLOC_OBJ_CORE));
    }
    char *list = NULL;
    hwloc_bitmap_list_asprintf(&list, cores);
    cells[0] = CELL(profile_text(profile, list ?: ""));
    cells[1] = CELL(hwloc_bitmap_weight(cores));
    free(list);
    hwloc_bitmap_free(cores);
}

static void add_threads(struct state *state, struct outcome *outcome, size_t input)
{
    struct profile *profile = outcome->profile;
    struct host host = find_host(state, profile, outcome->inputs->files.at[input].process);
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    for (size_t i = 0; i < state->by_input[input].count; i++) {
        const struct binding *binding = &state->by_input[input].at[i];
        const struct merged_thread *thread =
            &outcome->merged->processes.at[input].threads.at[binding->thread];
        union db_cell row[] = {CELL(outcome->first_thread_of_input[input] + binding->thread),
                               CELL(profile_text(profile, binding->cpus)),
                               CELL(CELL_NULL),
                               CELL(CELL_NULL),
                               CELL_REAL((double)thread->cpu_ns / 1e9),
                               CELL_REAL((double)binding->queued_ns / 1e9),
                               CELL(binding->samples),
                               CELL(binding->moves)};
        if (host.layout != DATABASE_NONE && hwloc_bitmap_list_sscanf(cpus, binding->cpus) == 0)
            describe_cores(row + 2, profile, state->layouts.at[host.layout].topology, cpus);
        profile_add_row(profile, TABLE_PLACEMENT, row);
    }
    hwloc_bitmap_free(cpus);
}

static int finish(void *argument, struct outcome *outcome, struct error *err)
{
    (void)err;
    struct state *state = argument;
    for (size_t input = 0; input < state->input_count; input++)
        if (state->by_input[input].count)
            add_threads(state, outcome, input);
    for (const struct host *host = state->hosts.at; host < state->hosts.at + state->hosts.count;
         host++) {
        if (host->layout == DATABASE_NONE)
            continue;
        hwloc_topology_t topology = state->layouts.at[host->layout].topology;
        union db_cell row[4] = {CELL(host->name), CELL(host->layout)};
        describe_cores(row + 2, outcome->profile, topology,
                       hwloc_topology_get_allowed_cpuset(topology));
        profile_add_row(outcome->profile, TABLE_HOST, row);
    }
    for (size_t id = 0; id < state->layouts.count; id++)
        FOR_EACH_CPU(cpu, state->layouts.at[id].topology)
        {
            union db_cell row[CPU_WIDTH] = {[CPU_LAYOUT] = CELL(id)};
            describe_cpu(row, state->layouts.at[id].topology, cpu);
            profile_add_row(outcome->profile, TABLE_CPU, row);
        }
    return 0;
}

static void free_state(void *argument)
{
    struct state *state = argument;
    for (size_t input = 0; input < state->input_count; input++) {
        for (size_t i = 0; i < state->by_input[input].count; i++)
            free(state->by_input[input].at[i].cpus);
        vec_free(&state->by_input[input]);
    }
    for (size_t i = 0; i < state->layouts.count; i++)
        hwloc_topology_destroy(state->layouts.at[i].topology);
    vec_free(&state->layouts);
    vec_free(&state->hosts);
    intern_free(&state->host_names);
    free(state->by_input);
    free(state);
}

const struct analysis placement_analysis = {
    .begin = begin, .collect = collect, .finish = finish, .free = free_state};
