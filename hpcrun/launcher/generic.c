/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/generic.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/alloc.h"

struct known_event {
    const char *names; /* the usual one first, then others, each ending with a space */
    enum source_kind source;
    enum metric_unit unit;
    uint32_t type;
    uint64_t config;
    enum modes modes;
    const char *description;
};

#define CLOCK(config, unit) SOURCE_CPUTIME, unit, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, 0
#define WALL_CLOCK(source) source, UNIT_SECONDS, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 0
#define COUNTER(type, config, modes) SOURCE_COUNTER, UNIT_EVENTS, type, config, modes
#define SOFTWARE(config) COUNTER(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, 0)
#define SCHEDULER(config) COUNTER(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, MODE_KERNEL)
#define HARDWARE(config) COUNTER(PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config, 0)

static const struct known_event known_events[] = {
    {"CPUTIME ", CLOCK(TASK_CLOCK, UNIT_SECONDS),
     "CPU time, user and system; the period is in microseconds"},
    {"REALTIME ", WALL_CLOCK(SOURCE_REALTIME),
     "wall time, running or blocked; the period is in microseconds"},
    {"wall ", WALL_CLOCK(SOURCE_REALTIME), "REALTIME, with a period of 500 unless one is given"},
    {"BLOCKTIME ", WALL_CLOCK(SOURCE_BLOCKTIME), "the blocked part of wall time"},
    {"task-clock ", CLOCK(TASK_CLOCK, UNIT_NANOSECONDS), "CPU time; the period is in nanoseconds"},
    {"cpu-clock ", CLOCK(CPU_CLOCK, UNIT_NANOSECONDS), "CPU time, as task-clock"},
    {"page-faults faults ", SOFTWARE(PAGE_FAULTS), "page faults"},
    {"minor-faults page-faults-min ", SOFTWARE(PAGE_FAULTS_MIN), "page faults served from memory"},
    {"major-faults page-faults-maj ", SOFTWARE(PAGE_FAULTS_MAJ), "page faults that read a disk"},
    {"alignment-faults ", SOFTWARE(ALIGNMENT_FAULTS), "unaligned accesses fixed by the kernel"},
    {"emulation-faults ", SOFTWARE(EMULATION_FAULTS), "instructions emulated by the kernel"},
    {"context-switches cs ", SCHEDULER(CONTEXT_SWITCHES), "times that a thread left its CPU"},
    {"cpu-migrations migrations ", SCHEDULER(CPU_MIGRATIONS), "moves to another CPU"},
    {"cycles cpu-cycles ", HARDWARE(CPU_CYCLES), "CPU cycles"},
    {"instructions ", HARDWARE(INSTRUCTIONS), "instructions retired"},
    {"cache-references ", HARDWARE(CACHE_REFERENCES), "accesses to the last-level cache"},
    {"cache-misses ", HARDWARE(CACHE_MISSES), "misses in the last-level cache"},
    {"branches branch-instructions ", HARDWARE(BRANCH_INSTRUCTIONS), "branches retired"},
    {"branch-misses ", HARDWARE(BRANCH_MISSES), "branches mispredicted"},
    {"bus-cycles ", HARDWARE(BUS_CYCLES), "bus cycles"},
    {"ref-cycles ref-cpu-cycles ", HARDWARE(REF_CPU_CYCLES), "cycles at a constant frequency"},
    {"stalled-cycles-frontend idle-cycles-frontend ", HARDWARE(STALLED_CYCLES_FRONTEND),
     "cycles with nothing to issue"},
    {"stalled-cycles-backend idle-cycles-backend ", HARDWARE(STALLED_CYCLES_BACKEND),
     "cycles with nothing retired"},
};

/* Both in the order of the kernel's enumerations. An operation's misses follow its accesses. */
static const char *const caches[][2] = {
    {"L1-dcache", "level 1 data cache"},
    {"L1-icache", "level 1 instruction cache"},
    {"LLC", "last-level cache"},
    {"dTLB", "data TLB"},
    {"iTLB", "instruction TLB"},
    {"branch", "branch predictor"},
    {"node", "local memory"},
};
static const char *const operations[] = {"loads",        "load-misses", "stores",
                                         "store-misses", "prefetches",  "prefetch-misses"};

#define CACHE_EVENTS (COUNT_OF(caches) * COUNT_OF(operations))

struct cache_event {
    char name[48], description[64];
    uint64_t config;
};

static struct cache_event cache_event(size_t index)
{
    size_t cache = index / COUNT_OF(operations), operation = index % COUNT_OF(operations);
    struct cache_event event = {.config = cache | operation / 2 << 8 | operation % 2 << 16};
    snprintf(event.name, sizeof event.name, "%s-%s", caches[cache][0], operations[operation]);
    snprintf(event.description, sizeof event.description, "%s of the %s", operations[operation],
             caches[cache][1]);
    return event;
}

static const char *without_prefix(const char *name, const char *prefix)
{
    return strncasecmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

static bool has_name(const struct known_event *known, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = known->names; *at; at = strchr(at, ' ') + 1)
        if (strncasecmp(at, name, length) == 0 && at[length] == ' ')
            return true;
    return false;
}

static bool find(struct known_event *out, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_events); i++)
        if (has_name(&known_events[i], name))
            return *out = known_events[i], true;
    *out = (struct known_event){NULL, COUNTER(PERF_TYPE_HW_CACHE, 0, 0), NULL};
    for (size_t i = 0; i < CACHE_EVENTS; i++)
        if (strcasecmp(cache_event(i).name, name) == 0)
            return out->config = cache_event(i).config, true;
    if (*name != 'r' && *name != 'R')
        return false;
    const char *digits = without_prefix(name + 1, "0x");
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    out->type = PERF_TYPE_RAW;
    out->config = strtoull(digits, NULL, 16);
    return length >= 1 && length <= 16 && !digits[length];
}

bool generic_translate(struct translation *out, const char *name)
{
    name = without_prefix(name, "perf::");
    char *plain =
        alloc_text(without_prefix(without_prefix(name, "PERF_COUNT_HW_"), "PERF_COUNT_SW_"));
    for (char *underscore; (underscore = strchr(plain, '_'));)
        *underscore = '-';
    struct known_event known;
    bool found = find(&known, plain);
    free(plain);
    if (found)
        *out = (struct translation){
            .event = {.source = known.source,
                      .unit = known.unit,
                      .term_count = 1,
                      .terms = {{.type = known.type, .config = known.config, .weight = 1}}},
            .modes = known.modes,
            .suits_every_core = true,
        };
    return found;
}

void generic_list(event_visitor *visit, void *state)
{
    for (size_t i = 0; i < COUNT_OF(known_events); i++) {
        const char *names = known_events[i].names;
        char *name = alloc_format("%.*s", (int)strcspn(names, " "), names);
        visit(state, name, known_events[i].description);
        free(name);
    }
    for (size_t i = 0; i < CACHE_EVENTS; i++) {
        struct cache_event event = cache_event(i);
        visit(state, event.name, event.description);
    }
}
