/* SPDX-License-Identifier: BSD-3-Clause */
/* A library that calls back through a function with no exported name. */
#include "work.h"

APART static void hidden(void (*callback)(void))
{
    callback();
    STAY();
}

void relay(void (*callback)(void))
{
    hidden(callback);
    STAY();
}
