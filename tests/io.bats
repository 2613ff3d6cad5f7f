#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Exact bytes and calls, by context and by file.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# moved FILE: the bytes read and written.
moved() {
    query m "SELECT sum(bytes_read) || ' ' || sum(bytes_written) FROM io WHERE path = '$(pwd -P)/$1'"
}

# charged METRIC FUNCTION
charged() {
    folded m --metric "$1" | folded_sum "(^|;)$2(;|\$)"
}

@test "POSIX and stdio bytes are exact, however the program was built" {
    local flags
    for flags in -O0 -O2 -D_FORTIFY_SOURCE=2; do
        rm -rf m
        compile io_calls.c "$flags"
        hpcrun -o m -e IO ./io_calls 7>inherited.dat
        assert_equal "$(moved 'raw é.dat')" '12500 12500'
        assert_equal "$(moved inherited.dat), $(moved second.dat)" '0 7, 0 9'
        assert_equal "$(moved text.dat), $(moved copy.dat)" '40000 20000, 0 20000'
        assert_equal "$(charged io_written posix_write) $(charged io_calls posix_write)" '12500 12'
        assert_equal "$(charged io_written stdio_write) $(charged io_read stdio_read)" '20000 20000'
        assert_equal "$(charged io_written main) $(charged io_read main)" '52516 52500'
    done
    assert_between "$(charged io_time posix_write)" 1 1e7
    assert_contains "$(hpcview report m)" 'I/O by file'
}

@test "C++ streams count each byte once" {
    compile io_streams.cc
    seq 10000 >in.txt
    hpcrun -o m -e io ./io_streams <in.txt >out.txt
    cmp in.txt out.txt
    assert_equal "$(moved in.txt), $(moved numbers.dat), $(moved out.txt)" \
        '48894 0, 48894 48894, 0 48894'
}

@test "Fortran counts each byte once, beside memory and wall time" {
    compile io_units.f90
    hpcrun -o m -e IO -e MEMLEAK -e REALTIME ./io_units
    assert_equal "$(moved field.dat), $(moved table.dat)" '400000 400000, 0 10000'
    assert_between "$(folded m --metric allocated | folded_sum '')" 1 1e9
}

@test "pipes have one name, and nothing is counted while stopped" {
    hpcrun -o m -e IO sh -c 'head -c 5000 /dev/zero | cat >/dev/null'
    assert_equal "$(query m "SELECT sum(bytes_read) || ' ' || sum(bytes_written) FROM io
        WHERE path = '<pipe>'")" '5000 5000'
    hpcrun -o stopped -ds -e IO head -c 5000 /dev/zero >/dev/null
    assert_equal "$(query stopped 'SELECT count(*) FROM io')" 0
}

@test "a default run does not stand in front of read" {
    local binds="LD_DEBUG=bindings cat /dev/null 2>&1 | grep -c \"to .*libhpcrun.* symbol .read'\""
    assert_equal "$(hpcrun -o m sh -c "$binds")" 0
    assert_equal "$(hpcrun -o m -e IO sh -c "$binds")" 1
    run -1 hpcrun -e IO@10 true
    assert_contains "$output" 'takes no period'
}
