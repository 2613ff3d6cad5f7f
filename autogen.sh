#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Generates ./configure in a checkout. A release tarball already has it.
set -eu
cd "$(dirname "$0")"
for tool in autoreconf automake pkg-config; do
    command -v "$tool" >/dev/null || {
        echo "$0: $tool is missing; on Debian, install autoconf, automake and pkg-config" >&2
        exit 1
    }
done
autoreconf --install
