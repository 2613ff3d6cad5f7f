#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# The viewer's frame, overview, trees, source, flame graph and SQL console, and the exported page.
# tests/browser/tasks.ts has the tasks.

load helpers
load viewer

# The program's file, and a line in it, would be markup if they were not kept as text.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local source='./<img src=x onerror=alert(1)>é.c'
    sed 's|the hot loop|</script><!-- <b>\&amp;\tthe hot loop|; s/$/\r/' "$TESTS/programs/view_split.c" >"$source"
    compile "$source" -o '=<b>app'
    hpcrun -o m -e CPUTIME@f1000 './=<b>app' 0.8
    hpcprof -q -o db m
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    db=$BATS_FILE_TMPDIR/db
}

teardown() {
    stop_serving
}

@test "LAMMPS's hot loop is one click away, and the page has the terminal's numbers" {
    command -v lmp >/dev/null || skip 'LAMMPS is not installed'
    sed 's/^run.*/run 400/' /usr/share/lammps/examples/melt/in.melt >in.melt
    timeout 120 mpirun -n 1 hpcrun -o m -e CPUTIME@f1000 lmp -in in.melt -log none -screen none
    hpcprof -q -o db m
    serve db
    browse tasks hotLoop db
}

@test "the guilty line, search, formulas, SQL and failures, with all names kept as text" {
    serve "$db"
    browse tasks guiltyLine "$db"
}

@test "a long name keeps its function, and deep recursion both its ends" {
    compile view_names.cc
    hpcrun -o m ./view_names
    serve m
    browse tasks awkwardProgram
}

@test "a run with no samples says so, and how to get some" {
    hpcrun -o m -e CPUTIME@f1 true
    serve m
    browse tasks tinyRun
}

@test "a large tree by keyboard, restored from its address; the filter; the flame graph" {
    make_database --contexts 50000 --samples 200000 new
    make_database --contexts 50000 --samples 100000 old
    serve new --old old
    browse tasks largeProfile new
}

@test "the exported page needs no server, and holds only the hot source" {
    hpcview export "$db" --format html -o profile.html
    assert_equal "$(grep -c 'Usage: view_split' profile.html)" 0
    address=file://$PWD/profile.html browse tasks exported "$db"
}

@test "every view opens on HPCToolkit's databases" {
    need_shared
    serve "$SHARED/samples/inline-openmp"
    browse tasks everyView "$SHARED/samples/inline-openmp"
}
