#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# The views Ranks and threads, Timeline, Data and Compare. tests/browser/charts.ts has the tasks.

load helpers
load viewer

setup_file() {
    make_database --ranks 300 --threads 4 --samples 240000 "$BATS_FILE_TMPDIR/generated"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    generated=$BATS_FILE_TMPDIR/generated
}

teardown() {
    stop_serving
}

@test "the late rank is named, and the timeline shows what it ran" {
    CC=mpicc compile scaling.c
    timeout 120 mpirun -n 4 hpcrun -o m ./scaling 0.2 0 1
    hpcprof -q -o db m
    serve db
    browse charts lateRank db
}

@test "any node's cost in 1,200 threads, their messages and their places" {
    serve "$generated"
    browse charts manyRanks "$generated"
}

@test "the timeline gives the stack under the pointer, and a range that filters" {
    serve "$generated"
    browse charts timeline "$generated"
}

@test "the serially touched array is found, with the terminal's numbers" {
    compile memory_touch.c -fno-ipa-icf -fno-optimize-sibling-calls
    hpcrun -o m -e CPUTIME@f2000 --memory ./memory_touch serial
    hpcprof -q -o db m
    [[ $(query db 'SELECT count(*) FROM data_touch') != 0 ]] || skip 'perf is forbidden here'
    serve db
    browse charts serialTouch db
}

@test "a regression has the terminal's verdict, and leads to its function" {
    compile scaling.c -fopenmp
    OMP_NUM_THREADS=1 hpcrun -o before -e CPUTIME@f1000 ./scaling 0.3 0.05 0
    OMP_NUM_THREADS=1 hpcrun -o after -e CPUTIME@f1000 ./scaling 0.3 0.9 0
    serve after --old before
    browse charts regression before after
}

@test "a study of scaling and a selection compare as on the command line" {
    make_database --ranks 2 --samples 20000 small
    make_database --ranks 4 --samples 50000 large
    local fields='del(.notes, (.functions[], .scaling.causes[] | .context, .label))'
    local rounded='walk(if type == "number" then . * 1e6 | round else . end)'
    serve large --old small --scaling weak --threshold 1
    assert_equal "$(api 'compare?from=1&to=9' | jq -S "$fields | $rounded")" \
        "$(hpcview diff small large --scaling weak --threshold 1 --from 1 --to 9 --format json | jq -S "$rounded")"
    run hpcview large --scaling weak --no-browser
    assert_contains "$output" 'name one with --old'
}

@test "HPCToolkit's traces give the picture of the run that wrote them" {
    make_database --traces --metric-db --samples 20000 db
    # shellcheck disable=SC2016
    local shares='(.pixels | length) as $all | .legend[0] | "\(.name) \(100 * .pixels / $all)"' name own imported
    serve db
    read -r name own < <(api 'timeline?columns=4000&depth=2' | jq -r "$shares")
    stop_serving
    rm db/plumbline.*
    serve db
    read -r _ imported < <(api 'timeline?columns=4000&depth=2' | jq -r "$shares" | grep "^$name ")
    assert_near "$imported" "$own" 2 "the share of $name"
    stop_serving
    rm db/*.metric-db
    serve db
    assert_equal "$(api spread | jq .hasValues)" false
}

@test "a window past the end is cut to fit, and a bad parameter is named" {
    serve "$generated"
    assert_equal "$(api 'timeline?first=99999&count=7&rows=4096&columns=0&start=9&end=1' | jq -c '[.first, .pixels]')" \
        '[1193,"0000000"]'
    assert_equal "$(api 'spread?first=299&count=0&columns=0' | jq -c '[.columns[].most.rank]')" '[299]'
    assert_equal "$(api 'messages?source=299&destination=0&span=300' | jq .pairs)" 1
    local request
    for request in 'timeline?columns=5000' 'timeline?start=-1' 'moment?lane=1200' 'moment?lane=' \
        'spread?piece=context' 'spread?over=hosts' 'messages?span=301' 'objects?sort=age'; do
        run api "$request"
        assert_equal "$status" 22 "curl's status for $request"
        request=${request#*\?}
        assert_contains "$output" "${request%=*}"
    done
    run api compare
    assert_contains "$output" '--old'
}
