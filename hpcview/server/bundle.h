/* SPDX-License-Identifier: BSD-3-Clause */
/* bundle.h - the viewer's page, which hpcview/web builds into one HTML file. */
#pragma once

/* Both are empty in a build without the page. The policy allows the page's own script and style,
 * by their hashes, and requests to its own server. */
extern const char bundle_html[], bundle_policy[];

#define BUNDLE_IS_MISSING                                                                          \
    "this hpcview was built without the viewer's page; install Node.js and npm, or use a release " \
    "tarball, and configure again"
