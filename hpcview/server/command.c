/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/command.h"

#include <limits.h>
#include <pwd.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "hpcview/input.h"
#include "hpcview/report/report.h"
#include "hpcview/server/browser.h"
#include "hpcview/server/bundle.h"
#include "hpcview/server/http.h"

static void say_how_to_connect(unsigned port)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const struct passwd *user = getpwuid(geteuid());
    say("from another machine, first run there: ssh -N -L %u:127.0.0.1:%u %s%s%s", port, port,
        user ? user->pw_name : "", user ? "@" : "", host);
    say("%s", *bundle_html ? "open the address in a browser; Ctrl-C stops the server"
                           : BUNDLE_IS_MISSING);
}

static sem_t ending;

static void note_ending(int number)
{
    (void)number;
    sem_post(&ending);
}

/* One that is ignored, as SIGHUP is under nohup, stays so. /api/stop needs SIGTERM, though. */
static void catch_ending_signals(void)
{
    static const int numbers[] = {SIGINT, SIGHUP, SIGTERM};
    sem_init(&ending, 0, 0);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction old, action = {.sa_handler = note_ending, .sa_flags = SA_RESTART};
        sigaction(numbers[i], NULL, &old);
        if (old.sa_handler != SIG_IGN || numbers[i] == SIGTERM)
            sigaction(numbers[i], &action, NULL);
    }
}

static int serve(struct session *session, const struct options *options, struct error *err)
{
    catch_ending_signals();
    struct http_server server;
    if (http_start(&server, session, options->port, err) < 0)
        return -1;
    char *address = alloc_format("http://127.0.0.1:%u/?token=%s", server.port, server.token.text);
    say_how_to_connect(server.port);
    puts(address);
    int rc = fflush(stdout) == 0 ? 0 : error_set(err, "cannot write to standard output: %m");
    bool opens = rc == 0 && !options->no_browser && *bundle_html && browser_is_near();
    char *redirect = opens ? browser_open(address) : NULL;
    while (rc == 0 && sem_wait(&ending) < 0)
        continue;
    if (redirect)
        unlink(redirect);
    http_stop(&server);
    free(redirect);
    free(address);
    return rc;
}

int serve_run(const struct options *options, struct error *err)
{
    struct database db;
    input_keep_sources();
    if (input_open(&db, options->path, err) < 0)
        return -1;
    report_warn(stderr, &db);
    struct session session = {.db = &db, .limits = options->limits, .metric = options->metric};
    session.limits.is_cancelled = &session.is_stopping;
    struct compared_run shown = {options->path, &db};
    int rc = diff_runs_open(&session.runs, &options->diff, &shown, err)
                 ?: profile_find_metric(&db, options->metric, &(uint32_t){0}, err)
                 ?: serve(&session, options, err);
    session_forget(&session);
    diff_runs_close(&session.runs);
    database_close(&db);
    return rc;
}
