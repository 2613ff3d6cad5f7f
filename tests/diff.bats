#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# hpcview diff on real runs of two builds. tests/unit/diff_test.c has the error rates.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile scaling.c -fopenmp -o before
    { printf '\n\n\n\n\n\n\n\n\n\n' && cat "$TESTS/programs/scaling.c"; } >scaling.c
    compile ./scaling.c -I "$TESTS/programs" -O1 -fopenmp -o after
    export OMP_NUM_THREADS=1
    # Long enough that a stall of the host, which can add 80 ms, stays under the gates.
    hpcrun -o old1 ./before 2.4 0.8 0
    hpcrun -o old2 ./before 2.4 0.8 0
    hpcrun -o "rebuilt é" ./after 2.4 0.8 0
    hpcrun -o slow1 ./after 2.4 2.4 0
    hpcrun -o slow2 ./after 2.4 2.4 0
    hpcprof -q -o old-db old1
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# refused TEXT ARGUMENT...
refused() {
    run hpcview diff "${@:2}"
    assert_equal "$status" 2
    assert_contains "$output" "$1"
}

@test "a rebuild with another name, other flags and shifted lines passes the gate" {
    run hpcview diff old-db "rebuilt é/" --fail-above 5%
    assert_contains "$output" "No function changed"
    assert_equal "$status" 0
}

@test "a regression fails the gate, at its function and its new line" {
    run hpcview diff old1 slow1 --fail-above 10
    assert_contains "$output" "Failed: build_mesh grew"
    assert_equal "$status" 1
    hpcview diff old1 slow1 --fail-above 80
    hpcview diff old1 slow1 --format json >changes.json
    assert_near "$(jq '.functions[0].percent' changes.json)" 50 8
    assert_near "$(jq '.functions[0].lines[0].line' changes.json)" \
        "$(grep -n 'the replicated loop' scaling.c | cut -d: -f1)" 1
}

@test "an improvement passes, and several runs a side give a Markdown table" {
    run hpcview diff --old slow1 --old slow2 --new old1 --new old2 --fail-above 5 --format Markdown
    assert_equal "$status" 0
    assert_contains "$output" "Shrank"
    assert_contains "$output" '| build\_mesh | scaling.c:'
}

@test "a selection narrows both sides" {
    hpcview diff old1 slow1 --metric CPUTIME --threads 0 --to 1h --format json >changes.json
    assert_equal "$(jq -r '.functions[0].name' changes.json)" build_mesh
    assert_contains "$(jq -r .selection changes.json)" "thread 0"
    refused "old1: no measured rank" old1 slow1 --ranks 5
}

@test "mistakes are errors, and never a verdict" {
    refused "two runs" old1
    refused "--old before each" --old old1 old2 --new slow1 slow2
    refused "absent" old1 absent
    refused "the same run" --old old1 --old old-db --new slow1
    refused "a percentage" old1 slow1 --fail-above 2,5
    refused "strong or weak" old1 slow1 --scaling both
    refused "old1: no metric 'cycles'" old1 slow1 --metric cycles
}

@test "a run that was killed cannot pass the gate" {
    # shellcheck disable=SC2016 # the inner shell expands it
    run hpcrun -o killed bash -c 'for ((i = 0; i < 50000; i++)); do :; done; kill -TERM $$'
    refused "ended early" old1 killed --fail-above 5
}
