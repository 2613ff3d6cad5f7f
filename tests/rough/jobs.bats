# SPDX-License-Identifier: BSD-3-Clause
# MPI jobs and wrapper scripts, ending well and badly. See driver.bash.

load driver

# The time of mpirun or of Open MPI's daemon, and of the ranks that are not measured.
export UNSEEN_MS=200

setup_file() {
    build_common
    CC=mpicc build_cases ranks.c
    build_cases processes.c
}

# script LAST-LINE: ./wrapper, a job script that runs some helpers first.
script() {
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'for i in 1 2 3 4 5 6 7 8 9 10; do name=$(basename "$1"); done' "$1" \
        >wrapper
    chmod +x wrapper
}

# The ranks, each with the name of its program.
rank_names() {
    query db "SELECT rank || ':' || name FROM process WHERE rank IS NOT NULL ORDER BY rank" | xargs
}

# The report's words before its first percentage.
report_opening() {
    hpcview report db | sed '/[0-9]%/,$d'
}

@test "a wrapper script's helpers leave no file unless they were sampled" {
    script '"$@"; exit 6'
    UNSEEN_MS=60 both 'exit 6' ./wrapper ./processes child_program
    worked 'main;child_program' 60
    assert_equal "$(rank_names)" 0:processes
    # A sample inside one of our hooks has a cost, but is not counted as a sample.
    assert_equal "$(query db "SELECT count(*) FROM quality JOIN process USING (upid)
        WHERE process.name = 'basename' AND quality.name = 'samples' AND value = 0
        AND upid NOT IN (SELECT upid FROM cost JOIN context ON context.id = context_id
            JOIN thread USING (utid) WHERE context.name = '<measurement overhead>')")" 0
    local files=(m/*.hpcrun)
    assert_equal "${#files[@]}" "$(query db 'SELECT count(*) FROM process')" 'the number of files'
}

@test "ranks started by a wrapper script that waits" {
    script '"$@"; exit $?'
    both 'exit 0' mpirun -n 2 HPCRUN ./wrapper ./ranks sum_ranks
    worked 'main;sum_ranks;start_and_work' 300
    assert_equal "$(rank_names)" '0:ranks 1:ranks'
}

@test "ranks started by a wrapper script that execs" {
    script 'exec "$@"'
    both 'exit 0' mpirun -n 2 HPCRUN ./wrapper ./ranks sum_ranks
    worked 'main;sum_ranks;start_and_work' 300
    assert_equal "$(rank_names)" '0:ranks 1:ranks'
}

@test "hpcrun in front of mpirun" {
    both 'exit 0' HPCRUN mpirun -n 2 ./ranks sum_ranks
    worked 'main;sum_ranks;start_and_work' 300
    assert_equal "$(rank_names)" '0:ranks 1:ranks'
}

@test "an Open MPI program without mpirun" {
    both 'exit 0' ./ranks sum_ranks
    worked 'main;sum_ranks;start_and_work' 150
    assert_equal "$(rank_names)" 0:ranks
}

@test "only some ranks measured" {
    UNSEEN_MS=650 MESSAGES=1 both 'exit 0' \
        mpirun -n 1 ./ranks sum_ranks : -n 1 HPCRUN ./ranks sum_ranks : -n 1 ./ranks sum_ranks
    worked 'main;sum_ranks;start_and_work' 150
    assert_equal "$(ranks)" 1
    report_opening | grep -E '0, 2'
}

@test "mpi4py" {
    cat >sum.py <<'END'
import ctypes
from mpi4py import MPI
ctypes.CDLL("./libfirst.so").plugin_run(150)
total = MPI.COMM_WORLD.allreduce(MPI.COMM_WORLD.rank + 1)
if MPI.COMM_WORLD.rank == 0:
    print(total)
END
    both 'exit 0' mpirun -n 2 HPCRUN /usr/bin/python3 sum.py
    worked 'Py_BytesMain;.*;ffi_call;.*;first_work' 300
    assert_equal "$(ranks)" '0 1'
}

@test "MPI_Abort" {
    # Open MPI's own message about it is sometimes lost in the rush.
    STABLE='^[^s].*|^$' both 'exit 7' mpirun -n 2 HPCRUN sh -c 'echo go; exec ./ranks abort_job'
    worked 'main;abort_job;start_and_work' 300
    assert_equal "$(ranks)" '0 1'
}

@test "a killed rank is named before any number that it distorts" {
    STABLE='rank 1 with|on signal 9' unharmed 'exit 137' mpirun -n 3 HPCRUN ./ranks lose_a_rank
    read_profile
    assert_equal "$(ranks)" '0 1 2'
    # mpirun sends the others SIGTERM, and SIGKILL as soon as one has gone, so either may end them.
    assert_equal "$(query db "SELECT value FROM quality JOIN process USING (upid)
        WHERE quality.name = 'ended' AND rank = 1")" unfinished
    assert_between "$(milliseconds ';start_and_work;burn')" 240 540 'the ms of work that were kept'
    report_opening | grep -E 'ranks? (0-)?1\b.*unfinished|ranks 0-2: unfinished'
}

@test "the report of a hung job groups its ranks by where they stood" {
    observe measured mpirun -n 4 HPCRUN ./ranks hang &
    await_sleepers 4
    # shellcheck disable=SC2046
    kill -TERM $(<asleep)
    wait $!
    ended_by 'exit 143' measured
    read_profile
    worked 'main;hang;start_and_work' 600
    hpcview report db >report.err
    grep -A 3 -E '0-1, 3|0, 1, 3' report.err | grep stuck_waiting
    grep -A 3 -iE 'rank 2\b' report.err | grep stuck_alone
}
