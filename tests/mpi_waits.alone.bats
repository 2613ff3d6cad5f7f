#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Waiting with a planted cause, on both MPIs. The program measures its own true waiting, so that
# figure holds however the ranks are scheduled. But a rank that loses its CPU to another test is a
# cause of waiting too, which is why these run alone.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local mpi
    for mpi in openmpi mpich; do
        CC=mpicc.$mpi compile mpi_waits.c -fno-optimize-sibling-calls -o "waits.$mpi"
    done
    compile mpi_wrong_clock.c -shared -fPIC -o wrong_clock.so
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# plant MPI RANKS CASE STEPS MICROSECONDS: sets $truth, $stalled and $verdict, and leaves ./db.
plant() {
    echo "case: $*"
    rm -rf m db
    truth=$(timeout 120 "mpirun.$1" -n "$2" env "LD_PRELOAD=${SHIM:-}" \
        hpcrun -o m "$BATS_FILE_TMPDIR/waits.$1" "${@:3}")
    read -r truth stalled <<<"$truth"
    hpcprof -q -o db m
    verdict=$(verdict db)
    echo "$verdict"
}

# The efficiency and the findings, on one line.
verdict() {
    hpcview report "$1" | sed -n '/^Parallel efficiency/,/^Hot functions/p' | tr -s ' \n' ' '
}

# explains RANKS CASE STEPS MICROSECONDS FINDING: FINDING is a part of the first.
explains() {
    local mpi
    for mpi in openmpi mpich; do
        plant "$mpi" "${@:1:4}"
        assert_near "$(metric_total db mpi_wait)" "$truth" 10% 'the waiting'
        assert_near "$(metric_total db mpi_blame)" "$(metric_total db mpi_wait)" 0.1% 'the blame'
        [[ -z ${NEEDS_CORES:-} || $verdict != *'queued for a CPU'* ]] ||
            skip 'other programs took the CPUs, so they are a true cause of much of the waiting'
        assert_between "$(share db ';cause' --metric mpi_blame)" \
            "$(calc "85 * (1 - $stalled / $truth)")" 100 "the blame on the cause, of $truth s"
        assert_contains "${verdict%% 2. *}" "$5"
    done
}

# efficiency NAME: that percentage of the verdict.
efficiency() {
    sed -E "s/.*$1 ([0-9]+)%.*/\1/" <<<"${verdict%%Findings*}"
}

@test "a late sender" {
    explains 2 late_sender 10 10000 'for rank 0, which spent longer in compute > cause > work (mpi_waits.c:'
    assert_contains "$verdict" 'waiting in MPI_Recv at mpi_waits.c:'
    local report
    report=$(hpcview report db --metric mpi_wait)
    [[ $report =~ 'Hot functions'.*MPI_Recv && $report != *'no samples were taken'* ]]
}

@test "a late receiver" {
    explains 2 late_receiver 10 10000 'waiting in MPI_Ssend'
}

@test "a late rank in a collective, and the efficiency that it costs" {
    explains 2 collective 15 10000 "waiting in MPI_Allreduce at mpi_waits.c:$(
        grep -n 'the reduction' "$TESTS/programs/mpi_waits.c" | cut -d : -f 1), for rank 1,"
    assert_near "$(efficiency 'load balance')" 67 8
    assert_near "$(efficiency 'efficiency')" 67 10
    assert_equal "$(query db "SELECT DISTINCT rank FROM cost JOIN thread USING (utid)
        JOIN process USING (upid) WHERE metric = 'mpi_blame' AND exclusive > $truth / 2")" 1
}

@test "a chain of three ranks is followed to its origin" {
    explains 3 late_sender 3 20000 'for rank 0, which'
}

@test "a straggler that changes rank" {
    explains 2 moving 20 10000 'for ranks 0-1, which'
    assert_between "$(efficiency 'load balance')" 90 100
    assert_near "$(efficiency serial)" 67 10
}

@test "steps of 200 microseconds" {
    NEEDS_CORES=1
    explains 2 collective 12000 60 'for rank 1, which'
    explains 2 moving 12000 60 'cause'
}

