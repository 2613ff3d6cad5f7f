/* SPDX-License-Identifier: BSD-3-Clause */
/* The program's API under hpcrun. These stand in front of the libraries that it was linked to. */
#include "api/hpctoolkit.h"
#include "api/plumbline.h"
#include "hpcrun/runtime/measuring.h"
#include "hpcrun/runtime/real.h"
#include "hpcrun/timeline/intervals.h"

HOOK int plumbline_start(void)
{
    bool started = measuring_start();
    intervals_note_start();
    return started ? 0 : -1;
}

HOOK int plumbline_stop(void)
{
    return measuring_stop() ? 0 : -1;
}

HOOK int plumbline_is_active(void)
{
    return measuring_is_on();
}

HOOK void plumbline_begin(const char *name)
{
    intervals_begin(name);
}

HOOK void plumbline_end(void)
{
    intervals_end();
}

HOOK void plumbline_mark(const char *name)
{
    intervals_mark(name);
}

HOOK void plumbline_interval(const char *name, uint64_t start_ns, uint64_t end_ns)
{
    intervals_add(name, start_ns, end_ns);
}

HOOK void hpctoolkit_sampling_start(void)
{
    plumbline_start();
}

HOOK void hpctoolkit_sampling_stop(void)
{
    plumbline_stop();
}

HOOK int hpctoolkit_sampling_is_active(void)
{
    return plumbline_is_active();
}

#include "api/hpctoolkit_fortran.h"
