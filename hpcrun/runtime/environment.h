/* SPDX-License-Identifier: BSD-3-Clause */
/* environment.h - the variables that carry the measurement into a program and its children. */
#pragma once

#include "hpcrun/settings.h"

/* Reads the launcher's settings. False if this process is not to be measured. */
bool environment_start(struct settings *settings, const char **directory);

/* The words of room that environment_restore needs for `envp`. */
size_t environment_room(char *const envp[]);

/* `envp`, or if the program has dropped our variables from it, a copy in `room` that has them. The
 * new program's runtime takes them out again. Safe after vfork. */
char *const *environment_restore(char *const envp[], char **room);