@test "a late root, a sub-communicator and a halo exchange, with more ranks than cores" {
    explains 3 late_root 4 30000 'waiting in MPI_Bcast'
    explains 4 subgroup 4 30000 'for ranks 0-1, which'
    explains 3 halo 4 30000 'waiting in MPI_Waitall'
}

@test "a loop of probes, and persistent requests" {
    explains 2 polling 10 10000 'waiting in MPI_Iprobe'
    explains 2 persistent 10 10000 'waiting in MPI_Wait '
}

@test "work between bursts of tests is not time in MPI" {
    local mpi
    for mpi in openmpi mpich; do
        plant "$mpi" 2 impatient 15 10000
        assert_between "$(query db 'SELECT mpi_seconds / seconds FROM mpi_rank WHERE rank = 1')" 0 0.15
    done
}

@test "a little work for each test is not time in MPI" {
    local mpi
    for mpi in openmpi mpich; do
        plant "$mpi" 2 busy 20 10000
        assert_between "$(query db 'SELECT mpi_seconds / seconds FROM mpi_rank WHERE rank = 1')" 0 0.6
    done
}

@test "a counter's samples do not make work of a loop of tests" {
    timeout 120 mpirun.openmpi -n 2 hpcrun -o m -e CPUTIME -e page-faults@1 \
        "$BATS_FILE_TMPDIR/waits.openmpi" faulting 20 10000
    assert_between "$(query m 'SELECT mpi_seconds / seconds FROM mpi_rank WHERE rank = 1')" 0.7 1
}

@test "ranks that take turns" {
    NEEDS_CORES=1
    explains 2 turns 10 10000 'waited for the others first'
    assert_near "$(efficiency serial)" 50 10
}

@test "a rank that sleeps is said to" {
    plant mpich 2 asleep 10 10000
    assert_near "$(metric_total db mpi_wait)" "$truth" 10%
    assert_contains "$verdict" 'for rank 0, which slept or did I/O before MPI_Allreduce'
}

@test "clocks that differ by seconds, and drift" {
    export SHIM=$BATS_FILE_TMPDIR/wrong_clock.so
    explains 3 late_sender 3 20000 'for rank 0, which'
    assert_between "$(query db 'SELECT (max(start_ts) - min(start_ts)) / 1e9 FROM process')" 0 2 \
        "the time between the ranks' starts"
    NEEDS_CORES=1
    explains 2 collective 12000 60 'for rank 1, which'
}

@test "a large transfer with no late party is not waiting" {
    local mpi
    for mpi in openmpi mpich; do
        plant "$mpi" 2 transfer 150 1
        assert_between "$(metric_total db mpi_wait)" 0 \
            "$(calc "$truth + $(query db 'SELECT total(mpi_seconds) FROM mpi_rank') / 20")"
        [[ $verdict != *' is waiting'* ]]
        assert_between "$(efficiency communication)" 0 50
    done
}

@test "a balanced program has no findings, even with more ranks than cores" {
    local ranks
    for ranks in 2 4; do
        plant openmpi "$ranks" balanced 40 10000
        assert_contains "$verdict" 'Parallel efficiency'
        [[ $verdict != *Findings* ]]
    done
}

@test "the analysis does not depend on the number of workers" {
    plant openmpi 4 halo 200 300
    hpcprof -q -j 1 -o one m
    hpcprof -q -j 4 -o four m
    diff -r one four
}

@test "LAMMPS with its atoms split unevenly waits for the pair force on the heavy rank" {
    sed -E 's/^run.*/balance 1.0 x 0.25\nrun 600/; s/^atom_style.*/&\nprocessors 2 1 1/' \
        /usr/share/lammps/examples/melt/in.melt >in.melt
    timeout 120 mpirun.openmpi -n 2 hpcrun -o m lmp -in in.melt -log none -screen none
    verdict=$(verdict m)
    assert_contains "${verdict%% 2. *}" 'for rank 1, which spent longer in LAMMPS_NS::PairLJCut::compute'
}
