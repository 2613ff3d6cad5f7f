#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# hpcview diff --scaling on a program whose losses are known in CPU seconds, which a busy machine
# does not change. It does change who waits for whom, so waiting has only a lower bound here.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    CC=mpicc compile scaling.c -fno-optimize-sibling-calls -o mpi
    compile scaling.c -fopenmp -o omp
    mpirun -n 1 hpcrun -o one ./mpi 0.9 0.3 0
    mpirun -n 3 hpcrun -o three ./mpi 0.9 0.3 0
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# study OLD NEW KIND: sets $json.
study() {
    hpcview diff "$1" "$2" --scaling "$3"
    json=$(hpcview diff "$1" "$2" --scaling "$3" --format json)
}

field() {
    jq -r "$1" <<<"$json"
}

# The program's own functions that lose scaling.
culprits() {
    field '[.functions[] | select(.verdict == "grew" and .file != null) | .name] | join(" ")'
}

excess() {
    field "[.functions[] | select(.name | test(\"$1\")) | .change] | add // 0"
}

@test "strong scaling is lost in the part that every rank repeats" {
    study one three strong
    assert_equal "$(culprits)" build_mesh
    assert_near "$(excess build_mesh)" 0.6 0.08
    assert_near "$(field '.functions[] | select(.name == "build_mesh") | .lines[0].line')" \
        "$(line_of scaling.c 'the replicated loop')" 1
    assert_near "$(field .total.old)" 1.2 0.25
    assert_between "$(field .scaling.efficiency)" 0.35 0.75
    run hpcview diff one three --scaling strong
    assert_contains "$output" "Strong scaling efficiency"
    assert_contains "$output" "scaling.c:"
}

@test "no code is blamed in a program that scales perfectly" {
    mpirun -n 1 hpcrun -o whole ./mpi 0.9 0 0
    mpirun -n 3 hpcrun -o divided ./mpi 0.9 0 0
    study whole divided strong
    assert_equal "$(culprits)" ""
    mpirun -n 2 hpcrun -o doubled ./mpi 1.8 0.3 0
    study one doubled weak
    assert_equal "$(culprits)" ""
    assert_near "$(field .total.old)" 2.4 0.5
}

@test "ranks that wait for a serial part lose time at the barrier, and the part is the cause" {
    mpirun -n 1 hpcrun -o alone ./mpi 0.2 0 0.6
    mpirun -n 2 hpcrun -o waiting ./mpi 0.2 0 0.6
    study alone waiting strong
    assert_equal "$(field '.functions[0] | "\(.name) \(.lines[0].line)"')" \
        "MPI_Barrier $(line_of scaling.c 'the wait')"
    assert_between "$(excess MPI_Barrier)" 0.4 1.5
    assert_contains "$(field '.scaling.causes[0].paths[0].frames[]')" write_results
}

@test "threads that idle through a serial part count once, whether they spin or sleep" {
    OMP_NUM_THREADS=1 hpcrun -o single ./omp 0.2 0 0.6
    local policy
    for policy in active passive; do
        OMP_NUM_THREADS=2 OMP_WAIT_POLICY=$policy hpcrun -o "$policy" ./omp 0.2 0 0.6
        study single "$policy" strong
        assert_equal "$(field .new.threads)" 2
        assert_between "$(excess '^<omp')" 0.4 1.1 "idleness when $policy"
        assert_contains "$(field '.scaling.causes[0].paths[0].frames[]')" write_results
    done
}

@test "the larger run must come second" {
    run hpcview diff three one --scaling strong
    assert_equal "$status" 2
    assert_contains "$output" "name the smaller run first"
}
