/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/events.h"

#include <errno.h>
#include <string.h>

#include "hpcrun/launcher/hpctoolkit.h"
#include "hpcrun/launcher/listing.h"
#include "hpcrun/launcher/machine.h"
#include "hpcrun/launcher/memory.h"
#include "hpcrun/launcher/sets.h"
#include "hpcrun/launcher/translate.h"
#include "lib/base/alloc.h"

#define IO_EVENT "IO"
#define DEFAULT_TIME_PERIOD "5000"
#define DEFAULT_WALL_PERIOD "500"
#define DEFAULT_COUNTER_PERIOD "f300"
#define MAX_PERIOD 1e15
#define SEE_LIST "`hpcrun -L` lists the events that work here"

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

static int refuse(struct error *err, const char *name, const char *cause)
{
    struct error copy; /* the cause may be in `err` */
    error_set(&copy, "cannot measure %s: %s; or choose another event: " SEE_LIST, name, cause);
    *err = copy;
    return -1;
}

static int refuse_unknown(struct error *err, const char *name)
{
    if (strchr(name, ','))
        return error_set(err, "unknown event '%s'; give each event its own -e", name);
    char *nearest = listing_nearest(name);
    /* Without counters the libraries do not know the CPU's names, so this one may be right. */
    const char *excuse = translate_shortcoming() ?: machine_why_no_counters();
    if (*nearest)
        error_set(err, "unknown event '%s'; did you mean %s? " SEE_LIST, name, nearest);
    else if (excuse)
        error_set(err, "unknown event '%s'; " SEE_LIST " (if it is a hardware counter: %s)", name,
                  excuse);
    else
        error_set(err, "unknown event '%s'; " SEE_LIST, name);
    free(nearest);
    return -1;
}

static bool is_preset(const struct event *event)
{
    return strncasecmp(event->name, "PAPI_", strlen("PAPI_")) == 0;
}

/* Presets may share their counters, and still mean different things to whoever asks for both. */
static bool is_repeat(const struct event *old, const struct event *event)
{
    if (strcasecmp(old->name, event->name) == 0)
        return true;
    return event_counts_the_same(old, event) && !is_preset(old) && !is_preset(event);
}

static int keep_event(struct settings *settings, const struct event *event, struct error *err)
{
    uint32_t at = 0;
    while (at < settings->event_count && !is_repeat(&settings->events[at], event))
        at++;
    if (at < settings->event_count && event->is_implied)
        return 0;
    if (at < settings->event_count && !settings->events[at].is_implied)
        return error_set(err, "event %s is given twice; keep one", event->name);
    if (at == MAX_EVENTS)
        return error_set(err, "more than %d events; measure them in several runs", MAX_EVENTS);
    settings->events[at] = *event;
    settings->event_count += at == settings->event_count;

    uint32_t counters = 0;
    for (uint32_t i = 0; i < settings->event_count; i++) {
        settings->events[i].first_counter = (uint8_t)counters;
        counters += settings->events[i].term_count;
        if (counters > MAX_COUNTERS)
            return error_set(err,
                             "the events need more than %d counters; measure them in several runs",
                             MAX_COUNTERS);
    }
    return 0;
}

/* It is what tells running from blocked. */
static int imply_blocked_time(struct settings *settings, struct event event, struct error *err)
{
    if (event.source != SOURCE_REALTIME)
        return 0;
    strcpy(event.name, "blocktime");
    event.source = SOURCE_BLOCKTIME;
    event.is_implied = true;
    return keep_event(settings, &event, err);
}

static int add_io(struct settings *settings, const char *period, struct error *err)
{
    settings->io = true;
    return period ? error_set(err, "event IO takes no period, as it counts every call") : 0;
}

struct request {
    const char *period; /* after its @, or NULL */
    const char *default_period;
    bool is_implied;
};

static int add_event(struct settings *settings, const char *name, struct request request,
                     struct error *err)
{
    struct event event;
    enum lookup result = translate_event(&event, name, err);
    if (result == LOOKUP_UNKNOWN)
        return refuse_unknown(err, name);
    if (result == LOOKUP_REFUSED) {
        bool is_missing_preset = strstr(err->text, NO_SUCH_PRESET);
        return refuse(err, name,
                      (is_missing_preset ? machine_why_no_counters() : NULL) ?: err->text);
    }
    event.is_implied = request.is_implied;
    const char *usual = event.unit == UNIT_SECONDS ? DEFAULT_TIME_PERIOD
                                                   : request.default_period ?: DEFAULT_COUNTER_PERIOD;
    if (strcmp(event.name, "wall") == 0) {
        usual = DEFAULT_WALL_PERIOD;
        strcpy(event.name, "realtime");
    }
    if (parse_period(&event, request.period ?: usual, err) < 0)
        return error_prefix(err, "event %s", name);
    return keep_event(settings, &event, err) ?: imply_blocked_time(settings, event, err);
}

