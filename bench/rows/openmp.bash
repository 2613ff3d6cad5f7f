# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Empty parallel regions at two stack depths, and regions of 10 to 20 µs, on two threads.

export OMP_NUM_THREADS=2 OMP_PROC_BIND=true

CC=clang program empty_tool.c -shared -fPIC -o empty_tool.so

for compiler in gcc clang; do
    CC=$compiler program regions.c -fopenmp
    for depth in 1 200; do
        run="./regions $depth 40000 0"
        ratio_in_turns "Empty region, $compiler, $depth deep" 1.15 7 ns 15 "hpcrun -o m $run" "$run"
    done
    [[ $compiler == gcc ]] ||
        ratio_in_turns '  under an empty OMPT tool' '' 7 ns 15 "OMP_TOOL_LIBRARIES=./empty_tool.so $run" "$run"
    run='./regions 20 3000 80000'
    ratio_in_turns "Fine-grained OpenMP, $compiler" 1.01 5 ns 31 "hpcrun -o m $run" "$run"
    ratio_in_turns '  under an empty handler at 200 Hz' '' 5 ns 31 "$run --empty-handler" "$run"
done
