# SPDX-License-Identifier: BSD-3-Clause
# The cases of the other files that a second thread or hooks on I/O could most easily break, under
# wall time and I/O together. driver.bash says how to run all of them that way.

export ROUGH_OPTIONS='-e REALTIME -e CPUTIME -e IO'
load driver

setup_file() {
    build_common
    build_cases signals.c -frounding-math
    build_cases surroundings.c
    build_cases processes.c
    build_cases threads.c
}

# harmless_in PROGRAM CASE...
harmless_in() {
    local case
    for case in "${@:2}"; do
        rm -rf m
        unharmed 'exit 0' "./$1" "$case"
        read_profile
        assert_between "$(milliseconds ';burn')" 10 1e5 "the work in $case"
    done
}

@test "with wall time and I/O: no sleep is cut short, and no stray signal comes" {
    harmless_in signals sleeps_run_out waits_for_any_signal
}

@test "with wall time and I/O: descriptors are closed and replaced" {
    harmless_in surroundings close_every_descriptor dup2_over_every_descriptor
}

@test "with wall time and I/O: fork, vfork and a daemon" {
    harmless_in processes fork_threaded vfork_children fork_daemon
}

@test "with wall time and I/O: threads end in every way" {
    harmless_in threads cancel_asynchronous detached_at_exit main_thread_leaves
}
