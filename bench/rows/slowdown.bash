# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# What measuring adds to a whole run of LAMMPS on two ranks. They wait for each other several times
# in a step, so an interruption of either holds up both.

# Two runs of LAMMPS differ by more than the targets. So its 8,000 steps are run in turns with the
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

at_most 'LAMMPS under a default run' 1.01 5 x lammps_slowdown hpcrun -o m
at_most '  under --memory' 1.03 5 x lammps_slowdown hpcrun -o m --memory
program empty_sampler.c -shared -fPIC -o empty_sampler.so
at_most '  under an empty handler at 200 Hz' '' 3 x lammps_slowdown env LD_PRELOAD=./empty_sampler.so
