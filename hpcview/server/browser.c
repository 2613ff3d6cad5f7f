/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/alloc.h"

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool browser_is_near(void)
{
    return setting("BROWSER") ||
           ((setting("DISPLAY") || setting("WAYLAND_DISPLAY")) && !setting("SSH_CONNECTION"));
}

static char *write_redirect(const char *address)
{
    char *path = alloc_format("%s/hpcview-XXXXXX.html",
                              setting("XDG_RUNTIME_DIR") ?: setting("TMPDIR") ?: "/tmp");
    int fd = mkostemps(path, strlen(".html"), O_CLOEXEC); /* with the mode 0600 */
    if (fd < 0) {
        say("cannot create %s: %m; open the address yourself", path);
        free(path);
        return NULL;
    }
    dprintf(fd,
            "<!doctype html><title>Plumbline</title>\n"
            "<meta http-equiv=refresh content=\"0;url=%s\"><a href=\"%s\">Open the profile</a>\n",
            address, address);
    close(fd);
    return path;
}

/* The browser gets neither our streams nor Ctrl-C. */
static int spawn_apart(const char *const *argv)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t pid;
    int failure = posix_spawnp(&pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

char *browser_open(const char *address)
{
    char *path = write_redirect(address);
    const char *argv[] = {setting("BROWSER") ?: "xdg-open", path, NULL};
    int failure = path ? spawn_apart(argv) : 0;
    if (failure)
        say("cannot run %s: %s; open the address yourself", argv[0], strerror(failure));
    return path;
}
