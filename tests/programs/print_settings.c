/* SPDX-License-Identifier: BSD-3-Clause */
/* Prints what the launcher told the runtime, without what differs from one launch to the next. */
#include <stdio.h>
#include <stdlib.h>

#include "hpcrun/settings.h"

int main(void)
{
    static struct settings settings;
    static char text[SETTINGS_TEXT_SIZE];
    if (!settings_decode(&settings, getenv(SETTINGS_VARIABLE) ?: ""))
        return 1;
    settings.launch_pid = 0;
    settings.is_crowded = false;
    settings.launch_key = settings.launch_ns = settings.min_period_ns = 0;
    settings.spent_user_ns = settings.spent_system_ns = 0;
    settings_encode(text, &settings);
    return puts(text) < 0;
}
