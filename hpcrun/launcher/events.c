/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <unistd.h>

#include "hpcrun/launcher/machine.h"
#include "lib/base/alloc.h"

#define DEFAULT_TIME_PERIOD "5000"
#define DEFAULT_COUNTER_PERIOD "f300"
#define MAX_PERIOD 1e15

struct known_event {
    const char *names; /* the usual one first, then others, each ending with a space */
    uint32_t type;
    uint64_t config;
    enum metric_unit unit;
    const char *description;
};

#define CLOCK(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, UNIT_NANOSECONDS
#define SOFTWARE(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, UNIT_EVENTS
#define HARDWARE(config) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config, UNIT_EVENTS

static const struct known_event known_events[] = {
    {"CPUTIME ", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, UNIT_SECONDS,
     "CPU time, user and system; the period is in microseconds"},
    {"task-clock ", CLOCK(TASK_CLOCK), "CPU time; the period is in nanoseconds"},
    {"cpu-clock ", CLOCK(CPU_CLOCK), "the same"},
    {"page-faults faults ", SOFTWARE(PAGE_FAULTS), "page faults in user mode"},
    {"minor-faults page-faults-min ", SOFTWARE(PAGE_FAULTS_MIN), "those served from memory"},
    {"major-faults page-faults-maj ", SOFTWARE(PAGE_FAULTS_MAJ), "those that read a disk"},
    {"alignment-faults ", SOFTWARE(ALIGNMENT_FAULTS), "unaligned accesses fixed by the kernel"},
    {"cycles cpu-cycles ", HARDWARE(CPU_CYCLES), "CPU cycles"},
    {"instructions ", HARDWARE(INSTRUCTIONS), "instructions retired"},
    {"cache-references ", HARDWARE(CACHE_REFERENCES), "accesses to the last-level cache"},
    {"cache-misses ", HARDWARE(CACHE_MISSES), "misses in the last-level cache"},
    {"branches branch-instructions ", HARDWARE(BRANCH_INSTRUCTIONS), "branches retired"},
    {"branch-misses ", HARDWARE(BRANCH_MISSES), "branches mispredicted"},
    {"bus-cycles ", HARDWARE(BUS_CYCLES), "bus cycles"},
    {"ref-cycles ref-cpu-cycles ", HARDWARE(REF_CPU_CYCLES), "cycles at a constant frequency"},
    {"stalled-cycles-frontend ", HARDWARE(STALLED_CYCLES_FRONTEND), "cycles with nothing to issue"},
    {"stalled-cycles-backend ", HARDWARE(STALLED_CYCLES_BACKEND), "cycles with nothing retired"},
};

