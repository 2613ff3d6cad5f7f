/* SPDX-License-Identifier: BSD-3-Clause */
/* browser.h - opens an address that holds a secret. Anyone can read a command line, so the browser
 * is given a file that only the user can read, and that leads on to the address. */
#pragma once

#include <stdbool.h>

/* Whether this looks like the user's own desktop, or $BROWSER is set. */
bool browser_is_near(void);

/* Returns the file, for the caller to remove and free when the server ends; NULL after a warning.
 */
char *browser_open(const char *address);
