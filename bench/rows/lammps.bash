# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# From a run of LAMMPS on 2 ranks, about 7 s long, to its report, with nothing cached. The yardstick
# is `perf report` on DWARF stacks of the same job, taken at the same rate.

lammps_input 8000
quietly mpirun -n 2 hpcrun -o measured lmp -in in.melt
quietly perf record -e task-clock -F 200 --call-graph dwarf mpirun -n 2 lmp -in in.melt

report() {
    rm -rf "$XDG_CACHE_HOME/plumbline" fresh
    mkdir fresh
    cp -r measured fresh/m
    milliseconds hpcview report fresh/m
}

perf_report() {
    milliseconds perf report --stdio
}

ratio 'LAMMPS run to report' 0.25 5 ms report perf_report
