# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# What the MPI wrappers add to the latency of 8 bytes, and what a default run costs LAMMPS.

measured() {
    rm -rf m
    "mpirun.$mpi" -bind-to core -n 2 hpcrun -o m ./ping_pong 2>>log
}

unmeasured() {
    "mpirun.$mpi" -bind-to core -n 2 ./ping_pong 2>>log
}

for mpi in openmpi mpich; do
    CC=mpicc.$mpi program ping_pong.c
    ratio "8-byte ping-pong, $mpi" 1.1 15 ns measured unmeasured
    # Wrappers that had stood aside would look fast.
    assert_equal "$(query m 'SELECT sum(count) FROM message' 2>>log)" $((2 * 301 * 2000))
    rm -rf m-database
done

# Some programs test once for each item of their work.
polls_measured() {
    rm -rf m
    "mpirun.$mpi" -n 1 hpcrun -o m ./polling "$call" 2>>log
}

polls_unmeasured() {
    "mpirun.$mpi" -n 1 ./polling "$call" 2>>log
}

for mpi in openmpi mpich; do
    CC=mpicc.$mpi program polling.c
    for call in test testany; do
        ratio "MPI_${call^} that finds nothing, $mpi" 1.5 5 ns polls_measured polls_unmeasured
    done
done

# One percent is below the noise between two runs of LAMMPS. So its cost is put together from the
# calls that it makes, what each costs, and the share of time that sampling takes from a busy loop.
CC=mpicc.openmpi program mpi_costs.c
program interruptions.c
lammps_input 2000
quietly mpirun.openmpi -n 2 hpcrun -o lammps lmp -in in.melt
calls_per_second=$(query lammps 'SELECT (SELECT total(count) FROM mpi_call) / total(seconds) FROM mpi_rank' 2>>log)

added_to_call() {
    local with without
    rm -rf m
    with=$(mpirun.openmpi -n 1 hpcrun -o m ./mpi_costs 2>>log)
    without=$(mpirun.openmpi -n 1 ./mpi_costs 2>>log)
    calc "$with - $without"
}

lammps_slowdown() {
    local call_ns slowing
    call_ns=$(added_to_call)
    slowing=$(in_turns 41 'hpcrun -o m ./interruptions' ./interruptions)
    echo "$calls_per_second calls a second of $call_ns ns more; sampling: $slowing" >>log
    calc "$calls_per_second * $call_ns / 1e7 + 100 * (${slowing%% *} - 1)"
}

at_most 'a default run slows LAMMPS by' 1 3 % lammps_slowdown

floor() {
    local slowing
    slowing=$(in_turns 41 './interruptions --empty-handler' ./interruptions)
    calc "100 * (${slowing%% *} - 1)"
}

at_most '  an empty handler at 200 Hz would' '' 3 % floor
