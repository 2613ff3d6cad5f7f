# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# The resident memory that the runtime adds to a rank of LAMMPS, and to each further thread.

lammps_input 8000
program parked_threads.c

# rank_peak_mb [COMMAND...]: the mean over both ranks.
rank_peak_mb() {
    rm -rf m peaks
    quietly mpirun -n 2 /usr/bin/time -a -o peaks -f %M "$@" lmp -in in.melt
    awk '{ sum += $1 } END { print sum / NR / 1024 }' peaks
}

added_to_rank() {
    local with without
    with=$(rank_peak_mb hpcrun -o m)
    without=$(rank_peak_mb)
    calc "$with - $without"
}

# thread_kb [COMMAND...]: from the difference between 1 and 101 threads.
thread_kb() {
    local few many
    rm -rf m
    few=$(peak_mb "$@" ./parked_threads 1)
    many=$(peak_mb "$@" ./parked_threads 101)
    calc "($many - $few) * 1024 / 100"
}

added_to_thread() {
    local with without
    with=$(thread_kb hpcrun -o m)
    without=$(thread_kb)
    calc "$with - $without"
}

at_most 'memory added to a LAMMPS rank' 8 3 MB added_to_rank
at_most 'memory added to a sampled thread' 256 3 KB added_to_thread
