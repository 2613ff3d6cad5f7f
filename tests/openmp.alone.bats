#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# OpenMP's waits that are so short that losing a CPU to another test would dwarf them.

load helpers
load openmp

@test "steps of 200 microseconds, serial or uneven" {
    (($(nproc) > 1)) || skip 'this machine has one CPU'
    for runtime in gnu llvm; do
        for case in serial uneven; do
            OMP_WAIT_POLICY=active OMP_PROC_BIND=true measure "./$runtime" $case 4000 0.0002
            assert_idleness '<omp (idle|barrier)>$'
        done
    done
}
