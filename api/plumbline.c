/* SPDX-License-Identifier: BSD-3-Clause */
/* What the API does outside hpcrun, whose runtime stands in front of all but plumbline_now. */
#include "api/plumbline.h"

#include "hpcrun/runtime/sys.h"

int plumbline_start(void)
{
    return 0;
}

int plumbline_stop(void)
{
    return 0;
}

int plumbline_is_active(void)
{
    return 0;
}

void plumbline_begin(const char *name)
{
    (void)name;
}

void plumbline_end(void)
{
}

void plumbline_mark(const char *name)
{
    (void)name;
}

uint64_t plumbline_now(void)
{
    return monotonic_ns();
}

void plumbline_interval(const char *name, uint64_t start_ns, uint64_t end_ns)
{
    (void)name, (void)start_ns, (void)end_ns;
}
