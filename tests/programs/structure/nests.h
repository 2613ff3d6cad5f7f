/* SPDX-License-Identifier: BSD-3-Clause */
extern volatile int sink;

static inline __attribute__((always_inline)) void touch(int value) /* @touch */
{
    sink += value;
}

static inline __attribute__((always_inline)) void fill_row(int columns) /* @fill_row */
{
    for (int j = 0; j < columns; j++) /* @columns */
        touch(j);                     /* @touch_call */
}
