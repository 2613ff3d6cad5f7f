#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Generates ./configure in a checkout. A release tarball already has it.
set -eu
cd "$(dirname "$0")"
autoreconf --install
