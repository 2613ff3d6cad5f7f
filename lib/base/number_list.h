/* SPDX-License-Identifier: BSD-3-Clause */
/* number_list.h - ranks or threads as a user lists them. */
#pragma once

#define NUMBER_LIST_EXAMPLES "numbers such as 2 or 0-3,8"

/* Whether the list holds the number: 1 or 0, or -1 if the text is no list. */
int number_list_holds(const char *list, long number);
