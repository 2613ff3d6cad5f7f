/* SPDX-License-Identifier: BSD-3-Clause */
/* A library to preload, which interrupts a program's main thread as often as a default run does. */
#include "empty_handler.h"

__attribute__((constructor)) static void start(void)
{
    start_empty_handler(200);
}
