#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Process statistics, and what measurements must not hold.

bats_require_minimum_version 1.5.0
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile resident.c
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    RESIDENT=$BATS_FILE_TMPDIR/resident
}

teardown() {
    [[ -z ${NEIGHBOUR:-} ]] || kill "$NEIGHBOUR"
}

# track EXPRESSION NAME
track() {
    query m "SELECT $1 FROM counter c JOIN process_counter_track t ON c.track_id = t.id
        WHERE t.name = '$2'"
}

@test "resident memory is within 5% by default, and unchanged values are stored once" {
    hpcrun -o m "$RESIDENT" level
    assert_near "$(track 'max(value)' mem.rss)" $((128 << 20)) 5%
    assert_near "$(track 'max(value)' mem.rss.anon)" $((128 << 20)) 2%
    assert_between "$(track 'min(value)' mem.rss.anon)" 0 $((8 << 20)) 'what is left at the end'
    assert_equal "$(track 'count(*) || " " || cast(value AS int)' threads)" '1 1'
    assert_equal "$(track 'count(*)' oom_score_adj)" 1
    assert_equal "$(track 'count(*)' mem.smaps.pss)" 0
    assert_equal "$(query m 'SELECT count(*) FROM counter, process
        WHERE ts NOT BETWEEN start_ts AND end_ts')" 0
    assert_contains "$(query m 'SELECT name FROM thread_name ORDER BY ts' | xargs)" 'early late'
    run -0 hpcview report m
    assert_contains "$output" 'Peak resident memory: 13'
    [[ $output != *growth* ]]
}

@test "steady growth is found in a job that was killed" {
    run -137 hpcrun -o m --stats-interval 100 "$RESIDENT" growing
    run -0 hpcview report m
    assert_contains "$output" 'Steady memory growth: the program grew'
    assert_contains "$output" 'Peak resident memory'
}

@test "the interval is checked, and 0 turns statistics off" {
    local bad
    for bad in 99 -1 soon; do
        run -1 hpcrun -o m --stats-interval "$bad" true
        assert_contains "$output" 'at least 100'
    done
    hpcrun -o m --stats-interval 0 "$RESIDENT" level
    assert_equal "$(query m 'SELECT count(*) FROM counter')" 0
}

@test "options add smaps and the neighbours, without arguments or the environment" {
    cp "$(command -v sleep)" next-door
    ./next-door 987.654321 3>&- &
    NEIGHBOUR=$!
    until [[ $(<"/proc/$NEIGHBOUR/comm") == next-door ]]; do sleep 0.01; done
    PRIVATE=open-sesame hpcrun -o m --stats-smaps --stats-neighbours "$RESIDENT" level
    assert_near "$(track 'max(value)' mem.smaps.pss)" $((128 << 20)) 5%
    run -1 grep -rlE '987\.654321|open-sesame' m
    assert_equal "$(query m "SELECT name FROM neighbour WHERE pid = $NEIGHBOUR")" next-door
    assert_contains "$(hpcview report m)" 'Busiest other processes'
}

@test "a process that takes no sample still leaves no file" {
    hpcrun -o m -e CPUTIME@1e9 --stats-neighbours sh -c 'sleep 0.25; sleep 0.25; true'
    assert_equal "$(find m -name 'sleep-*.hpcrun' | wc -l)" 0
}
