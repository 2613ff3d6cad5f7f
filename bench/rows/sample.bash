# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# The time that one sample takes from a thread, against an empty handler on the same event and signal.

program gaps.c

sampled() {
    rm -rf m
    hpcrun -o m -e CPUTIME@f4000 ./gaps "$frames" 2>>log
}

empty_handler() {
    ./gaps "$frames" --empty-handler
}

frames=30
ratio 'one sample, 30 frames' 1.12 9 us sampled empty_handler
frames=200
ratio 'one sample, 200 frames' 1.25 9 us sampled empty_handler
# A handler that had backed off, or given up on the stack, would look fast.
assert_equal "$(quality m backoffs 2>>log)" 0 'the number of back-offs'
assert_between "$(share m '^main;.*;watch' 2>>log)" 90 100 'the share of whole stacks'

# Under libpfm4's name the clock takes a counter's path, so this needs no PMU.
counted() {
    rm -rf m
    hpcrun -o m -e perf_event:::perf::TASK-CLOCK@250000 ./gaps "$frames" 2>>log
}

frames=30
ratio 'one counter sample, 30 frames' 1.12 9 us counted empty_handler
frames=200
ratio 'one counter sample, 200 frames' 1.25 9 us counted empty_handler
assert_equal "$(quality m backoffs 2>>log)" 0 'the number of back-offs'
assert_between "$(share m '^main;.*;watch' 2>>log)" 90 100 'the share of whole stacks'
