# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Empty parallel regions at two stack depths, and regions of 10 to 20 µs, on two threads.

export OMP_NUM_THREADS=2 OMP_PROC_BIND=true

measured() {
    rm -rf m
    hpcrun -o m ./regions "${arguments[@]}" 2>>log
}

unmeasured() {
    ./regions "${arguments[@]}"
}

for compiler in gcc clang; do
    CC=$compiler program regions.c -fopenmp
    for depth in 1 200; do
        arguments=("$depth" 200000 0)
        ratio "Empty region, $compiler, $depth deep" 1.15 7 ns measured unmeasured
    done
    arguments=(20 20000 80000)
    ratio "Fine-grained OpenMP, $compiler" 1.01 11 ns measured unmeasured
done
