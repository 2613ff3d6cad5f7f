# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# The costs of measuring memory: malloc and free 20 calls deep, first touch, and a whole LAMMPS run.

program allocations.c

# measured OPTIONS COMMAND...: its output.
measured() {
    local options
    read -ra options <<<"$1"
    rm -rf m
    hpcrun -o m "${options[@]}" "${@:2}" 2>>log
}

exact() {
    measured '-e MEMLEAK' ./allocations "$threads" 2000000
}

under_heaptrack() {
    heaptrack -o heap ./allocations "$threads" 500000 2>>log | grep '^[0-9]'
}

threads=1
ratio 'malloc and free, all tracked' 0.5 5 ns exact under_heaptrack
threads=$(nproc)
ratio "The same on $threads threads" 0.5 5 ns exact under_heaptrack

work=(./allocations 1 30000000)

sampled() {
    measured --memory "${work[@]}"
}

unmeasured() {
    "${work[@]}"
}

ratio 'malloc and free under --memory' 1.3 9 ns sampled unmeasured
work=(./allocations)
ratio 'First touch of 128 MB under --memory' 1.6 21 ns sampled unmeasured

lammps_input 8000

lammps_with_memory() {
    rm -rf m
    milliseconds mpirun -n 2 hpcrun -o m --memory lmp -in in.melt
}

lammps_alone() {
    milliseconds mpirun -n 2 lmp -in in.melt
}

ratio 'LAMMPS under --memory' 1.03 5 ms lammps_with_memory lammps_alone
