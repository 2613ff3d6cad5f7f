# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# What the MPI wrappers add to the latency of 8 bytes, and to a test that finds nothing.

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
