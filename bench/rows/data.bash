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

# Two runs of LAMMPS differ by more than the target. So its 8,000 steps are run in turns with the
# unmeasured ones, and the time of starting and ending is that of runs with no steps.
lammps_input 0
ln -s "$TOP/bench/programs/lammps_turns" .

# start_and_end [COMMAND...]
start_and_end() {
    rm -rf m
    milliseconds mpirun.openmpi -bind-to core -n 2 "$@" lmp -in in.melt
}

# lammps_slowdown COMMAND...
lammps_slowdown() {
    local turns=200 player='./lammps_turns in.melt 40' round ours=() theirs=()
    local our_ms their_ms result slowing turn_ms
    for ((round = 0; round < 5; round++)); do
        ours+=("$(start_and_end "$@")") theirs+=("$(start_and_end)")
    done
    our_ms=$(median "${ours[@]}") their_ms=$(median "${theirs[@]}")
    result=$(in_turns $turns "$player $*" "$player")
    read -r slowing _ turn_ms <<<"$result"
    echo "$*: start and end $our_ms / $their_ms ms; turns $result" >>log
    calc "($our_ms + $slowing * $turns * $turn_ms) / ($their_ms + $turns * $turn_ms)"
}

at_most 'LAMMPS under --memory' 1.03 5 x lammps_slowdown hpcrun -o m --memory
# The ranks wait for each other twice in a step, so an interruption of either holds up both.
at_most '  under a default run' '' 3 x lammps_slowdown hpcrun -o m
program empty_sampler.c -shared -fPIC -o empty_sampler.so
at_most '  under an empty handler at 200 Hz' '' 3 x lammps_slowdown env LD_PRELOAD=./empty_sampler.so
