# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Runs omp_waits.c, and compares its profile with the truth that it prints.
# "gnu" is GCC with libgomp, "llvm" is clang with libomp, and "mixed" is GCC with libomp.

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile omp_waits.c -fopenmp -o gnu
    CC=clang compile omp_waits.c -fopenmp -o llvm
    gcc -O2 -g -fopenmp -c "$TESTS/programs/omp_waits.c" -o waits.o
    clang -fopenmp waits.o -o mixed
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
    export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
    M=$BATS_TEST_TMPDIR/m
}

# read_report DIRECTORY: sets REPORT to it, on one line.
read_report() {
    REPORT=$(hpcview report "$1" | tr -s ' \n' ' ')
}

# measure ARGUMENT...: sets IDLE and LOCKED_OUT to the truth, and REPORT.
measure() {
    rm -rf "$M" "$M-database"
    /usr/bin/time -o "$M.cpu" -f '%U + %S' hpcrun -o "$M" "$@" >"$M.out"
    read -r IDLE LOCKED_OUT <"$M.out"
    hpcprof -o "$M-database" "$M"
    read_report "$M-database"
}

total() {
    metric_total "$M-database" "$1"
}

# assert_mostly METRIC PATTERN
assert_mostly() {
    assert_between "$(share "$M-database" "$2" --metric "$1")" 85 100 "the share of $1 in $2"
}

# assert_idleness WHERE: it is as long as the truth, and the function `cause` is to blame.
assert_idleness() {
    assert_near "$(total omp_idle)" "$IDLE" 10% omp_idle
    assert_near "$(total omp_blame)" "$(total omp_idle)" 0.1% omp_blame
    assert_mostly omp_idle "$1"
    assert_mostly omp_blame '^main;.*;cause(;|$)'
}

# assert_contention HOLDER PLACEHOLDER
assert_contention() {
    assert_near "$(total lock_wait)" "$LOCKED_OUT" 10% lock_wait
    assert_near "$(total lock_blame)" "$(total lock_wait)" 0.1% lock_blame
    assert_mostly lock_wait "^main;contend;[^;]*;$1;$2\$"
    assert_mostly lock_blame "^main;contend;[^;]*;$1(;|\$)"
    assert_contains "$REPORT" 'is waiting for locks'
}