static int imply_cpu_time(struct settings *settings, struct error *err)
{
    for (uint32_t i = 0; i < settings->event_count; i++)
        if (settings->events[i].source == SOURCE_CPUTIME)
            return 0;
    return add_event(settings, "CPUTIME", (struct request){.is_implied = true}, err);
}

static int add_set(struct settings *settings, const char *name, struct request request,
                   struct error *err)
{
    char *members = sets_choose(sets_find(name)), *rest = members;
    int rc = *members ? imply_cpu_time(settings, err)
                      : refuse(err, name, machine_why_no_counters() ?: translate_shortcoming() ?: "no counters for it are known on this CPU");
    request.is_implied = true;
    for (char *member; rc == 0 && (member = strtok_r(rest, " ", &rest));)
        rc = add_event(settings, member, request, err);
    free(members);
    return rc;
}

static int add_pthread_wait(struct settings *settings, struct request request, struct error *err)
{
    if (request.period)
        return error_set(err,
                         "event " PTHREAD_WAIT_EVENT " takes no period, as it times every wait");
    settings->pthread_wait = true;
    return 0;
}

static bool counts_in_kernel(const struct event *event)
{
    return event->term_count && event->terms[event->term_count - 1].in_kernel;
}

static int add_by_name(struct settings *settings, const char *name, struct request request,
                       struct error *err)
{
    const char *refusal = hpctoolkit_event_refusal(name);
    if (refusal)
        return error_set(err, "HPCToolkit's event %s is not supported: %s", name, refusal);
    /* Every run measures OpenMP's waits, and NONE asks for nothing. */
    if (strcasecmp(name, "OMP_IDLE") == 0 || strcasecmp(name, "OMP_MUTEX") == 0 ||
        strcasecmp(name, "NONE") == 0)
        return 0;
    if (strcasecmp(name, "WALLCLOCK") == 0) /* what it meant in HPCToolkit, despite the name */
        return add_event(settings, "CPUTIME", request, err);
    if (strcasecmp(name, IO_EVENT) == 0)
        return add_io(settings, request.period, err);
    if (memory_is_event(name))
        return memory_add_event(&settings->memory, name, request.period, err);
    if (strcasecmp(name, PTHREAD_WAIT_EVENT) == 0)
        return add_pthread_wait(settings, request, err);
    return (sets_find(name) ? add_set : add_event)(settings, name, request, err);
}

int events_add(struct settings *settings, const char *list, const char *default_period,
               struct error *err)
{
    char *copy = alloc_text(list), *rest = copy;
    int rc = 0;
    for (char *name; rc == 0 && (name = strtok_r(rest, " ;\t\r\n", &rest));) {
        char *at = strrchr(name, '@');
        if (at)
            *at = '\0';
        rc = add_by_name(settings, name,
                         (struct request){at ? at + 1 : NULL, default_period, false}, err);
    }
    free(copy);
    /* The signals of CPU time's ticks are what finds the calls that enter the kernel. */
    for (uint32_t i = 0; rc == 0 && i < settings->event_count; i++)
        if (counts_in_kernel(&settings->events[i]))
            rc = imply_cpu_time(settings, err);
    return rc;
}

void events_list_hooked(event_visitor *visit, void *state)
{
    visit(state, IO_EVENT, "bytes, calls and time of reading and writing, by call path and file");
    memory_list_events(visit, state);
    visit(state, PTHREAD_WAIT_EVENT, "waiting for pthread mutexes, and who held them");
}

static const char *why_refused(const struct event *event, int error)
{
    const char *cause = machine_why_forbidden(error, counts_in_kernel(event));
    if (!cause && translate_is_hardware(&event->terms[0]))
        cause = machine_why_no_counters();
    if (cause)
        return cause;
    if (error != ENOENT && error != ENODEV && error != EOPNOTSUPP && error != EINVAL)
        return strerror(error);
    return event->precise_ip
               ? "this CPU cannot sample it so precisely; :P takes the best that it has"
               : "this CPU has no such counter, or cannot sample it";
}

int events_check(const struct settings *settings, struct error *err)
{
    translate_finish();
    for (uint32_t i = 0; i < settings->event_count; i++) {
        const struct event *event = &settings->events[i];
        int error = translate_try(event);
        if (error)
            return refuse(err, event->name, why_refused(event, error));
    }
    return 0;
}