static const char *without_prefix(const char *name, const char *prefix)
{
    return strncasecmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

/* Takes any letter case, and libpfm4's spellings: perf::PERF_COUNT_SW_PAGE_FAULTS. */
static const struct known_event *find_event(const char *typed)
{
    typed = without_prefix(typed, "perf::");
    typed = without_prefix(without_prefix(typed, "PERF_COUNT_HW_"), "PERF_COUNT_SW_");
    char *name = alloc_format("%s ", typed);
    for (char *underscore; (underscore = strchr(name, '_'));)
        *underscore = '-';
    const struct known_event *found = NULL;
    for (size_t i = 0; i < COUNT_OF(known_events); i++)
        for (const char *at = known_events[i].names; *at; at = strchr(at, ' ') + 1)
            if (strncasecmp(at, name, strlen(name)) == 0)
                found = &known_events[i];
    free(name);
    return found;
}

/* Cuts ":p" to ":ppp" or ":P" off the name. Returns the precision, with 4 for the highest. */
static uint8_t cut_precision(char *name)
{
    char *colon = strrchr(name, ':');
    if (!colon || !colon[1] || (colon > name && colon[-1] == ':'))
        return 0;
    size_t level = strcmp(colon, ":P") == 0 ? 4 : strspn(colon + 1, "p");
    if (strcmp(colon, ":P") != 0 && (level > 3 || colon[1 + level]))
        return 0;
    *colon = '\0';
    return (uint8_t)level;
}

static int parse_period(struct event *event, const char *text, struct error *err)
{
    bool is_rate = *text == 'f' || *text == 'F';
    const char *digits = text + is_rate;
    char *end;
    double number = strtod(digits, &end);
    if (end == digits || *end || digits[strspn(digits, "0123456789.eE+-")] ||
        !(number > 0 && number <= MAX_PERIOD))
        return error_set(err,
                         "'%s' is not a period or a rate; write a positive number such as @5000 or "
                         "@1e6, or a rate such as @f200",
                         text);
    if (event->unit != UNIT_EVENTS) {
        double period_ns =
            is_rate ? 1e9 / number : number * (event->unit == UNIT_SECONDS ? 1e3 : 1);
        event->period =
            period_ns < 1 ? 1 : (uint64_t)(period_ns < MAX_PERIOD ? period_ns : MAX_PERIOD);
    } else if (number != (double)(uint64_t)number) {
        return error_set(err, "'%s' must be a whole number for a counter", text);
    } else if (is_rate) {
        uint64_t limit = machine_max_sample_rate();
        event->rate_hz = (uint64_t)number < limit ? (uint64_t)number : limit;
    } else {
        event->period = (uint64_t)number;
    }
    return 0;
}

static void describe(struct event *event, const struct known_event *known)
{
    event->source = known->unit == UNIT_EVENTS ? SOURCE_COUNTER : SOURCE_CPUTIME;
    event->unit = known->unit;
    event->perf_type = known->type;
    event->perf_config = known->config;
}

/* Returns 0 or an errno. */
static int try_event(const struct event *event)
{
    int fd = event_open(event, event->period);
    return fd < 0 ? -fd : close(fd);
}

static int add_event(struct settings *settings, char *name, const char *default_period,
                     struct error *err)
{
    char *at = strrchr(name, '@');
    if (at)
        *at = '\0';
    struct event event = {.precise_ip = cut_precision(name)};
    const struct known_event *known = find_event(name);
    if (!known)
        return error_set(err, "unknown event '%s'; %s", name,
                         strchr(name, ',') ? "give each event its own -e"
                                           : "`hpcrun -L` lists those that this machine has");
    describe(&event, known);
    snprintf(event.name, sizeof event.name, "%s", known->unit == UNIT_SECONDS ? "cputime" : name);
    const char *period = known->unit == UNIT_SECONDS ? DEFAULT_TIME_PERIOD
                                                     : default_period ?: DEFAULT_COUNTER_PERIOD;
    if (parse_period(&event, at ? at + 1 : period, err) < 0)
        return error_prefix(err, "event %s", name);
    if (event.precise_ip > 3)
        for (event.precise_ip = 3; event.precise_ip && try_event(&event);)
            event.precise_ip--;

    for (uint32_t i = 0; i < settings->event_count; i++)
        if (settings->events[i].unit == event.unit &&
            settings->events[i].perf_type == event.perf_type &&
            settings->events[i].perf_config == event.perf_config)
            return error_set(err, "event %s is given twice; keep one", name);
    if (settings->event_count == MAX_EVENTS)
        return error_set(err, "more than %d events; measure them in several runs", MAX_EVENTS);
    settings->events[settings->event_count++] = event;
    return 0;
}

int events_add(struct settings *settings, const char *list, const char *default_period,
               struct error *err)
{
    char *copy = alloc_text(list), *rest = copy;
    int rc = 0;
    for (char *name; rc == 0 && (name = strtok_r(rest, " ;\t\r\n", &rest));)
        rc = add_event(settings, name, default_period, err);
    free(copy);
    return rc;
}

static int explain_refusal(const struct event *event, int error, struct error *err)
{
    int paranoia = machine_perf_paranoia();
    if ((error == EACCES || error == EPERM) && paranoia > 2)
        error_set(err,
                  "kernel.perf_event_paranoid is %d, which forbids perf events; have it set to 2",
                  paranoia);
    else if (error == EACCES || error == EPERM || error == ENOSYS)
        error_set(err, "perf_event_open is forbidden here, as in many containers; have it allowed");
    else if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP)
        error_set(err, "this machine has no such counter, or cannot sample it%s; see `hpcrun -L`",
                  event->precise_ip ? " so precisely" : "");
    else
        error_set(err, "the kernel refuses it (%s); see `hpcrun -L`", strerror(error));
    struct error cause = *err;
    return error_set(err, "cannot measure %s: %s, or use -e CPUTIME", event->name, cause.text);
}

/* CPU time works without perf, at the rate of the kernel's tick. */
static int refusal_of(const struct event *event)
{
    return event->unit == UNIT_SECONDS ? 0 : try_event(event);
}

int events_check(const struct settings *settings, struct error *err)
{
    for (uint32_t i = 0; i < settings->event_count; i++) {
        int error = refusal_of(&settings->events[i]);
        if (error)
            return explain_refusal(&settings->events[i], error, err);
    }
    return 0;
}

void events_print_available(FILE *out)
{
    for (const struct known_event *known = known_events;
         known < known_events + COUNT_OF(known_events); known++) {
        struct event event = {.period = 1000000};
        describe(&event, known);
        if (!refusal_of(&event))
            fprintf(out, "%-24.*s %s\n", (int)strcspn(known->names, " "), known->names,
                    known->description);
    }
}
