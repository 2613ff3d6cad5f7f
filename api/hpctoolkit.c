/* SPDX-License-Identifier: BSD-3-Clause */
/* What these calls do outside hpcrun, whose runtime stands in front of them. */
#include "api/hpctoolkit.h"

void hpctoolkit_sampling_start(void)
{
}

void hpctoolkit_sampling_stop(void)
{
}

int hpctoolkit_sampling_is_active(void)
{
    return 0;
}

#include "api/hpctoolkit_fortran.h"
