/* SPDX-License-Identifier: BSD-3-Clause */
/* HPCToolkit's options have one dash and several letters, as in -nu, so getopt cannot read them. */
#include "hpcrun/launcher/options.h"

#include <string.h>

#include "hpcrun/launcher/events.h"
#include "lib/base/alloc.h"
#include "lib/base/duration.h"

#define MIN_STATS_INTERVAL_NS 100000000

const char options_help[] =
    "Usage: [mpirun ...] hpcrun [OPTION]... PROGRAM [ARGUMENT]...\n"
    "Runs an unmodified program and samples the call stacks of all its threads.\n"
    "\n"
    "  -e, --event EVENT[@PERIOD|@fRATE]\n"
    "                          what to sample; may be repeated (default CPUTIME@f200)\n"
    "                          ready-made sets of counters: ipc, cache, branch, flops\n"
    "                          PTHREAD_WAIT adds waiting for pthread mutexes\n"
    "                          REALTIME includes blocked time; IO counts reads and writes\n"
    "  -c, --count PERIOD|fRATE\n"
    "                          for perf events that have no @ (default f300)\n"
    "  -o, --output DIR        where to write (default hpctoolkit-PROGRAM-measurements)\n"
    "  -r, --retain-recursion  keep every frame of a function that calls itself\n"
    "  -t, --trace             keep the time of every sample, not only of a selection\n"
    "      --memory            also allocations, first touch, and cost by array;\n"
    "                          -e MEMLEAK tracks every allocation, and no more\n"
    "  -ds, --delay-sampling   begin stopped, until the program calls plumbline_start\n"
    "      --start-after TIME  measure nothing before then: 30, 250ms, 5m, 1.5h\n"
    "      --duration TIME     measure for no longer than that\n"
    "      --stats-interval MS how often to poll memory use and the like: at least 100,\n"
    "                          or 0 for never (default 200, and longer as the run goes on)\n"
    "      --stats-smaps       also poll proportional memory, which is slow to read\n"
    "      --stats-neighbours  also list each node's other processes at the start\n"
    "  -L, --list-events [PATTERN]\n"
    "                          list the events that this machine can sample\n"
    "      --show-events       print the perf codes of the -e events, and run nothing\n"
    "  -h, --help              print this help\n"
    "  -V, --version           print the version\n"
    "\n"
    "Then: hpcview report DIR\n";

struct parsed {
    struct options *options;
    struct settings *settings;
    VEC(const char *) event_lists;
    const char *default_period;
    const char *start_after, *duration;
    const char *stats_interval;
};

enum option_id {
    OPTION_EVENT,
    OPTION_COUNT,
    OPTION_OUTPUT,
    OPTION_RETAIN_RECURSION,
    OPTION_TRACE,
    OPTION_MEMORY,
    OPTION_DELAY_SAMPLING,
    OPTION_START_AFTER,
    OPTION_DURATION,
    OPTION_STATS_INTERVAL,
    OPTION_STATS_SMAPS,
    OPTION_STATS_NEIGHBOURS,
    OPTION_LIST_EVENTS,
    OPTION_SHOW_EVENTS,
    OPTION_HELP,
    OPTION_VERSION,
};

static const struct option_spec {
    const char *names[3];
    bool takes_value;
    const char *variable;
} specs[] = {
    [OPTION_EVENT] = {{"-e", "--event"}, true, NULL},
    [OPTION_COUNT] = {{"-c", "--count"}, true, "HPCRUN_PERF_COUNT"},
    [OPTION_OUTPUT] = {{"-o", "--output"}, true, "HPCRUN_OUT_PATH"},
    [OPTION_RETAIN_RECURSION] = {{"-r", "--retain-recursion"}, false, "HPCRUN_RETAIN_RECURSION"},
    [OPTION_TRACE] = {{"-t", "--trace"}, false, "HPCRUN_TRACE"},
    [OPTION_MEMORY] = {{"--memory"}, false, NULL},
    [OPTION_DELAY_SAMPLING] = {{"-ds", "--delay-sampling"}, false, "HPCRUN_DELAY_SAMPLING"},
    [OPTION_START_AFTER] = {{"--start-after"}, true, NULL},
    [OPTION_DURATION] = {{"--duration"}, true, NULL},
    [OPTION_STATS_INTERVAL] = {{"--stats-interval"}, true, NULL},
    [OPTION_STATS_SMAPS] = {{"--stats-smaps"}, false, NULL},
    [OPTION_STATS_NEIGHBOURS] = {{"--stats-neighbours", "--stats-neighbors"}, false, NULL},
    [OPTION_LIST_EVENTS] = {{"-L", "-l", "--list-events"}, false, NULL},
    [OPTION_SHOW_EVENTS] = {{"--show-events"}, false, NULL},
    [OPTION_HELP] = {{"-h", "-help", "--help"}, false, NULL},
    [OPTION_VERSION] = {{"-V", "-version", "--version"}, false, NULL},
};

