# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Merging 1,000, 10,000 and 100,000 threads, with their timelines and the wait analysis. They are
# varied copies of a real job of 4 ranks with 4 OpenMP threads each. It takes 1 GB of disk.

CC=mpicc compile ring_steps.c -fopenmp
OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive quietly mpirun -n 4 hpcrun -o real ./ring_steps 25 10000
trap 'rm -rf m1000* db' EXIT
declare -A threads
for size in 1000 10000 100000; do
    read -r _ "threads[$size]" < <(make_measurements real $size m$size)
done
quietly hpcprof -o db m1000 # fills the structure cache
sync -f .                   # else the kernel writes the inputs out during the first merges
ulimit -n 1024

# merging SIZE COMMAND...: microseconds a thread. Leaves ./db, and the peak kilobytes in ./peak.
merging() {
    rm -rf db
    calc "1000 * $(milliseconds /usr/bin/time -o peak -f %M "${@:2}" -o db "m$1") / ${threads[$1]}"
}

# each_ratio TITLE TARGET OURS YARDSTICK: of two arrays of those figures.
each_ratio() {
    local -n ours=$3 theirs=$4
    local i ratios=()
    for i in "${!ours[@]}"; do
        ratios+=("$(calc "${ours[i]} / ${theirs[i]}")")
    done
    verdict "$1" "$2" x "$(printf '%.3g / %.3g us a thread (%s)' "$(median "${ours[@]}")" \
        "$(median "${theirs[@]}")" "${4//_/ }")" "${ratios[@]}"
}

# One large merge serves several rows, so the rounds are taken here and not by `ratio`.
for ((round = 0; round < ${ROUNDS:-5}; round++)); do
    one_rank+=("$(merging 100000 mpirun -n 1 hpcprof-mpi -j 1)")
    two_ranks+=("$(merging 100000 mpirun -n 2 hpcprof-mpi -j 1)")
    of_1000+=("$(merging 1000 hpcprof -j 2)")
    of_10000+=("$(merging 10000 hpcprof -j 2)")
    one_thread+=("$(merging 100000 hpcprof -j 1)")
    two_threads+=("$(merging 100000 hpcprof -j 2)")
    peaks+=("$(calc "$(<peak) / 1024")")
    reporting+=("$(calc "1000 * $(milliseconds hpcview report db) / ${threads[100000]}")")
done

each_ratio 'merging 10,000 threads' 1.2 of_10000 of_1000
each_ratio 'merging 100,000 threads' 1.2 two_threads of_10000
verdict '  its peak memory' 1000 ' MB' \
    "$(du -sbm m100000 | cut -f 1) MB in, $(du -sbm db | cut -f 1) MB out" "${peaks[@]}"
each_ratio '  on two threads' 0.588 two_threads one_thread
each_ratio '  on two ranks' 0.588 two_ranks one_rank
each_ratio '  hpcview report on it' 0.25 reporting two_threads
assert_equal "$(query db 'SELECT count(DISTINCT utid) >= 80000 FROM sample' 2>>log)" 1 \
    'whether the busy threads have timelines'
assert_equal "$(query db 'SELECT count(*) > 0 FROM mpi_cause' 2>>log)" 1 'whether waits have causes'
