/* SPDX-License-Identifier: BSD-3-Clause */
/* HPCToolkit's options have one dash and several letters, as in -nu, so getopt cannot read them. */
#include "hpcrun/launcher/options.h"

#include <string.h>

#include "hpcrun/launcher/events.h"
#include "hpcrun/launcher/hpctoolkit.h"
#include "hpcrun/launcher/subset.h"
#include "lib/base/alloc.h"
#include "lib/base/duration.h"

#define MIN_STATS_INTERVAL_NS 100000000
#define NO_PYTHON_FRAMES "stacks show the interpreter's own functions; run without it"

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
    "  -f, --process-fraction FRACTION\n"
    "                          measure each process with this probability: 0.25, 1/4\n"
    "  -olr, --only-local-ranks LIST\n"
    "                          measure only these ranks of each node: 0 or 0-3,8\n"
    "      --omp-serial-only   leave out the samples in OpenMP's parallel regions\n"
    "  -nu, --no-unwind        record the sampled function, and not its callers\n"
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
    "HPCToolkit's other options are accepted too; see `man hpcrun`.\n"
    "Then: hpcview report DIR\n";

enum option_id {
    OPTION_EVENT,
    OPTION_COUNT,
    OPTION_OUTPUT,
    OPTION_RETAIN_RECURSION,
    OPTION_TRACE,
    OPTION_TRACE_MORE,
    OPTION_MEMORY,
    OPTION_MEMLEAK_PROB,
    OPTION_DELAY_SAMPLING,
    OPTION_START_AFTER,
    OPTION_DURATION,
    OPTION_PROCESS_FRACTION,
    OPTION_LOCAL_RANKS,
    OPTION_IGNORE_THREAD,
    OPTION_OMP_SERIAL_ONLY,
    OPTION_NO_UNWIND,
    OPTION_ATTRIBUTION,
    OPTION_CONTROL_KNOB,
    OPTION_ABORT_TIMEOUT,
    OPTION_STATS_INTERVAL,
    OPTION_STATS_SMAPS,
    OPTION_STATS_NEIGHBOURS,
    OPTION_LIST_EVENTS,
    OPTION_SHOW_EVENTS,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_KINDS
};

static const struct option_spec {
    const char *names[3];
    bool takes_value;
    const char *variable;
} specs[OPTION_KINDS] = {
    [OPTION_EVENT] = {{"-e", "--event"}, true, NULL},
    [OPTION_COUNT] = {{"-c", "--count"}, true, "HPCRUN_PERF_COUNT"},
    [OPTION_OUTPUT] = {{"-o", "--output"}, true, "HPCRUN_OUT_PATH"},
    [OPTION_RETAIN_RECURSION] = {{"-r", "--retain-recursion"}, false, "HPCRUN_RETAIN_RECURSION"},
    [OPTION_TRACE] = {{"-t", "--trace"}, false, "HPCRUN_TRACE"},
    [OPTION_TRACE_MORE] = {{"-tt", "--ttrace"}, false, NULL},
    [OPTION_MEMORY] = {{"--memory"}, false, NULL},
    [OPTION_MEMLEAK_PROB] = {{"-mp", "--memleak-prob"}, true, "HPCRUN_MEMLEAK_PROB"},
    [OPTION_DELAY_SAMPLING] = {{"-ds", "--delay-sampling"}, false, "HPCRUN_DELAY_SAMPLING"},
    [OPTION_START_AFTER] = {{"--start-after"}, true, NULL},
    [OPTION_DURATION] = {{"--duration"}, true, NULL},
    [OPTION_PROCESS_FRACTION] = {{"-f", "-fp", "--process-fraction"},
                                 true,
                                 "HPCRUN_PROCESS_FRACTION"},
    [OPTION_LOCAL_RANKS] = {{"-olr", "--only-local-ranks"}, true, "HPCRUN_LOCAL_RANKS"},
    [OPTION_IGNORE_THREAD] = {{NULL}, true, "HPCRUN_IGNORE_THREAD"},
    [OPTION_OMP_SERIAL_ONLY] = {{"--omp-serial-only"}, false, "HPCRUN_OMP_SERIAL_ONLY"},
    [OPTION_NO_UNWIND] = {{"-nu", "--no-unwind"}, false, "HPCRUN_NO_UNWIND"},
    [OPTION_ATTRIBUTION] = {{"-a", "--attribution"}, true, NULL},
    [OPTION_CONTROL_KNOB] = {{"-ck", "--control-knob"}, true, NULL},
    [OPTION_ABORT_TIMEOUT] = {{NULL}, true, "HPCRUN_ABORT_TIMEOUT"},
    [OPTION_STATS_INTERVAL] = {{"--stats-interval"}, true, NULL},
    [OPTION_STATS_SMAPS] = {{"--stats-smaps"}, false, NULL},
    [OPTION_STATS_NEIGHBOURS] = {{"--stats-neighbours", "--stats-neighbors"}, false, NULL},
    [OPTION_LIST_EVENTS] = {{"-L", "-l", "--list-events"}, false, NULL},
    [OPTION_SHOW_EVENTS] = {{"--show-events"}, false, NULL},
    [OPTION_HELP] = {{"-h", "-help", "--help"}, false, NULL},
    [OPTION_VERSION] = {{"-V", "-version", "--version"}, false, NULL},
};

