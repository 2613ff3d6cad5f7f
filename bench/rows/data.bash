# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# The costs of measuring memory: malloc and free 20 calls deep, and first touch.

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
