# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# What keeping every sample costs in time and bytes, and what a named interval costs, writing included.

program gaps.c
read -ra flags < <(api_flags)
program intervals.c "${flags[@]}"

sample_cost() {
    rm -rf "$1"
    hpcrun -o "$@" -e CPUTIME@f4000 ./gaps 30 2>>log
}

traced() {
    sample_cost traced -t
}

untraced() {
    sample_cost untraced
}

# The whole file, so the tree counts against the target too.
bytes_per_sample() {
    calc "$(cat traced/*.hpcrun | wc -c) / $(query traced 'SELECT count(*) FROM sample' 2>>log)"
}

interval() {
    rm -rf m
    hpcrun -o m ./intervals 2>>log
}

clock_read() {
    ./intervals clock
}

ratio 'one sample with -t' 1.05 9 us traced untraced
at_most 'a traced sample on disk' 6 1 bytes bytes_per_sample
ratio 'a named interval' 4 9 ns interval clock_read
assert_equal "$(query m 'SELECT count(*) FROM slice WHERE dur >= 0' 2>>log)" 2000000 'the number of intervals'
