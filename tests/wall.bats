#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Wall time and blocked time.

bats_require_minimum_version 1.5.0
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile waits.c -fno-optimize-sibling-calls
    compile waits.c -O0 -o waits_plain
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    WAITS=$BATS_FILE_TMPDIR/waits
}

# microseconds PATTERN [METRIC]
microseconds() {
    folded m --metric "${2:-realtime}" | folded_sum "$1"
}

@test "a sleep is charged to its caller within 5%, and told from running" {
    local event slept
    for event in REALTIME wall; do
        rm -rf m
        slept=$(hpcrun -o m -e "$event" "$WAITS" phases)
        assert_near "$(microseconds 'main;phases;sleeper;nap')" "$slept" 5%
        assert_near "$(microseconds 'main;phases;sleeper;nap' blocktime)" "$slept" 10%
        assert_between "$(microseconds 'main;phases;poller;' blocktime)" 50000 1e7
        assert_between "$(microseconds ';worker' blocktime)" 0 10000
        assert_between "$(microseconds ';worker')" 170000 1e8
    done
    assert_contains "$(hpcview report m)" 'Running '
    assert_between "$(quality m samples)" 1000 1e6 'the samples at 500 microseconds'
}

@test "BLOCKTIME stands alone, and finds callers that need the frame pointer" {
    local slept
    slept=$(hpcrun -o m -e BLOCKTIME "${WAITS}_plain" phases)
    assert_equal "$(query m 'SELECT name FROM metric')" blocktime
    assert_near "$(microseconds 'main;phases;sleeper;nap' blocktime)" "$slept" 10%
    assert_equal "$(microseconds '^<partial' blocktime)" 0
}

@test "waits shorter than the period get their shares" {
    local briefs lengthies
    read -r briefs lengthies < <(hpcrun -o m -e REALTIME "$WAITS" short)
    assert_near "$(microseconds ';brief;')" "$briefs" "0.25 * ($briefs + $lengthies)"
    assert_near "$(microseconds ';(brief|lengthy);')" "$briefs + $lengthies" 20%
}

@test "sleeping threads are kept, but left out of the report" {
    hpcrun -o m -e REALTIME "$WAITS" helpers
    assert_between "$(share m ';idler')" 65 85
    run -0 hpcview report m
    assert_contains "$output" 'Left out: 3 threads that only slept'
    assert_equal "$(grep -c pause <<<"$output")" 1
}

@test "blocked time is on the timeline, and none is charged while stopped" {
    hpcrun -o m -t -e REALTIME "$WAITS" last
    assert_near "$(query m "SELECT 1e6 * total(value) FROM sample WHERE metric = 'blocktime'")" \
        "$(microseconds '' blocktime)" 2%
    rm -r m
    hpcrun -o m -e REALTIME --duration 200ms "$WAITS" last
    assert_between "$(microseconds ';sleeper')" 50000 220000
}

@test "the last thread ends the process, a child is watched, and unshare works" {
    local case
    for case in last child alone; do
        run "$WAITS" "$case"
        ((status != 77)) || skip 'this container forbids unshare'
        rm -rf m
        run -0 --separate-stderr timeout -s KILL 20 hpcrun -o m -e REALTIME "$WAITS" "$case"
        assert_near "$(microseconds ';sleeper;nap')" "$output" 5% "the sleep in '$case'"
    done
    run -5 timeout -s KILL 20 hpcrun -o m -e REALTIME "$WAITS" raw
}

@test "the watcher exists only for wall time, and takes no descriptor's number" {
    assert_equal "$(hpcrun -o m "$WAITS" threads)" 1
    assert_equal "$(hpcrun -o m -e REALTIME "$WAITS" threads)" 2
    hpcrun -o m -e BLOCKTIME@100 "$WAITS" descriptor
}

@test "a job that hangs and is killed shows where it was blocked" {
    run -137 timeout -s KILL 2.5 hpcrun -o m -e REALTIME "$WAITS" hang
    assert_between "$(microseconds 'hang;idler;.*pause')" 500000 2500000
    assert_contains "$(hpcview report m)" 'idler > '
}
