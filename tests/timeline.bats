#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# The timeline of samples, windows of time, and selecting part of a run.

bats_require_minimum_version 1.5.0
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile phases_timed.c
    mpirun -n 2 hpcrun -t -o traced -e CPUTIME@f1000 ./phases_timed
    hpcprof -o db traced
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    db=$BATS_FILE_TMPDIR/db
}

total() {
    folded "$@" | folded_sum ''
}

# The same, without what no sample saw, which has no time.
sampled() {
    folded "$@" | grep -vE '^<(unsampled|thread start and exit)> ' | folded_sum ''
}

@test "-t keeps every sample, with its time and CPU, and they add up to the profile" {
    assert_equal "$(query "$db" "SELECT count(*) FROM sample JOIN context ON id = context_id
        WHERE function NOT IN ('<measurement overhead>', '<signal blocked>')
           OR parent_id NOT IN (SELECT id FROM context WHERE parent_id IS NULL)")" "$(quality "$db" samples)"
    assert_near "$(query "$db" 'SELECT 1e6 * sum(value) FROM sample')" "$(sampled "$db")" 0.1%
    assert_equal "$(query "$db" "SELECT count(*) FROM sample JOIN thread USING(utid) JOIN process USING(upid)
        WHERE ts < start_ts OR ts > end_ts OR cpu >= $(nproc --all)")" 0 'the count of impossible samples'
}

@test "filters that are pushed down give what SQLite's own would" {
    local middle='(SELECT ts FROM sample LIMIT 1 OFFSET 100)' filter
    local context='(SELECT context_id FROM sample LIMIT 1 OFFSET 100)'
    for filter in "@ts > $middle" "@ts >= $middle AND @utid = 0" "@ts <= $middle" "@ts < $middle" \
        "@ts BETWEEN $middle AND $middle + 2e8" "@context_id = $context AND @ts > $middle" \
        "@utid = 1" "@ts < 'text'" "@ts > -1"; do
        run -0 --separate-stderr query "$db" "SELECT count(*) FROM sample WHERE ${filter//@/}"
        ((output > 0))
        assert_equal "$output" "$(query "$db" "SELECT count(*) FROM sample WHERE ${filter//@/+}")" "$filter"
    done
    assert_equal "$(query "$db" 'SELECT count(*) FROM sample WHERE ts < -1 OR utid = 99')" 0
}

@test "a range of time selects a phase, and ranges and ranks add up to the whole" {
    assert_between "$(share "$db" ';second' --from 0.95 --to 1400ms)" 95 100
    assert_near $(($(total "$db" --to 1) + $(total "$db" --from 1))) "$(total "$db" --from 0)" 0.01%
    assert_near $(($(total "$db" --ranks 0) + $(total "$db" --rank 1))) "$(total "$db")" 0.01%
    assert_near "$(total "$db" --ranks 1 --threads 0)" \
        "$(query "$db" 'SELECT 1e6 * sum(exclusive) FROM cost WHERE utid = 1')" 0.01%
    run -0 hpcview report "$db" --ranks 1 --from 1
    assert_contains "$output" 'Selection: rank 1, from 1 s'
    assert_contains "$output" 'hpcview tree '"$db"' --ranks 1 --from 1'
    [[ $output != *'rank 0'* ]]
}

@test "a selection that cannot be met is refused by name" {
    run -2 hpcview tree "$db" --ranks 2-5
    assert_contains "$output" 'the job had 2'
    run -2 hpcview tree "$db" --threads 7
    assert_contains "$output" 'no measured thread'
    run -2 hpcview tree "$db" --ranks 1,
    assert_contains "$output" '--ranks takes numbers'
    run -2 hpcview report "$db" --from 1h
    assert_contains "$output" 'after the end of the run'
    run -2 hpcview report "$db" --from 2 --to 1
    assert_contains "$output" 'must be later'
    run -2 hpcview report "$db" --to 1,5
    assert_contains "$output" '--to takes a time'
    run -2 hpcview report "$db" --interval solve
    assert_contains "$output" 'no named intervals'
}

@test "the default timeline is thinned, says so, and still adds up" {
    hpcrun -L | grep -q '^task-clock' || skip "perf events are forbidden here"
    compile split.c
    hpcrun -o m -e CPUTIME@f5000 ./split
    run -0 hpcview report m --from 0
    assert_contains "$output" 'kept only some samples'
    assert_between "$(query m 'SELECT count(*) FROM sample')" 2000 $(($(quality m samples) - 100))
    assert_near "$(sampled m --from 0)" "$(sampled m)" 1%
    assert_near "$(folded m --from 0 | folded_sum '^main;light')" "$(folded m | folded_sum '^main;light')" 3%
    [[ ! $(find m-database -name '*.hpctrace') ]]
}

@test "--start-after and --duration choose a window" {
    hpcrun -o m --start-after 1s --duration=400ms "$BATS_FILE_TMPDIR/phases_timed"
    assert_equal "$(share m ';first|;third|<thread start')" 0
    assert_between "$(total m)" 10000 440000
    run -1 hpcrun --duration 0 true
    assert_contains "$output" '--duration takes a time'
}

@test "a damaged timeline is named when it is used" {
    cp -r "$db" copy
    printf XXXXXXXX | dd of=copy/plumbline.samples bs=1 seek=100 conv=notrunc status=none
    hpcview tree copy
    run -2 hpcview tree copy --from 1
    assert_contains "$output" 'plumbline.samples: damaged'
    run -2 hpcview query copy 'SELECT sum(value) FROM sample'
    assert_contains "$output" 'plumbline.samples: damaged'
    truncate -s 100 copy/plumbline.samples
    run -2 hpcview tree copy
    assert_contains "$output" 'plumbline.samples: damaged (cut short)'
}
