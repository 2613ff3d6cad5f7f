/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/memory.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "hpcrun/launcher/machine.h"
#include "hpcrun/launcher/translate.h"

#define DEFAULT_CALLS 1000
#define MAX_INTERVAL 1e12

enum {
    DATACENTRIC,
    MEMLEAK,
    ALLOC,
    ALLOCS
};

const struct memory_event memory_events[] = {
    [DATACENTRIC] = {"DATACENTRIC", "allocations, first touch and cost by array, as --memory"},
    [MEMLEAK] = {"MEMLEAK", "every allocation, exactly"},
    [ALLOC] = {"ALLOC", "allocations, with one sample in @BYTES"},
    [ALLOCS] = {"ALLOCS", "allocations, with one sample in @COUNT calls"},
    {NULL, NULL},
};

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
    wider.sample_type |=
        PERF_SAMPLE_ADDR | (is_fault ? 0 : PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC);
    if (translate_try(&wider) == 0)
        *event = wider;
}

const char *memory_prepare(struct settings *settings)
{
    struct memory_settings *memory = &settings->memory;
    if (!memory->objects)
        return NULL;
    memory->tracking = memory->tracking ?: TRACK_BY_BYTES;
    for (uint32_t i = 0; i < settings->event_count; i++)
        ask_for_addresses(&settings->events[i]);
    struct perf_event_attr attr = first_touch_attr();
    int fd = event_open(&attr);
    memory->first_touch = fd >= 0;
    if (fd < 0)
        return machine_why_forbidden(-fd, false) ?: "this kernel has none";
    close(fd);
    return NULL;
}
