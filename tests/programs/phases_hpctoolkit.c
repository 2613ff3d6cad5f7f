/* SPDX-License-Identifier: BSD-3-Clause */
/* As written for HPCToolkit, with the names that its C and Fortran programs call. */
#include <hpctoolkit.h>
#include <stdio.h>

#include "work.h"

void hpctoolkit_sampling_start_(void);
void hpctoolkit_sampling_stop__(void);

APART static void wanted(void)
{
    burn(0.15);
}

APART static void unwanted(void)
{
    burn(0.1);
}

int main(void)
{
    unwanted();
    hpctoolkit_sampling_start();
    printf("%d", hpctoolkit_sampling_is_active());
    wanted();
    hpctoolkit_sampling_stop__();
    unwanted();
    hpctoolkit_sampling_start_();
    wanted();
    hpctoolkit_sampling_stop();
    printf(" %d\n", hpctoolkit_sampling_is_active());
    return 0;
}
