/* SPDX-License-Identifier: BSD-3-Clause */
/* `turns COUNT COMMAND YARDSTICK` has two shell commands take turns, and prints the median ratio of
 * their figures, then the median of each. A command prints a figure and stops itself, for ever.
 * Turns of some milliseconds meet the same machine, where whole runs would not. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "median.h"

#define MAX_TURNS 1000

struct player {
    pid_t pid;
    FILE *output;
};

static double finish_turn(struct player player)
{
    int status;
    char line[64];
    if (waitpid(player.pid, &status, WUNTRACED) < 0 || !WIFSTOPPED(status) ||
        !fgets(line, sizeof line, player.output))
        errx(1, "a command did not print a figure and stop");
    return strtod(line, NULL);
}

/* The first turn only warms it up. */
static struct player start(const char *command)
{
    int ends[2];
    pid_t pid = pipe(ends) == 0 ? fork() : -1;
    if (pid < 0)
        err(1, "cannot start %s", command);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        execlp("bash", "bash", "-c", command, NULL);
        err(1, "bash");
    }
    close(ends[1]);
    struct player player = {pid, fdopen(ends[0], "r")};
    finish_turn(player);
    return player;
}

static double take_turn(struct player player)
{
    kill(player.pid, SIGCONT);
    return finish_turn(player);
}

int main(int argc, char **argv)
{
    static double ours[MAX_TURNS], theirs[MAX_TURNS], ratios[MAX_TURNS];
    size_t count = argc == 4 ? strtoul(argv[1], NULL, 10) : 0;
    if (!count || count > MAX_TURNS)
        errx(2, "usage: turns COUNT COMMAND YARDSTICK");
    struct player command = start(argv[2]), yardstick = start(argv[3]);
    for (size_t i = 0; i < count; i++) {
        ours[i] = take_turn(command);
        theirs[i] = take_turn(yardstick);
        ratios[i] = ours[i] / theirs[i];
    }
    printf("%f %f %f\n", median(ratios, count), median(ours, count), median(theirs, count));
    return 0;
}
