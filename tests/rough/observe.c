/* SPDX-License-Identifier: BSD-3-Clause */
/* observe.c - `observe FILE SECONDS COMMAND...` runs the command and all that it leaves behind to
 * their end, then writes two lines to FILE: "exit N", "signal NAME" or "hang", and the CPU seconds
 * that they used. A shell can tell neither a signal from an exit nor the time of orphans. */
#include "rough.h"

#include <sys/prctl.h>

static volatile sig_atomic_t hung;

static void note_hang(int number)
{
    (void)number;
    hung = 1;
    alarm(1);
}

/* Their children then become ours, and meet the same end a second later. */
static void kill_children(void)
{
    FILE *list = fopen("/proc/thread-self/children", "r");
    CHECK(list);
    char word[16];
    while (fscanf(list, "%15s", word) == 1)
        kill((pid_t)strtol(word, NULL, 10), SIGKILL);
    fclose(list);
}

/* Nothing of the test harness reaches the command: no descriptor, and no ignored signal. */
static void become(char **command)
{
    closefrom(3);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    set_limit(RLIMIT_CORE, 0);
    execvp(command[0], command);
    perror(command[0]);
    _exit(127);
}

int main(int argc, char **argv)
{
    CHECK(argc > 3 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    pid_t command = fork();
    CHECK(command >= 0);
    if (command == 0)
        become(argv + 3);
    handle_signal(SIGALRM, note_hang, 0);
    alarm(strtoul(argv[2], NULL, 10));

    int ending = 0, status;
    for (pid_t ended; (ended = wait(&status)) >= 0 || errno == EINTR;) {
        if (ended == command)
            ending = status;
        if (hung)
            kill_children();
    }

    struct rusage usage;
    FILE *out = fopen(argv[1], "w");
    CHECK(out && getrusage(RUSAGE_CHILDREN, &usage) == 0);
    if (hung)
        fprintf(out, "hang\n");
    else if (WIFSIGNALED(ending))
        fprintf(out, "signal %s\n", sigabbrev_np(WTERMSIG(ending)));
    else
        fprintf(out, "exit %d\n", WEXITSTATUS(ending));
    fprintf(out, "%f\n",
            usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
                (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
    return fclose(out) != 0;
}
