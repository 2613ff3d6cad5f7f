/* SPDX-License-Identifier: BSD-3-Clause */
/* surroundings.c - programs that take away descriptors, paths, variables and system calls. */
#include "rough.h"

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/stat.h>

static void *new_thread(void *none)
{
    burn(60);
    return none;
}

/* Needs all that a profiler must still be able to do: sample, follow a thread, find new code. */
static void carry_on(void)
{
    burn(60);
    join_thread(start_thread(new_thread));
    void *library = dlopen("$ORIGIN/libfirst.so", RTLD_NOW);
    CHECK(library);
    ((void (*)(int))dlsym(library, "plugin_run"))(60);
}

void close_every_descriptor(void)
{
    burn(60);
    for (int fd = 3; fd < sysconf(_SC_OPEN_MAX); fd++)
        close(fd);
    burn(30);
    closefrom(3);
    burn(30);
    CHECK(syscall(SYS_close_range, 3, ~0U, 0) == 0);
    carry_on();
    printf("the first free descriptor is %d\n", dup(0));
}

static off_t size_of(int fd)
{
    struct stat status;
    CHECK(fstat(fd, &status) == 0);
    return status.st_size;
}

/* The test looks at the file again after the exit. A few low descriptors are left for dlopen. */
void dup2_over_every_descriptor(void)
{
    burn(60);
    int ours = open("precious", O_RDWR | O_CREAT | O_TRUNC, 0600);
    for (int fd = 16; fd < sysconf(_SC_OPEN_MAX); fd++)
        CHECK(dup2(ours, fd) == fd);
    carry_on();
    for (int fd = 16; fd < sysconf(_SC_OPEN_MAX); fd++)
        CHECK(size_of(fd) == 0 && lseek(fd, 0, SEEK_CUR) == 0);
}

/* Whatever is opened next takes the place of standard output or error. */
void close_standard_streams(void)
{
    closefrom(0);
    carry_on();
    for (int fd = 0; fd < 3; fd++)
        CHECK(fcntl(fd, F_GETFD) < 0);
}

static void carry_on_in_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        carry_on();
        exit(0);
    }
    await_child(child);
}

void change_directory(void)
{
    burn(60);
    CHECK(chdir("/") == 0);
    carry_on_in_child();
}

/* Programs that set their title in `ps` overwrite the strings too. */
void clear_environment(void)
{
    burn(60);
    for (char **variable = environ; *variable; variable++)
        memset(*variable, 0, strlen(*variable));
    CHECK(clearenv() == 0);
    carry_on_in_child();
}

/* The kernel gives a new user namespace only to a process of one thread. In the new pid namespace,
 * the child is process 1. */
void new_namespaces(void)
{
    burn(60);
    CHECK(unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_FILES) == 0);
    carry_on_in_child();
}

/* As most containers do. This becomes the command that follows, which may be hpcrun. */
void forbid_perf(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(code), code}) == 0);
    CHECK(execvp(arguments[2], arguments + 2) == 0);
}

void ordinary_work(void)
{
    burn(60);
    carry_on();
}
