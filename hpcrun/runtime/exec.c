/* SPDX-License-Identifier: BSD-3-Clause */
/* Hooks on every way to start another program. They write this one's measurement out first, and see
 * that the new one is measured too. All are safe after vfork. */
#include <stdarg.h>

#include "hpcrun/runtime/environment.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/signals.h"
#include "hpcrun/runtime/sys.h"

static char *const *before_exec(char *const envp[], char **room)
{
    process_end(STATE_EXECED, 0, NULL);
    signals_before_exec();
    return environment_restore(envp, room);
}

static int after_failed_exec(int result)
{
    signals_after_failed_exec();
    process_resume();
    return result;
}

HOOK int execve(const char *path, char *const argv[], char *const envp[])
{
    char *room[environment_room(envp)];
    return after_failed_exec(REAL(execve)(path, argv, before_exec(envp, room)));
}

HOOK int execvpe(const char *file, char *const argv[], char *const envp[])
{
    char *room[environment_room(envp)];
    return after_failed_exec(REAL(execvpe)(file, argv, before_exec(envp, room)));
}

HOOK int fexecve(int fd, char *const argv[], char *const envp[])
{
    char *room[environment_room(envp)];
    return after_failed_exec(REAL(fexecve)(fd, argv, before_exec(envp, room)));
}

HOOK int execveat(int directory, const char *path, char *const argv[], char *const envp[],
                  int flags)
{
    char *room[environment_room(envp)];
    /* The C library has this from 2.34 on, and adds nothing to the system call. */
    int result = (int)sys(SYS_execveat, directory, path, argv, before_exec(envp, room), flags);
    after_failed_exec(-1);
    errno = -result;
    return -1;
}

HOOK int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

HOOK int execvp(const char *file, char *const argv[])
{
    return execvpe(file, argv, environ);
}

static int exec_list(__typeof__(&execve) exec, const char *path, const char *first, va_list *rest,
                     bool ends_with_environment)
{
    size_t count = 1;
    va_list counting;
    va_copy(counting, *rest);
    for (const char *word = first; word; word = va_arg(counting, const char *))
        count++;
    va_end(counting);

    char *argv[count];
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(*rest, char *);
    return exec(path, argv, ends_with_environment ? va_arg(*rest, char **) : environ);
}

#define EXEC_LIST_HOOK(name, exec, ends_with_environment)                                          \
    HOOK int name(const char *path, const char *first, ...)                                        \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, path, first, &rest, ends_with_environment);                   \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

EXEC_LIST_HOOK(execl, execve, false)
EXEC_LIST_HOOK(execle, execve, true)
EXEC_LIST_HOOK(execlp, execvpe, false)

HOOK int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                     const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
    char *room[environment_room(envp)];
    return REAL(posix_spawn)(pid, path, actions, attributes, argv, environment_restore(envp, room));
}

HOOK int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                      const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
    char *room[environment_room(envp)];
    return REAL(posix_spawnp)(pid, file, actions, attributes, argv,
                              environment_restore(envp, room));
}
