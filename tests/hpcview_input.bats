# SPDX-License-Identifier: BSD-3-Clause
# hpcview on a measurements directory: when it merges, and which databases it may replace.
# shellcheck disable=SC2154,SC2016 # run sets $stderr; a child shell expands its own words

bats_require_minimum_version 1.5.0
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" && compile view_split.c
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    app=$BATS_FILE_TMPDIR/view_split
}

teardown() {
    rm -f running
    chmod -R u+w .
}

seconds() {
    query "$1" 'SELECT total(exclusive) FROM cost'
}

@test "the database is made once, whatever the directory is called" {
    hpcrun -o './-é measurements' "$app" 0.1
    run -0 --separate-stderr hpcview report -- '-é measurements/'
    assert_contains "$stderr" 'merging'
    assert_contains "$output" 'too few to trust'
    [[ -f './-é database/experiment.xml' ]]
    run -0 --separate-stderr hpcview report './-é measurements'
    [[ $stderr != *merging* ]]
    assert_contains "$stderr" "hpcview tree './-é measurements'"
}

@test "the database follows a job that is still running" {
    hpcrun -o m "$app" 1.5 running 3>&- &
    until [[ -e running ]]; do sleep 0.1; done
    run -0 --separate-stderr hpcview report m
    assert_contains "$output" unfinished
    rm running
    wait $!
    run -0 --separate-stderr hpcview report m
    [[ $output != *unfinished* ]]
    assert_equal "$(echo m-*)" m-database
}

@test "a new run is shown, and the database of the old one is kept" {
    hpcrun -o m "$app" 0.1
    assert_near "$(seconds m)" 0.1 0.05
    hpcrun -o m "$app" 0.3
    assert_near "$(seconds m)" 0.3 0.05
    assert_near "$(seconds m-database)" 0.1 0.05
    run -0 --separate-stderr hpcview tree m
    assert_contains "$stderr" '2 runs'
    [[ $stderr != *merging* ]]
}

@test "a database outlives the files that it was made from" {
    hpcrun -o m sh -c '"$0" 0.2; "$0" 0.2; true' "$app"
    assert_near "$(seconds m)" 0.4 0.07
    local files=(m/view_split*.hpcrun)
    assert_near "$(seconds "${files[0]}")" 0.2 0.05
    rm "${files[0]}"
    assert_near "$(seconds m)" 0.2 0.05
    assert_near "$(seconds m-database)" 0.4 0.07
}

@test "a database of some executables does not pass for the whole run" {
    cp "$app" other
    hpcrun -o m sh -c '"$0" 0.2; ./other 0.2; true' "$app"
    hpcprof --only-exe other m
    assert_near "$(seconds m)" 0.4 0.07
    assert_near "$(seconds m-database)" 0.2 0.05
}

@test "something else at the database's name is left alone" {
    hpcrun -o m "$app" 0.1
    mkdir m-database
    echo precious >m-database/notes
    assert_near "$(seconds m)" 0.1 0.05
    assert_equal "$(ls m-database)" notes
}

@test "measurements in a read-only folder are merged elsewhere, leaving nothing" {
    mkdir archive scratch
    hpcrun -o archive/m "$app" 0.1
    chmod -R a-w archive
    local as_user=()
    ((EUID)) || as_user=(setpriv --bounding-set -dac_override --inh-caps -dac_override)
    "${as_user[@]}" test ! -w archive || skip 'root cannot give up its right to write here'
    TMPDIR=$PWD/scratch run -0 --separate-stderr "${as_user[@]}" hpcview report archive/m
    assert_contains "$output" relax
    assert_contains "$stderr" 'cannot keep a database'
    assert_equal "$(ls archive)$(ls scratch)" m
}

@test "a merge into a temporary folder leaves nothing when it is interrupted" {
    mkdir bin scratch
    cp "$(command -v hpcview)" bin
    printf '%s\n' '#!/bin/sh' 'kill $PPID' 'mkdir "$3" && echo half >"$3/experiment.xml"' >bin/hpcprof
    chmod +x bin/hpcprof
    touch one-process
    TMPDIR=$PWD/scratch run -143 bin/hpcview report one-process
    assert_equal "$(ls scratch)" ''
}

@test "an empty directory is an error, and makes no database" {
    mkdir m
    run -2 hpcview report m
    assert_equal "$(echo m*)" m
}
