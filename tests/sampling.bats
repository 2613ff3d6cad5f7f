#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Profiles of programs whose true profile is known.

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

need_perf() {
    hpcrun -L | grep -q '^task-clock' || skip "perf events are forbidden here"
}

assert_whole_stacks() {
    assert_between "$(share "$1" '^<partial call paths>')" 0 0.1 "the share of partial stacks"
}

@test "time is split between two callers, an inlined loop, and a thread under its creator" {
    compile split.c
    hpcrun -o m ./split
    assert_near "$(share m '^main;heavy;shared;burn')" 45 3
    assert_near "$(share m '^main;light;shared;burn')" 15 3
    assert_near "$(share m '^main;burn')" 20 3
    assert_near "$(share m '^main;spawn;worker;burn')" 20 3

    local line
    line=$(grep -n "burn's loop" "$TESTS/programs/work.h" | cut -d : -f 1)
    assert_near "$(query m "SELECT total(inclusive) FROM cost JOIN context ON id = context_id
        WHERE kind = 'loop' AND file LIKE '%/work.h' AND line = $line")" 1 0.1 "the loop's time"
}

@test "the rate that is asked for is delivered" {
    need_perf
    compile split.c
    for case in '200 CPUTIME' '1000 cputime@f1000' '4000 CPUTIME@250' '1000 perf::TASK-CLOCK@1e6'; do
        hpcrun -o "m ${case#* }" -e "${case#* }" ./split
        assert_near "$(quality "m ${case#* }" samples)" "${case% *}" 10% "samples under ${case#* }"
    done
}

@test "the total agrees with getrusage, and system time lands on the call that caused it" {
    compile system_time.c
    read -r reading total < <(hpcrun -o m ./system_time)
    wait $!
    assert_near "$(query m 'SELECT sum(exclusive) FROM cost')" "$total" 3% "the total"
    assert_near "$(share m '^main;fill;.*read')" "$reading" 8 "the share of read"
}

@test "a thread that shares its core, and is never on it at a tick, is sampled" {
    need_perf
    compile napping.c
    local cpu
    cpu=$(sed -nE 's/^Cpus_allowed_list:\s*([0-9]+).*/\1/p' /proc/self/status)
    taskset -c "$cpu" timeout 30 sh -c 'while :; do :; done' 3>&- &
    sleep 0.1
    taskset -c "$cpu" nice -n 8 hpcrun -o m ./napping
    kill $!
    assert_between "$(share m '^main')" 80 100 'the share that has a call path'
}

@test "a loop paced by the clock is split correctly, at the tick's period and at the sample's" {
    need_perf
    compile paced.c
    for cycle in 4000 5000; do
        truth=$(hpcrun -o "m$cycle" ./paced "$cycle")
        assert_near "$(share "m$cycle" '^main;early')" "$truth" 8 "the early share of $cycle us"
    done
}

@test "stacks are whole through the vDSO, the PLT, a signal frame and a stripped late library" {
    compile awkward_frames.c -fno-builtin -Wl,-z,lazy
    compile relay.c -shared -fPIC -s -o librelay.so
    hpcrun -o m -e CPUTIME@f4000 ./awkward_frames ./librelay.so
    assert_whole_stacks m
    assert_near "$(share m '^main;through_vdso')" 25 3
    assert_near "$(share m '^main;through_plt')" 25 3
    assert_near "$(share m '^main;through_signal;.*;handler')" 25 3
    assert_near "$(share m '^main;through_late_library;relay;[^;]*librelay.so.;called_back')" 25 3
}

@test "stacks are whole without unwind tables or symbols, under a main that never returns" {
    compile three_to_one.c -O0 -s -g0 -fno-asynchronous-unwind-tables -DENDS_IN_EXIT
    hpcrun -o m -e CPUTIME@f2000 ./three_to_one 100
    assert_whole_stacks m
    assert_between "$(share m '^main;[^;]*;')" 80 100 "the share two calls below main"
}

@test "without perf, the tick still gives the right profile, and the report says so" {
    compile no_perf.c
    compile awkward_frames.c
    compile relay.c -shared -fPIC -o librelay.so
    ./no_perf hpcrun -o m ./awkward_frames ./librelay.so
    assert_whole_stacks m
    assert_near "$(share m '^main;through_late_library;relay;hidden;called_back')" 25 8
    assert_equal "$(quality m threads_tick_only)" 1
    assert_contains "$(hpcview report m)" perf
}

@test "on a kernel whose timers could interrupt a call, system time is named but not placed" {
    compile system_time.c
    read -r reading _ < <(setarch --uname-2.6 hpcrun -o m ./system_time)
    wait $!
    assert_near "$(share m '^<unsampled>')" "$reading" 8
}

@test "page faults are counted where they happen, by period or by rate, beside CPU time" {
    need_perf
    compile faults.c
    hpcrun -o period -e 'page-faults@1e2 CPUTIME' ./faults
    assert_near "$(folded period --metric page-faults | folded_sum '')" 40000 2% "the total"
    assert_near "$(share period '^main;touch_many' --metric page-faults)" 75 3
    assert_between "$(share period '^main;touch_' --metric cputime)" 40 100

    hpcrun -o rate -e PERF::Page-Faults@f2000 ./faults
    assert_near "$(folded rate | folded_sum '')" 40000 2% "the total"
    assert_near "$(share rate '^main;touch_many')" 75 8
}

@test "cycles are split like time" {
    hpcrun -L | grep -q '^cycles' || skip "this machine has no hardware counters"
    compile split.c
    hpcrun -o m -e cycles ./split
    assert_near "$(share m '^main;heavy;shared')" 45 10
}

@test "direct recursion is folded, unless -r keeps it" {
    compile recursion.c -O1
    hpcrun -o folded ./recursion
    hpcrun -o kept -r ./recursion
    assert_between "$(share folded '^main;descend;bottom')" 90 100
    assert_between "$(share kept '^main;descend;descend;descend;descend;descend;bottom')" 90 100
}
