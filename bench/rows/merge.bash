# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Merging 256 threads with about 137,000 samples over 65,536 call paths of depth 9.

program many_paths.c
quietly hpcrun -o m -e CPUTIME@f4000 ./many_paths
# These stacks are short, and perf loses samples if it must write its usual 8 KB for each.
quietly perf record -e task-clock -F 4000 -m 2048 --call-graph dwarf,1024 ./many_paths

# uncached MEASURE
uncached() {
    rm -rf "$XDG_CACHE_HOME/plumbline" db
    "$1" hpcprof -j 2 -o db m
}

merge() {
    uncached milliseconds
}

perf_report() {
    milliseconds perf report --stdio -g none
}

database_mb() {
    calc "$(du -sb db | cut -f 1) / 2^20"
}

ratio 'merging 256 threads' 0.5 5 ms merge perf_report
at_most '  its peak memory' 150 3 MB uncached peak_mb
at_most '  its database' 56 1 MB database_mb
assert_near "$(quality db samples 2>>log)" 137000 15% 'the number of samples'
