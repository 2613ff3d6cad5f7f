/* SPDX-License-Identifier: BSD-3-Clause */
/* hpcrun checks all that can be checked beforehand, sets the environment that loads the runtime,
 * and becomes the program. */
#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hpcrun/launcher/events.h"
#include "hpcrun/launcher/job.h"
#include "hpcrun/launcher/listing.h"
#include "hpcrun/launcher/machine.h"
#include "hpcrun/launcher/memory.h"
#include "hpcrun/launcher/options.h"
#include "hpcrun/launcher/preload.h"
#include "hpcrun/launcher/program.h"
#include "hpcrun/launcher/refusal.h"
#include "hpcrun/launcher/topology.h"
#include "hpcrun/runtime/sys.h"
#include "lib/base/alloc.h"
#include "lib/base/text.h"

enum {
    EXIT_REFUSED = 1,
    EXIT_NO_DIRECTORY = 255,
};

__attribute__((noreturn)) static void fail(int status, const struct error *err)
{
    refusal_say(err);
    exit(status);
}

static void pass_settings(struct settings *settings, const char *directory)
{
    settings->is_first_program = true;
    settings->size = sizeof *settings;
    machine_describe(settings);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    settings->spent_user_ns = timeval_ns(usage.ru_utime);
    settings->spent_system_ns = timeval_ns(usage.ru_stime);

    char text[SETTINGS_TEXT_SIZE];
    settings_encode(text, settings);
    setenv(SETTINGS_VARIABLE, text, 1);
    setenv(DIRECTORY_VARIABLE, directory, 1);
}

static void announce(const char *directory, bool is_left_out, const char *why_no_first_touch)
{
    if (environment_rank() > 0)
        return;
    char *word = text_shell_word(directory);
    say("measuring%s%s%s; afterwards, run: hpcview report %s",
        is_left_out ? " only some processes, and not this one" : "",
        why_no_first_touch ? " allocations, but first touch needs perf's page-fault events: " : "",
        why_no_first_touch ?: "", word);
    free(word);
}

__attribute__((noreturn)) static void become(const struct program *program,
                                             const struct options *options)
{
    /* The alarm outlives exec, and the runtime writes the profile as at any fatal signal. */
    if (options->timeout_ns)
        alarm((unsigned)((options->timeout_ns + NS_PER_S - 1) / NS_PER_S));
    execvp(program->path, options->command);
    int status = errno == ENOENT ? 127 : 126;
    struct error err;
    error_set(&err, "cannot run %s: %m%s", program->path,
              status == 127 ? "; its interpreter is missing" : "");
    fail(status, &err);
}

__attribute__((noreturn)) static void measure(const struct options *options,
                                              struct settings *settings)
{
    struct error err;
    struct program program;
    int status = program_find(&program, options->command[0], &err);
    if (status)
        fail(status, &err);
    if (events_check(settings, &err) < 0)
        fail(EXIT_REFUSED, &err);
    const char *directory = options->directory ?: job_default_directory(program.path);
    if (options->is_left_out) {
        announce(directory, true, NULL);
        become(&program, options);
    }
    const char *why_no_first_touch = memory_prepare(settings);
    if (preload_runtime(settings, program.uses_asan, &err) < 0)
        fail(EXIT_REFUSED, &err);
    const char *absolute = job_prepare_directory(directory, &err);
    if (!absolute)
        fail(EXIT_NO_DIRECTORY, &err);
    announce(directory, false, why_no_first_touch);
    job_identify(settings);
    topology_record(absolute, settings->job_key);
    pass_settings(settings, absolute);
    become(&program, options);
}

int main(int argc, char **argv)
{
    (void)argc;
    static struct settings settings;
    struct options options;
    struct error err;
    if (options_parse(&options, &settings, argv, &err) < 0)
        fail(EXIT_REFUSED, &err);
    switch (options.action) {
    case ACTION_MEASURE:
        measure(&options, &settings);
    case ACTION_HELP:
        fputs(options_help, stdout);
        break;
    case ACTION_VERSION:
        puts("hpcrun (" PACKAGE_NAME ") " PACKAGE_VERSION);
        break;
    case ACTION_LIST_EVENTS:
        listing_print_available(stdout, options.command[0]);
        break;
    case ACTION_SHOW_EVENTS:
        listing_print_codes(stdout, &settings);
        break;
    }
    return fflush(stdout) == 0 ? 0 : EXIT_REFUSED;
}
