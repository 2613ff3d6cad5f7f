/* SPDX-License-Identifier: BSD-3-Clause */
/* hpctoolkit.h - HPCToolkit's names for plumbline_start, plumbline_stop and plumbline_is_active.
 * Link with -LPREFIX/lib/hpctoolkit -lhpctoolkit. */
#ifndef HPCTOOLKIT_H
#define HPCTOOLKIT_H

#ifdef __cplusplus
extern "C" {
#endif

void hpctoolkit_sampling_start(void);
void hpctoolkit_sampling_stop(void);
int hpctoolkit_sampling_is_active(void);

#ifdef __cplusplus
}
#endif

#endif
