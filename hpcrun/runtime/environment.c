/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/environment.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/sys.h"

/* Its value has a letter for each entry below: '+' if that was added, '<' if it was put in front of
 * the program's own value. */
#define RESTORED_VARIABLE "PLUMBLINE_RESTORED"

enum {
    SETTINGS,
    DIRECTORY,
    PRELOAD,
    LIBRARY_PATH,
    NEED_COUNT
};

static const char *const names[NEED_COUNT] = {SETTINGS_VARIABLE, DIRECTORY_VARIABLE, "LD_PRELOAD",
                                              "LD_LIBRARY_PATH"};

/* What each variable must hold, or for the loader's lists, include. Empty if anything will do. */
static char needs[NEED_COUNT][SETTINGS_TEXT_SIZE + PATH_MAX];
static char runtime_path[PATH_MAX];

static char *value_in(char *entry, const char *name)
{
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

static char *const *find_entry(char *const envp[], const char *name)
{
    for (; envp && *envp; envp++)
        if (value_in(*envp, name))
            return envp;
    return NULL;
}

static char *find_value(char *const envp[], const char *name)
{
    char *const *entry = find_entry(envp, name);
    return entry ? value_in(*entry, name) : NULL;
}

/* In place, as the C library's own functions may not be ready and a shell replaces them. */
static void remove_variable(const char *name)
{
    for (char **entry = (char **)find_entry(environ, name); entry && *entry; entry++)
        entry[0] = entry[1];
}

static void hide_restored(void)
{
    const char *marks = find_value(environ, RESTORED_VARIABLE);
    if (!marks || strlen(marks) != NEED_COUNT)
        return;
    for (int i = 0; i < NEED_COUNT; i++) {
        char *value = find_value(environ, names[i]), *rest = value ? strchr(value, ':') : NULL;
        if (marks[i] == '+')
            remove_variable(names[i]);
        else if (marks[i] == '<' && rest)
            memmove(value, rest + 1, strlen(rest));
    }
    remove_variable(RESTORED_VARIABLE);
}

static void remember(char *to, const char *text)
{
    memcpy(to, text, strnlen(text, PATH_MAX - 1));
}

/* As the launcher does it: the loader splits LD_PRELOAD at spaces, but not LD_LIBRARY_PATH. */
static void remember_runtime(void)
{
    Dl_info self;
    if (!dladdr(names, &self))
        return;
    remember(runtime_path, self.dli_fname);
    bool spaced = strchr(runtime_path, ' ');
    remember(needs[PRELOAD], spaced ? RUNTIME_FILE : runtime_path);
    if (spaced)
        memcpy(needs[LIBRARY_PATH], runtime_path, strlen(runtime_path) - sizeof RUNTIME_FILE);
}

bool environment_start(struct settings *settings, const char **directory)
{
    char *text = find_value(environ, SETTINGS_VARIABLE);
    const char *path = find_value(environ, DIRECTORY_VARIABLE);
    if (!text || !path)
        return false;
    if (!settings_decode(settings, text)) {
        message("this program is not measured: hpcrun and " RUNTIME_FILE
                " come from different builds",
                NULL);
        return false;
    }
    text[1] = '0'; /* is_first_program */
    memcpy(needs[SETTINGS], text, strlen(text) + 1);
    remember(needs[DIRECTORY], path);
    *directory = needs[DIRECTORY];
    remember_runtime();
    hide_restored();
    return true;
}

static bool is_met(char *const envp[], int need)
{
    const char *value = find_value(envp, names[need]);
    if (need == PRELOAD) /* any copy of the runtime will do, as under a second hpcrun */
        return value && strstr(value, RUNTIME_FILE);
    return !*needs[need] || (value && (need != LIBRARY_PATH || strstr(value, needs[need])));
}

static size_t count_entries(char *const envp[])
{
    size_t count = 0;
    while (envp && envp[count])
        count++;
    return count;
}

size_t environment_room(char *const envp[])
{
    size_t bytes = 0;
    for (int i = 0; *needs[SETTINGS] && i < NEED_COUNT; i++)
        if (!is_met(envp, i))
            bytes += strlen(names[i]) + strlen(needs[i]) +
                     strlen(find_value(envp, names[i]) ?: "") + sizeof "=:";
    if (!bytes)
        return 1;
    bytes += sizeof RESTORED_VARIABLE "=" + NEED_COUNT;
    return count_entries(envp) + NEED_COUNT + 2 + bytes / sizeof(char *) + 1;
}

char *const *environment_restore(char *const envp[], char **room)
{
    /* Out of reach of the runtime, as in a container, the loader would complain. */
    if (environment_room(envp) == 1 || sys(SYS_faccessat, AT_FDCWD, runtime_path, R_OK) < 0)
        return envp;
    size_t count = count_entries(envp);
    for (size_t i = 0; i < count; i++)
        room[i] = envp[i];
    char *text = (char *)(room + count + NEED_COUNT + 2), marks[NEED_COUNT + 1] = "....";
    for (int i = 0; i < NEED_COUNT; i++) {
        if (is_met(envp, i))
            continue;
        char *const *entry = find_entry(envp, names[i]);
        room[entry ? (size_t)(entry - envp) : count++] = text;
        marks[i] = entry ? '<' : '+';
        text = stpcpy(stpcpy(stpcpy(text, names[i]), "="), needs[i]);
        if (entry)
            text = stpcpy(stpcpy(text, ":"), value_in(*entry, names[i]));
        text++;
    }
    room[count++] = text;
    stpcpy(stpcpy(text, RESTORED_VARIABLE "="), marks);
    room[count] = NULL;
    return room;
}
