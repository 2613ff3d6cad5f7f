# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# The share of a core that polling takes in a run's first seconds, when it is most frequent. It is
# too small to show in a difference of two runs, so the runtime times each poll.

compile resident.c

polling_percent() {
    rm -rf m
    quietly hpcrun -o m ./resident level
    local polling_ns
    polling_ns=$(quality m statistics_ns 2>>log)
    assert_between "$polling_ns" 1 1e12 'the time in polls'
    calc "100 * $polling_ns / $(query m 'SELECT end_ts - start_ts FROM process' 2>>log)"
}

at_most 'process statistics, of a core' 0.1 5 % polling_percent
