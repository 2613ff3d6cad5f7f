/* SPDX-License-Identifier: BSD-3-Clause */
/* unwind_work.c is built twice, with unwind tables and without. */
#pragma once

void work_with_tables(void);
void work_without_tables(void);
