/* SPDX-License-Identifier: BSD-3-Clause */
/* processes.c - programs that start other programs, or become them. */
#include "rough.h"

#include <spawn.h>
#include <stdatomic.h>

static atomic_bool finished;

/* What a new program inherits, and a profiler might leak into it. */
static void print_inheritance(void)
{
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigismember(&mask, number))
            printf("%d is blocked\n", number);
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            printf("%d is %s\n", number, action.sa_handler == SIG_IGN ? "ignored" : "handled");
    }
    int fd = dup(0);
    printf("the first free descriptor is %d\n", fd);
    close(fd);
}

void child_program(void)
{
    print_inheritance();
    burn(60);
}

static void *churn(void *none)
{
    while (!finished) {
        char *volatile block = malloc(100000);
        free(block);
        spin(1000);
    }
    return none;
}

static void *child_thread(void *none)
{
    burn(60);
    return none;
}

static void *forking_thread(void *none)
{
    pid_t child = fork();
    if (child == 0) {
        join_thread(start_thread(child_thread));
        burn(60);
        exit(0);
    }
    await_child(child);
    return none;
}

void fork_threaded(void)
{
    burn(100); /* which no child may report again */
    pthread_t others[] = {start_thread(churn), start_thread(churn)};
    for (int turn = 0; turn < 20; turn++) {
        pid_t child = fork();
        if (child == 0) {
            burn(1);
            _exit(0);
        }
        await_child(child);
    }
    finished = true;
    for (int i = 0; i < COUNT(others); i++)
        join_thread(others[i]);
    join_thread(start_thread(forking_thread));
}

static void work_in_child(pid_t child)
{
    if (child == 0) {
        burn(100);
        _exit(0);
    }
    await_child(child);
}

/* The kernel restarts a fork that a signal interrupts, so one that outlasts the sampling period
 * may never end. Page tables are what make it slow: each page touched here needs one. */
void fork_large(void)
{
    size_t stride = 2 << 20, bytes = 12000 * stride;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < bytes; at += stride)
        memory[at] = 1;
    pid_t child = fork();
    if (child == 0)
        burn(100);
    /* Left to the exit, this would be time that nothing in the process can see. */
    CHECK(munmap(memory, bytes) == 0);
    if (child == 0)
        _exit(0);
    await_child(child);
}

/* Neither of these runs the handlers of pthread_atfork. */
void fork_without_handlers(void)
{
    burn(100);
    work_in_child(_Fork());
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        exit(0);
    await_child(child);
    burn(100);
}

void fork_daemon(void)
{
    burn(50);
    CHECK(daemon(0, 1) == 0);
    child_thread(NULL);
}

/* The child borrows our memory, so what its exec or _exit tears down is ours. */
static int vfork_and_exec(const char *path)
{
    int status;
    pid_t child = vfork();
    if (child == 0) {
        execl(path, path, "child_program", NULL);
        _exit(127);
    }
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

void vfork_children(void)
{
    printf("status %d\n", vfork_and_exec(arguments[0]));
    printf("status %d\n", vfork_and_exec("/no/such/program"));
    burn(150);
}

/* Each program of the chain does its work, then leaves by the next kind of exec. */
void exec_chain(void)
{
    char *self = arguments[0], *name = arguments[1];
    char step = arguments[2][0], next[] = {(char)(step + 1), 0};
    char *command[] = {self, name, next, NULL};
    print_inheritance();
    burn(40);
    switch (step) {
    case '0':
        CHECK(execl(self, self, name, next, NULL) == 0);
        break;
    case '1':
        CHECK(execle(self, self, name, next, NULL, environ) == 0);
        break;
    case '2':
        CHECK(execlp(self, self, name, next, NULL) == 0);
        break;
    case '3':
        CHECK(execv(self, command) == 0);
        break;
    case '4':
        CHECK(execve(self, command, environ) == 0);
        break;
    case '5':
        CHECK(execvp(self, command) == 0);
        break;
    case '6':
        CHECK(execvpe(self, command, environ) == 0);
        break;
    case '7':
        CHECK(fexecve(open(self, O_RDONLY | O_CLOEXEC), command, environ) == 0);
        break;
    case '8':
        CHECK(execveat(AT_FDCWD, self, command, environ, 0) == 0);
        break;
    default:
        exit(3);
    }
}

void exec_fails(void)
{
    burn(50);
    CHECK(execlp("no-such-program", "no-such-program", NULL) < 0);
    perror("exec");
    print_inheritance();
    child_thread(NULL);
}

static void *exec_thread(void *none)
{
    burn(100);
    CHECK(execl(arguments[0], arguments[0], "child_program", NULL) == 0);
    return none;
}

void exec_from_thread(void)
{
    burn(100);
    signal(SIGURG, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    join_thread(start_thread(exec_thread));
}

void exec_without_environment(void)
{
    burn(150);
    CHECK(execle("/bin/sh", "sh", "-c", "echo $HOME is home; exit 4", NULL, (char *[]){NULL}) == 0);
}

void spawn_children(void)
{
    char *command[] = {arguments[0], "child_program", NULL};
    pid_t child;
    CHECK(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
    await_child(child);

    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    CHECK(posix_spawnp(&child, command[0], NULL, &attributes, command, environ) == 0);
    await_child(child);
    CHECK(posix_spawn(&child, "/no/such/program", NULL, NULL, command, environ) == ENOENT);
    burn(100);
}

void system_and_popen(void)
{
    printf("status %d\n", system("./processes child_program; exit 5"));
    FILE *pipe = popen("./processes child_program | tr a-z A-Z", "r");
    CHECK(pipe);
    for (int c; (c = getc(pipe)) != EOF;)
        putchar(c);
    printf("status %d\n", pclose(pipe));
    burn(100);
}