/* An option on the command line outranks its variable, and the last of a repeated one counts. */
struct parsed {
    const char *given[OPTION_KINDS]; /* each one's value, "1" for a switch, or NULL */
    VEC(const char *) event_lists;
    struct settings *settings;
};

/* As in HPCToolkit, only a number other than 0 turns a switch on. */
static bool is_switched_on(const char *variable)
{
    const char *value = getenv(variable) ?: "";
    char *end;
    long number = strtol(value, &end, 10);
    if (*value && end == value && environment_rank() <= 0)
        say("warning: %s=%s counts as off; set it to 1 or 0", variable, value);
    return number != 0;
}

static void read_variables(struct parsed *parsed)
{
    for (size_t id = 0; id < OPTION_KINDS; id++) {
        const char *value = specs[id].variable ? getenv(specs[id].variable) : NULL;
        if (value && *value && (specs[id].takes_value || is_switched_on(specs[id].variable)))
            parsed->given[id] = value;
    }
}

static int refuse_variables(struct error *err)
{
    if (is_switched_on("HPCRUN_LOGICAL_PYTHON"))
        return error_set(err, "HPCRUN_LOGICAL_PYTHON is not supported: " NO_PYTHON_FRAMES);
    if (is_switched_on("HPCRUN_WAIT"))
        return error_set(err, "HPCRUN_WAIT is not supported: %s",
                         hpctoolkit_find_option("--debug")->refusal);
    return 0;
}

/* In HPCToolkit's release of 2022, -a named a plug-in of its runtime. */
static int take_attribution(struct parsed *parsed, const char *name, const char *value,
                            struct error *err)
{
    if (strcasecmp(value, "python") == 0)
        return error_set(err, "%s python is not supported: " NO_PYTHON_FRAMES, name);
    if (strcasecmp(value, "flat") == 0)
        parsed->given[OPTION_NO_UNWIND] = "1";
    else if (strcmp(name, "-a") != 0)
        return error_set(err, "%s takes flat, not '%s'", name, value);
    return 0;
}

static int take(struct parsed *parsed, enum option_id id, const char *name, const char *value,
                struct error *err)
{
    parsed->given[id] = value;
    if (id == OPTION_EVENT)
        vec_push(&parsed->event_lists, value);
    if (id == OPTION_ATTRIBUTION)
        return take_attribution(parsed, name, value, err);
    return id == OPTION_CONTROL_KNOB ? subset_apply_knobs(parsed->settings, value, err) : 0;
}

static const struct option_spec *find_spec(const char *name)
{
    for (const struct option_spec *spec = specs; spec < specs + OPTION_KINDS; spec++)
        for (size_t i = 0; i < COUNT_OF(spec->names) && spec->names[i]; i++)
            if (strcmp(spec->names[i], name) == 0)
                return spec;
    return NULL;
}

/* `words` begins with the option, of which `name` is the part before any '='. Returns how many
 * words it took, or -1. */
static int read_option(struct parsed *parsed, const char *name, char **words, struct error *err)
{
    const struct option_spec *spec = find_spec(name);
    const struct foreign_option *foreign = hpctoolkit_find_option(name);
    const char *attached = words[0][strlen(name)] ? words[0] + strlen(name) + 1 : NULL;
    bool takes_value = spec ? spec->takes_value : foreign && foreign->takes_value;
    if ((!spec && !foreign) || (attached && !takes_value))
        return error_set(err, "unknown option '%s'; `hpcrun --help` lists the options", words[0]);
    if (foreign && foreign->refusal)
        return error_set(err, "HPCToolkit's %s is not supported: %s", name, foreign->refusal);
    const char *value = takes_value ? attached ?: words[1] : "1";
    if (!value || !*value)
        return error_set(err, "%s needs a value; see `hpcrun --help`", words[0]);
    if (spec && take(parsed, (enum option_id)(spec - specs), name, value, err) < 0)
        return -1;
    return takes_value && !attached ? 2 : 1;
}

