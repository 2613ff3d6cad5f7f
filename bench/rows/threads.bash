# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# 3,000 threads of 0.1 ms, one after another.

program short_threads.c

measured() {
    rm -rf m
    milliseconds hpcrun -o m ./short_threads
}

unmeasured() {
    milliseconds ./short_threads
}

ratio '3,000 short threads' 1.12 11 ms measured unmeasured
