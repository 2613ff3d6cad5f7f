# SPDX-License-Identifier: BSD-3-Clause
# Jobs that end badly. See driver.bash.

load driver

setup_file() {
    build_common
    build_cases ending.c
}

# What work_first() in ending.c does.
kept_the_first_work() {
    worked 'main;.*;work_first' 100
    worked sleeping_thread 60
}

# The row of the quality table for the process that hpcrun started.
main_quality() {
    query db "SELECT value FROM quality JOIN process USING (upid)
        WHERE quality.name = '$1' AND rank = 0"
}

# dies_of SIGNAL CASE [ARGUMENT]
dies_of() {
    both "signal $1" ./ending "${@:2}"
    kept_the_first_work
    assert_equal "$(main_quality ended) $(main_quality end_code)" "signalled $(kill -l "$1")"
}

# exits_with STATUS CASE [ARGUMENT]
exits_with() {
    both "exit $1" ./ending "${@:2}"
    kept_the_first_work
    assert_equal "$(main_quality ended) $(main_quality end_code)" "exited $1"
}

# The job ran on, and hpcrun said once that it had stopped measuring.
said_once() {
    assert_equal "$(grep -ciE "^hpcrun: .*($1)" measured.err)" 1 'the number of warnings'
}

@test "SIGTERM" {
    dies_of TERM signalled "$(kill -l TERM)"
}

@test "SIGINT" {
    dies_of INT signalled "$(kill -l INT)"
}

@test "SIGUSR1, with which batch systems warn" {
    dies_of USR1 signalled "$(kill -l USR1)"
}

@test "SIGXCPU" {
    dies_of XCPU signalled "$(kill -l XCPU)"
}

@test "SIGPIPE" {
    dies_of PIPE broken_pipe
}

@test "a crash in a second thread" {
    dies_of SEGV crash_in_thread
}

@test "a call into nowhere" {
    dies_of SEGV call_into_nowhere
}

@test "a crash in a thread that blocks every signal" {
    dies_of SEGV crash_with_signals_blocked
}

@test "a stack overflow" {
    dies_of SEGV overflow_stack
}

@test "a crash whose handler raises it again" {
    dies_of SEGV crash_and_raise_again
}

@test "a crash with a one-shot handler" {
    dies_of SEGV crash_with_one_shot_handler
}

@test "abort" {
    dies_of ABRT call_abort
}

@test "abort with a handler that returns" {
    dies_of ABRT abort_with_handler
}

@test "a corrupt heap" {
    dies_of ABRT corrupt_heap
}

@test "_exit" {
    exits_with 11 leave_by _exit
}

@test "_Exit" {
    exits_with 12 leave_by _Exit
}

@test "quick_exit" {
    exits_with 13 leave_by quick_exit
}

@test "exit from a second thread" {
    exits_with 14 leave_by exit
}

@test "threads that race to exit" {
    exits_with 15 race_to_exit
}

@test "a running job can be read, and SIGKILL loses at most its last second" {
    observe measured ./ending work_then_wait &
    await_sleepers 1
    read_profile
    kept_the_first_work

    kill -KILL "$(<asleep)"
    wait $!
    ended_by 'signal KILL' measured
    read_profile
    kept_the_first_work
    worked 'work_then_wait;work_slowly' 75
    stacks_are_complete
    assert_equal "$(main_quality ended)" unfinished
    hpcview report db | head -n 10 | grep -iE 'killed|unfinished|still running'
}

@test "a file that is cut anywhere yields its whole records" {
    exits_with 11 leave_by _exit
    local file=(m/*.hpcrun) whole bytes cut kept=0 before=0
    whole=$(folded_sum '' <profile.folded)
    bytes=$(stat -c %s "${file[0]}")
    mv "${file[0]}" whole
    for cut in $(seq 0 $((bytes / 24)) $((bytes - 2))) $((bytes - 1)) "$bytes"; do
        head -c "$cut" whole >"${file[0]}"
        if hpcprof --force -o db m 2>hpcprof.err; then
            kept=$(folded db --metric "$METRIC" | folded_sum '')
        else
            # Only the loss of the first records, which say what the process was, is an error.
            assert_equal "$? $before" '2 0' "hpcprof's status at byte $cut, and the time before"
        fi
        assert_between "$kept" "$before" "$whole" "the time in the first $cut bytes"
        ((cut != bytes - 1)) || assert_between "$(quality db ignored_bytes)" 1 "$bytes"
        before=$kept
    done
    assert_equal "$kept" "$whole"
}

@test "a full disk" {
    unshare --map-root-user --mount true || skip 'this machine forbids user namespaces'
    mkdir m
    MESSAGES=2 unharmed 'exit 0' unshare --map-root-user --mount \
        sh -c 'mount -t tmpfs -o size=128k none m && "$@" && cp -r m/. copy' - \
        HPCRUN ./ending outgrow_the_disk
    said_once 'disk is full'
    cp -r copy/. m
    read_profile
    assert_equal "$(main_quality ended)" unfinished
}

@test "a limit on file size, whose signal is fatal" {
    MESSAGES=2 unharmed 'exit 0' prlimit --fsize=65536 HPCRUN ./ending outgrow_the_disk
    said_once 'large|size'
    read_profile
    assert_equal "$(main_quality ended)" unfinished
}

@test "a measurement that is deleted while the job runs" {
    MESSAGES=2 unharmed 'exit 0' HPCRUN bash -c '
        until [[ ! -d m ]] || compgen -G "m/bash-*" >/dev/null; do :; done
        rm -f m/bash-*
        for ((i = 0; i < 50000; i++)); do :; done
        echo finished'
    said_once 'is gone'
}

@test "spent memory" {
    MESSAGES=2 unharmed 'exit 0' ./ending spend_all_memory
    said_once 'memory'
    read_profile
    total_is_right
    kept_the_first_work
    assert_between "$(calc "$(quality db dropped_no_memory) + $(quality db threads_unmeasured)")" \
        1 1e9 'the count of what was lost'
}
