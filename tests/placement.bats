#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Where threads run, what hot loops are made of, and generated code.

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# placed MODE: leaves the report, on one line, in $report.
placed() {
    (($(nproc) > 1)) || skip 'this machine has one CPU'
    compile placed.c
    hpcrun -o m ./placed "$1"
    [[ $(query m 'SELECT core_count FROM host') != 1 ]] || skip 'this machine has one core'
    report=$(hpcview report m | tr -s ' \n' ' ')
}

@test "threads bound to one core while another is free are flagged" {
    placed together
    assert_contains "$report" '2 busy threads of rank 0 are bound to core'
    assert_equal "$(query m 'SELECT count(DISTINCT cpus) || sum(core_count) FROM placement')" 12
    assert_equal "$(query m 'SELECT count(*) FROM cpu WHERE allowed')" "$(nproc)"
}

@test "threads with a core each are not" {
    placed apart
    [[ $report != *'are bound to'* && $report != *'moved between'* ]]
    assert_equal "$(query m 'SELECT count(DISTINCT cpus) FROM placement')" 2
}

@test "threads that migrate are flagged" {
    placed roaming
    assert_contains "$report" '2 threads moved between CPUs'
}

@test "a loop that did not vectorise stands out" {
    compile two_loops.c -O3
    hpcrun -o m -e CPUTIME@f1000 ./two_loops
    local mix="SELECT (vector > 0) || (scalar > 0) || (memory > 0) FROM loop_mix
        JOIN context ON id = context_id WHERE function ="
    assert_equal "$(query m "$mix 'independent'")" 101
    assert_equal "$(query m "$mix 'dependent'")" 011
    assert_equal "$(hpcview report m | grep -B 1 'not vectorised' | grep -o '[a-z]*dependent')" dependent
}

@test "generated code is named from its perf map, kept apart by mapping, and unwound" {
    need_x86_64 'the program generates x86-64 code'
    compile generated.c
    rm "$(hpcrun -o m -e CPUTIME@f1000 ./generated)"
    assert_near "$(share m '^main;jitted <hot> loop;called_back')" 50 5
    assert_near "$(share m '^main;.anonymous 0x[0-9a-f]*.;called_back')" 50 5
}
