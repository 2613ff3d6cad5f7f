/* SPDX-License-Identifier: BSD-3-Clause */
/* hpctoolkit_fortran.h - after HPCToolkit's start and stop are defined, gives them the names that
 * Fortran compilers call. */
#pragma once

#define FORTRAN_NAMES(function)                                                                    \
    __attribute__((alias(#function), visibility("default"))) void function##_(void);               \
    __attribute__((alias(#function), visibility("default"))) void function##__(void)

FORTRAN_NAMES(hpctoolkit_sampling_start);
FORTRAN_NAMES(hpctoolkit_sampling_stop);
