#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# The program's API: starting and stopping, named intervals and marks.

bats_require_minimum_version 1.5.0
load helpers

# compile_with_api SOURCE [FLAG...]
compile_with_api() {
    local flags
    read -ra flags < <(api_flags)
    compile "$@" "${flags[@]}"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile_with_api phases.c
    hpcrun -o nested -e CPUTIME@f1000 ./phases
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    phases=$BATS_FILE_TMPDIR/phases nested=$BATS_FILE_TMPDIR/nested
}

# slices DIRECTORY: each one's depth and name, on one line.
slices() {
    query "$1" "SELECT depth || ':' || name FROM slice ORDER BY id" | paste -sd ' '
}

@test "intervals nest, and Perfetto's usual query finds them" {
    assert_equal "$(slices "$nested")" '0:run 1:setup 1:ready 1:afterwards 2:solve'
    assert_equal "$(query "$nested" 'SELECT slice.name FROM slice
        JOIN thread_track ON slice.track_id = thread_track.id JOIN thread USING(utid)
        JOIN process USING(upid) WHERE process.name = "phases" AND dur = 0')" ready
    assert_equal "$(query "$nested" 'SELECT child.name FROM slice AS parent JOIN slice AS child
        ON child.parent_id = parent.id WHERE parent.name = "afterwards"')" solve
    assert_equal "$(query "$nested" 'SELECT count(*) FROM slice, process
        WHERE ts >= start_ts AND ts + dur <= end_ts')" 5
    assert_between "$(query "$nested" 'SELECT dur / 1e9 FROM slice WHERE name = "solve"')" 0.6 60
}

@test "costs are grouped by interval, with the threads that work meanwhile" {
    local cost='SELECT sum(value) FROM interval_cost WHERE name ='
    assert_near "$(query "$nested" "$cost 'setup'")" 0.2 10%
    assert_near "$(query "$nested" "$cost 'solve'")" 0.6 10%
    assert_near "$(query "$nested" "$cost 'solve' AND utid = 1")" 0.2 10%
    assert_near "$(share "$nested" ';worker;' --interval Solve)" 33 5
    assert_equal "$(share "$nested" ';early' --interval solve)" 0
    run -0 hpcview report "$nested"
    [[ $output =~ (7[0-9])\.[0-9]%\ +[0-9]+\ ms\ +solve\ +1\ time ]]
    run -2 hpcview tree "$nested" --interval slove
    assert_contains "$output" 'there are run, setup, afterwards, solve'
}

@test "nothing is charged while stopped, in threads and children too" {
    run -0 --separate-stderr hpcrun -ds -o m -e CPUTIME@f1000 "$phases" stopped
    assert_equal "$output" '-1 0 -1 1 0 0' 'what the calls returned'
    assert_equal "$(share m 'unwanted|<stopped>|<thread start')" 0
    assert_near "$(folded m | folded_sum '')" 400000 8%
    assert_equal "$(slices m)" 0:around
    assert_contains "$(hpcview report m)" 'Measuring was stopped for'
}

@test "a counter's total does not bring back what was stopped" {
    hpcrun -L | grep -q '^page-faults' || skip "perf events are forbidden here"
    hpcrun -ds -o m -e page-faults@10 "$phases" none
    assert_equal "$(query m 'SELECT total(exclusive) FROM cost')" 0
    assert_contains "$(hpcview report m)" 'as measuring was stopped'
}

@test "unbalanced calls and a crash are reported, and spoil nothing" {
    run -134 hpcrun -o m -e CPUTIME@f1000 "$phases" unbalanced
    assert_equal "$(slices m)" '0:whole 0:dying'
    assert_equal "$(query m "SELECT dur FROM slice WHERE name = 'dying'")" -1
    assert_near "$(query m "SELECT value FROM interval_cost WHERE name = 'dying'")" 0.4 10%
    run -0 hpcview report m
    assert_contains "$output" '1 interval was never ended'
    assert_contains "$output" '2 calls of plumbline_end had no interval'
    assert_contains "$output" '1 call of plumbline_interval had times out of order'
}

@test "every one of many intervals is kept, with names made in a buffer, and odd names" {
    hpcrun -o m "$phases" many
    assert_equal "$(query m "SELECT count(*) FROM slice WHERE name = 'inner' AND depth = 1")" 200000
    assert_equal "$(query m "SELECT count(*) FROM slice
        WHERE depth = 0 AND dur > 0 AND name = 'step ' || (id % 200003 / 2 % 1000)")" 200000
    assert_equal "$(query m 'SELECT DISTINCT substr(name, 1, 9) || length(name) FROM slice
        WHERE id BETWEEN 200000 AND 200002' | paste -sd ' ')" '<unnamed>9 <b>"é"?[215 xxxxxxxxx1023'
    assert_equal "$(quality m dropped_rows)" 0
}

@test "the manual's program and queries work" {
    local flags page
    read -ra flags < <(api_flags)
    example() { awk -v fence="$2" '/^```/ { inside = $0 == "```" fence; next } inside' "$TOP/docs/$1"; }
    example api.md c >solver.c
    compile ./solver.c "${flags[@]}"
    hpcrun -o m ./solver
    assert_equal "$(slices m)" '0:solve 1:converged'
    for page in api.md time.md; do
        assert_equal "$(query "$nested" "$(example "$page" sql)" | head -1 | tr -s 0-9 N)" N "the first cell for $page"
    done
}

@test "outside hpcrun the program runs alone" {
    assert_equal "$("$phases" stopped)" '0 0 0 0 0 0'
    assert_equal "$(ls)" ''
}

@test "C++ has a scope that an exception ends" {
    compile_with_api phases.cc -Wall -Wextra -Werror
    hpcrun -o m ./phases
    assert_equal "$(slices m)" '0:thrown out 0:caught'
}

@test "Fortran has the whole API in a module" {
    compile_with_api phases.f90
    assert_equal "$(hpcrun -ds -o m ./phases)" '0 -1 1 0'
    assert_equal "$(slices m)" '0:afterwards 1:padded name 2:ready'
}

@test "a program linked to HPCToolkit's calls works unchanged" {
    local prefix
    prefix=$(dirname "$(command -v hpcrun)")/..
    compile phases_hpctoolkit.c -o old -I"$prefix/include" -L"$prefix/lib/hpctoolkit" -lhpctoolkit
    export LD_LIBRARY_PATH=$prefix/lib/hpctoolkit
    assert_equal "$(./old)" '0 0'
    assert_equal "$(HPCRUN_DELAY_SAMPLING=1 hpcrun -o m -e CPUTIME@f1000 ./old)" '1 0'
    assert_equal "$(share m unwanted)" 0
    assert_near "$(folded m | folded_sum ';wanted')" 300000 10%
}
