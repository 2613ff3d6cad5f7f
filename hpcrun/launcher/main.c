/* SPDX-License-Identifier: BSD-3-Clause */
/* hpcrun checks all that can be checked beforehand, sets the environment that loads the runtime,
 * and becomes the program. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hpcrun/launcher/events.h"
#include "hpcrun/launcher/job.h"
#include "hpcrun/launcher/listing.h"
#include "hpcrun/launcher/machine.h"
#include "hpcrun/launcher/memory.h"
#include "hpcrun/launcher/options.h"
#include "hpcrun/launcher/program.h"
#include "hpcrun/launcher/refusal.h"
#include "hpcrun/launcher/topology.h"
#include "hpcrun/runtime/sys.h"
#include "lib/base/alloc.h"
#include "lib/base/files.h"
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

static void put_in_front(const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    char *value = alloc_format("%s%s%s", item, rest && *rest ? ":" : "", rest ?: "");
    setenv(variable, value, 1);
    free(value);
}

/* `file` is relative to the runtime's folder, and `name` is its last part. */
static int preload(const char *file, const char *name, struct error *err)
{
    char *relative = alloc_format(RUNTIME_DIR_FROM_BIN "/%s", file);
    char *wanted = path_beside_self(relative);
    char path[PATH_MAX];
    int rc = realpath(wanted, path) ? 0 : error_set(err, "%s: %m; run `make install`", wanted);
    free(wanted);
    free(relative);
    if (rc < 0 || strstr(getenv("LD_PRELOAD") ?: "", name)) /* under another hpcrun */
        return rc;
    if (strpbrk(path, ":;"))
        return error_set(err, "the loader cannot take %s; install where no name has ':' or ';'",
                         path);
    /* The loader splits LD_PRELOAD at spaces, but not LD_LIBRARY_PATH. */
    bool spaced = strchr(path, ' ');
    put_in_front("LD_PRELOAD", spaced ? name : path);
    *strrchr(path, '/') = '\0';
    if (spaced)
        put_in_front("LD_LIBRARY_PATH", path);
    return 0;
}

#define FULL_RUNTIME_FILE "io-memory/" RUNTIME_FILE

/* Hooks on malloc and on I/O are each in copies of the runtime that only their runs load. */
static const char *runtime_file(const struct settings *settings)
{
    if (settings->memory.tracking != TRACK_NONE)
        return settings->io ? FULL_RUNTIME_FILE : "memory/" RUNTIME_FILE;
    return settings->io ? "io/" RUNTIME_FILE : RUNTIME_FILE;
}

static int preload_runtime(const struct settings *settings, struct error *err)
{
    const char *preloaded = getenv("LD_PRELOAD") ?: "", *file = runtime_file(settings);
    if (strstr(preloaded, "/" RUNTIME_FILE) && !strstr(preloaded, file) &&
        !strstr(preloaded, FULL_RUNTIME_FILE))
        return error_set(err, "cannot measure %s inside another hpcrun; ask the outer one too",
                         settings->io ? "I/O" : "memory");
    if (settings->pthread_wait && preload(MUTEXES_FILE, MUTEXES_FILE, err) < 0)
        return -1;
    return preload(file, RUNTIME_FILE, err);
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
    if (preload_runtime(settings, &err) < 0)
        fail(EXIT_REFUSED, &err);
    const char *absolute = job_prepare_directory(directory, &err);
    if (!absolute)
        fail(EXIT_NO_DIRECTORY, &err);
    if (program.uses_asan) /* which otherwise refuses to come after a preloaded library */
        put_in_front("ASAN_OPTIONS", "verify_asan_link_order=0");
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