static void apply(struct parsed *parsed, enum option_id id, const char *value)
{
    switch (id) {
    case OPTION_EVENT:
        vec_push(&parsed->event_lists, value);
        break;
    case OPTION_COUNT:
        parsed->default_period = value;
        break;
    case OPTION_OUTPUT:
        parsed->options->directory = value;
        break;
    case OPTION_RETAIN_RECURSION:
        parsed->settings->retain_recursion = true;
        break;
    case OPTION_TRACE:
        parsed->settings->trace = true;
        break;
    case OPTION_MEMORY:
        parsed->settings->memory.objects = true;
        break;
    case OPTION_DELAY_SAMPLING:
        parsed->settings->begin_stopped = true;
        break;
    case OPTION_START_AFTER:
        parsed->start_after = value;
        break;
    case OPTION_DURATION:
        parsed->duration = value;
        break;
    case OPTION_STATS_INTERVAL:
        parsed->stats_interval = value;
        break;
    case OPTION_STATS_SMAPS:
        parsed->settings->statistics.smaps = true;
        break;
    case OPTION_STATS_NEIGHBOURS:
        parsed->settings->statistics.neighbours = true;
        break;
    case OPTION_LIST_EVENTS:
        parsed->options->action = ACTION_LIST_EVENTS;
        break;
    case OPTION_SHOW_EVENTS:
        parsed->options->action = ACTION_SHOW_EVENTS;
        break;
    case OPTION_HELP:
        parsed->options->action = ACTION_HELP;
        break;
    case OPTION_VERSION:
        parsed->options->action = ACTION_VERSION;
        break;
    }
}

static void apply_variables(struct parsed *parsed)
{
    for (size_t id = 0; id < COUNT_OF(specs); id++) {
        const char *value = specs[id].variable ? getenv(specs[id].variable) : NULL;
        if (value && *value && (specs[id].takes_value || strcmp(value, "0") != 0))
            apply(parsed, id, value);
    }
}

static const struct option_spec *find_spec(const char *word, size_t length)
{
    for (const struct option_spec *spec = specs; spec < specs + COUNT_OF(specs); spec++)
        for (size_t i = 0; i < COUNT_OF(spec->names) && spec->names[i]; i++)
            if (strlen(spec->names[i]) == length && strncmp(spec->names[i], word, length) == 0)
                return spec;
    return NULL;
}

static int apply_words(struct parsed *parsed, char **words, struct error *err)
{
    for (; *words && **words == '-' && strcmp(*words, "--") != 0; words++) {
        const char *word = *words, *equals = word[1] == '-' ? strchr(word, '=') : NULL;
        const struct option_spec *spec =
            find_spec(word, equals ? (size_t)(equals - word) : strlen(word));
        if (!spec || (equals && !spec->takes_value))
            return error_set(err, "unknown option '%s'; `hpcrun --help` lists the options", word);
        const char *value = !spec->takes_value ? "1" : equals ? equals + 1 : *++words;
        if (!value || !*value)
            return error_set(err, "%s needs a value; see `hpcrun --help`", word);
        apply(parsed, (enum option_id)(spec - specs), value);
    }
    parsed->options->command = words + (*words && strcmp(*words, "--") == 0);
    return 0;
}

static int apply_window(const struct parsed *parsed, struct error *err)
{
    struct settings *settings = parsed->settings;
    const char *after = parsed->start_after, *duration = parsed->duration;
    if (after && !duration_parse(&settings->start_after_ns, after))
        return error_set(err, "--start-after takes " DURATION_EXAMPLES ", not '%s'", after);
    if (duration && (!duration_parse(&settings->duration_ns, duration) || !settings->duration_ns))
        return error_set(err, "--duration takes " DURATION_EXAMPLES ", not '%s'", duration);
    return 0;
}

static int apply_stats_interval(const struct parsed *parsed, struct error *err)
{
    struct statistics_settings *statistics = &parsed->settings->statistics;
    const char *typed = parsed->stats_interval;
    if (!typed)
        return 0;
    char *text = alloc_format("%s%s", typed, typed[strspn(typed, "0123456789.")] ? "" : "ms");
    bool is_time = duration_parse(&statistics->interval_ns, text);
    free(text);
    statistics->is_off = !statistics->interval_ns;
    if (!is_time || (!statistics->is_off && statistics->interval_ns < MIN_STATS_INTERVAL_NS))
        return error_set(
            err, "--stats-interval takes milliseconds, at least 100, or 0 for none; not '%s'",
            typed);
    if (statistics->is_off && statistics->smaps)
        return error_set(err, "--stats-smaps needs polling, which --stats-interval 0 turns off");
    return 0;
}

int options_parse(struct options *out, struct settings *settings, char **argv, struct error *err)
{
    *out = (struct options){0};
    struct parsed parsed = {.options = out, .settings = settings};
    apply_variables(&parsed);
    int rc = apply_words(&parsed, argv + 1, err) ?: apply_window(&parsed, err) ?: apply_stats_interval(&parsed, err);
    for (size_t i = 0; rc == 0 && i < parsed.event_lists.count; i++)
        rc = events_add(settings, parsed.event_lists.at[i], parsed.default_period, err);
    vec_free(&parsed.event_lists);
    if (rc < 0 || out->action != ACTION_MEASURE)
        return rc;
    if (!*out->command)
        return error_set(err, "no program to run; try `hpcrun ./program`, or `hpcrun --help`");
    return settings->event_count ? 0 : events_add(settings, "CPUTIME", NULL, err);
}
