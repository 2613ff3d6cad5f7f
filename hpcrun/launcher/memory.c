/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/memory.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "hpcrun/launcher/machine.h"
#include "hpcrun/launcher/translate.h"

#define DEFAULT_CALLS 1000
#define LOADS_PER_SECOND 300
#define PRECISE_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC)
#define MAX_INTERVAL 1e12

enum {
    DATACENTRIC,
    MEMLEAK,
    ALLOC,
    ALLOCS
};

static const struct {
    const char *name, *description;
} memory_events[] = {
    [DATACENTRIC] = {"DATACENTRIC", "allocations, first touch and cost by array, as --memory"},
    [MEMLEAK] = {"MEMLEAK", "every allocation, exactly"},
    [ALLOC] = {"ALLOC", "allocations, with one sample in @BYTES"},
    [ALLOCS] = {"ALLOCS", "allocations, with one sample in @COUNT calls"},
    {NULL, NULL},
};

void memory_list_events(event_visitor *visit, void *state)
{
    for (int i = 0; memory_events[i].name; i++)
        visit(state, memory_events[i].name, memory_events[i].description);
}

static int find_event(const char *name)
{
    for (int i = 0; memory_events[i].name; i++)
        if (strcasecmp(name, memory_events[i].name) == 0)
            return i;
    return -1;
}

bool memory_is_event(const char *name)
{
    return find_event(name) >= 0;
}

static int parse_interval(uint64_t *out, const char *name, const char *text, struct error *err)
{
    char *end;
    double number = strtod(text, &end);
    if (*end || !(number >= 1 && number <= MAX_INTERVAL) || number != (double)(uint64_t)number)
        return error_set(err, "event %s: '%s' is not a whole number from 1 to 1e12; try %s@4096",
                         name, text, name);
    *out = (uint64_t)number;
    return 0;
}

int memory_add_event(struct memory_settings *memory, const char *name, const char *period,
                     struct error *err)
{
    int event = find_event(name);
    if (period && (event == DATACENTRIC || event == MEMLEAK))
        return error_set(err, "event %s takes no period; to sample, use -e ALLOC@BYTES", name);
    if (event == DATACENTRIC) {
        memory->objects = true;
        return 0;
    }
    if (memory->tracking != TRACK_NONE)
        return error_set(err, "give only one of the events MEMLEAK, ALLOC and ALLOCS");
    memory->interval = event == ALLOCS ? DEFAULT_CALLS : 0;
    if (period && parse_interval(&memory->interval, name, period, err) < 0)
        return -1;
    memory->tracking = event == MEMLEAK || memory->interval == 1 ? TRACK_ALL
                       : event == ALLOC                          ? TRACK_BY_BYTES
                                                                 : TRACK_BY_CALLS;
    return 0;
}

/* A page fault has its address on any machine. Precise events have more, if the CPU can give it. */
static void ask_for_addresses(struct event *event)
{
    uint64_t config = event->terms[0].config;
    bool is_fault =
        event->terms[0].type == PERF_TYPE_SOFTWARE &&
        (config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
         config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    if (event->source != SOURCE_COUNTER || !(is_fault || event->precise_ip))
        return;
    struct event wider = *event;
    wider.sample_type |= is_fault ? PERF_SAMPLE_ADDR : PRECISE_FIELDS;
    if (translate_try(&wider) == 0)
        *event = wider;
}

/* Only beside the default event, so that it takes no counter that the user wants. */
static void add_load_event(struct settings *settings)
{
    struct event event;
    if (settings->event_count != 1 || settings->events[0].source != SOURCE_CPUTIME)
        return;
    settings->memory.spe_type = machine_spe_type();
    if (!machine_load_event(&event))
        return;
    event.rate_hz = LOADS_PER_SECOND;
    event.sample_type = PRECISE_FIELDS;
    event.first_counter = settings->events[0].term_count;
    if (translate_try(&event) == 0)
        settings->events[settings->event_count++] = event;
}

const char *memory_prepare(struct settings *settings)
{
    struct memory_settings *memory = &settings->memory;
    if (!memory->objects)
        return NULL;
    memory->tracking = memory->tracking ?: TRACK_BY_BYTES;
    for (uint32_t i = 0; i < settings->event_count; i++)
        ask_for_addresses(&settings->events[i]);
    add_load_event(settings);
    struct perf_event_attr attr = first_touch_attr();
    int fd = event_open(&attr);
    memory->first_touch = fd >= 0;
    if (fd < 0)
        return machine_why_forbidden(-fd, false) ?: "this kernel has none";
    close(fd);
    return NULL;
}