static int read_words(struct parsed *parsed, char ***command, char **words, struct error *err)
{
    while (*words && **words == '-' && strcmp(*words, "--") != 0) {
        char *name =
            alloc_format("%.*s", (int)strcspn(*words, (*words)[1] == '-' ? "=" : ""), *words);
        int taken = read_option(parsed, name, words, err);
        free(name);
        if (taken < 0)
            return -1;
        words += taken;
    }
    *command = words + (*words && strcmp(*words, "--") == 0);
    return 0;
}

static void apply_switches(struct settings *settings, const char *const *given)
{
    settings->retain_recursion = given[OPTION_RETAIN_RECURSION];
    settings->trace = given[OPTION_TRACE] || given[OPTION_TRACE_MORE];
    settings->memory.objects = given[OPTION_MEMORY];
    settings->begin_stopped = given[OPTION_DELAY_SAMPLING];
    settings->omp_serial_only = given[OPTION_OMP_SERIAL_ONLY];
    settings->statistics.smaps = given[OPTION_STATS_SMAPS];
    settings->statistics.neighbours = given[OPTION_STATS_NEIGHBOURS];
    if (given[OPTION_NO_UNWIND])
        settings->max_depth = 1;
}

static int apply_times(struct options *out, struct settings *settings, const char *const *given,
                       struct error *err)
{
    const char *after = given[OPTION_START_AFTER], *duration = given[OPTION_DURATION];
    const char *timeout = given[OPTION_ABORT_TIMEOUT];
    if (after && !duration_parse(&settings->start_after_ns, after))
        return error_set(err, "--start-after takes " DURATION_EXAMPLES ", not '%s'", after);
    if (duration && (!duration_parse(&settings->duration_ns, duration) || !settings->duration_ns))
        return error_set(err, "--duration takes " DURATION_EXAMPLES ", not '%s'", duration);
    if (timeout && !duration_parse(&out->timeout_ns, timeout))
        return error_set(err, "HPCRUN_ABORT_TIMEOUT takes " DURATION_EXAMPLES ", not '%s'",
                         timeout);
    return 0;
}

static int apply_stats_interval(struct statistics_settings *statistics, const char *typed,
                                struct error *err)
{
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

static int apply_events(const struct parsed *parsed, struct error *err)
{
    const char *period = parsed->given[OPTION_COUNT];
    if (!parsed->event_lists.count)
        return events_add(parsed->settings, getenv("HPCRUN_EVENT_LIST") ?: "", period, err);
    for (size_t i = 0; i < parsed->event_lists.count; i++)
        if (events_add(parsed->settings, parsed->event_lists.at[i], period, err) < 0)
            return -1;
    return 0;
}

static int apply(struct options *out, const struct parsed *parsed, struct error *err)
{
    struct settings *settings = parsed->settings;
    const char *const *given = parsed->given;
    out->directory = given[OPTION_OUTPUT];
    out->action = given[OPTION_HELP]          ? ACTION_HELP
                  : given[OPTION_VERSION]     ? ACTION_VERSION
                  : given[OPTION_LIST_EVENTS] ? ACTION_LIST_EVENTS
                  : given[OPTION_SHOW_EVENTS] ? ACTION_SHOW_EVENTS
                                              : ACTION_MEASURE;
    if (out->action != ACTION_MEASURE && out->action != ACTION_SHOW_EVENTS)
        return 0;
    apply_switches(settings, given);
    if (refuse_variables(err) < 0 || apply_times(out, settings, given, err) < 0 ||
        apply_stats_interval(&settings->statistics, given[OPTION_STATS_INTERVAL], err) < 0 ||
        apply_events(parsed, err) < 0 ||
        subset_thin_allocations(&settings->memory, given[OPTION_MEMLEAK_PROB], err) < 0 ||
        subset_ignore_threads(settings, given[OPTION_IGNORE_THREAD], err) < 0 ||
        subset_match_local_rank(&out->is_left_out, given[OPTION_LOCAL_RANKS], err) < 0)
        return -1;
    return subset_draw_process(&out->is_left_out, given[OPTION_PROCESS_FRACTION], err);
}

int options_parse(struct options *out, struct settings *settings, char **argv, struct error *err)
{
    *out = (struct options){0};
    struct parsed parsed = {.settings = settings};
    read_variables(&parsed);
    int rc = read_words(&parsed, &out->command, argv + 1, err) ?: apply(out, &parsed, err);
    vec_free(&parsed.event_lists);
    if (rc < 0 || out->action != ACTION_MEASURE)
        return rc;
    if (!*out->command)
        return error_set(err, "no program to run; try `hpcrun ./program`, or `hpcrun --help`");
    return settings->event_count ? 0 : events_add(settings, "CPUTIME", NULL, err);
}
