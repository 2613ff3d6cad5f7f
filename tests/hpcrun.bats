#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# hpcrun's command line, and what it refuses before the program starts.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# refused STATUS PART ARGUMENT...: hpcrun names the cause, and neither starts nor leaves anything.
refused() {
    run "-$1" hpcrun "${@:3}"
    assert_contains "$output" "$2"
    [[ ! -e started && -z $(find . -name '*-measurements') ]]
}

@test "hpcrun becomes the program, and adds one line to standard error alone" {
    # shellcheck disable=SC2016
    run -42 --separate-stderr bash -c 'echo $$; exec hpcrun -- sh -c "echo \$\$ \"\$1\"; exit 42" sh "-e  é"'
    assert_equal "${lines[1]}" "${lines[0]} -e  é"
    # shellcheck disable=SC2154
    assert_equal "$stderr" 'hpcrun: measuring; afterwards, run: hpcview report hpctoolkit-sh-measurements'
}

@test "under mpirun there is one line and one file for each rank" {
    run -0 mpirun -n 3 hpcrun true
    assert_equal "${#lines[@]}" 1
    assert_equal "$(cd hpctoolkit-true-measurements && printf '%.16s ' ./*.hpcrun)" \
        './true-000000-00 ./true-000001-00 ./true-000002-00 '
}

@test "the directory is named by -o, HPCRUN_OUT_PATH, or the program and the job" {
    SLURM_JOB_ID=77 JOB_ID=5 hpcrun /bin/true
    HPCRUN_OUT_PATH=by-variable hpcrun true
    HPCRUN_OUT_PATH=unused hpcrun --output 'by öption/' true
    for directory in hpctoolkit-true-measurements-77 by-variable 'by öption'; do
        assert_equal "$(query "$directory" 'SELECT name FROM process')" true
    done
    [[ ! -e unused ]]
}

@test "the rank comes from each launcher's variable" {
    for variable in PMI_RANK OMPI_COMM_WORLD_RANK SLURM_PROCID JSM_NAMESPACE_RANK PALS_RANKID FLUX_TASK_RANK; do
        env "$variable=12" hpcrun -o "$variable" true
        assert_equal "$(query "$variable" 'SELECT rank FROM process')" 12 "the rank by $variable"
    done
}

@test "bad options and events are refused with status 1" {
    refused 1 'no program to run'
    refused 1 "unknown option '--frob'" --frob touch started
    refused 1 '-e needs a value' -e
    refused 1 "unknown event 'CPUTIEM'" -e CPUTIEM touch started
    refused 1 'its own -e' -e CPUTIME,page-faults touch started
    refused 1 'given twice' -e 'CPUTIME;cputime@100' touch started
    for period in '' 0 -5 12x 1,5 f inf 0x10 1e99; do
        refused 1 'not a period or a rate' -e "CPUTIME@$period" touch started
    done
    refused 1 'whole number' -e page-faults@2.5 touch started
}

@test "an event that the kernel refuses is never replaced" {
    compile no_perf.c
    run -1 ./no_perf hpcrun -e page-faults touch started
    assert_contains "$output" 'cannot measure page-faults'
    [[ ! -e started ]]
}

@test "a program that is missing, not executable, static or a Windows script is refused" {
    refused 127 'command not found' no-such-program
    refused 127 'No such file' ./no-such-program
    touch plain
    refused 126 'not an executable' ./plain
    refused 126 'not an executable' ./
    for flag in -static -static-pie; do
        compile recursion.c "$flag"
        refused 1 'statically linked' ./recursion
    done
    refused 127 'put ./ in front' recursion
    printf '#!/bin/sh\r\ntouch started\r\n' >script
    chmod +x script
    refused 1 'Windows line ends' ./script
}

@test "a directory that cannot be written is refused with status 255" {
    refused 255 'create its parent' -o no/parent touch started
    touch file
    refused 255 'Not a directory' -o file touch started
    refused 255 'cannot write measurements to /proc' -o /proc touch started
}

@test "help, version and the list of events go to standard output" {
    assert_contains "$(hpcrun --help)" 'Usage:'
    assert_contains "$(hpcrun -V)" 'Plumbline'
    assert_contains "$(hpcrun -L)" 'CPUTIME'
}

@test "an installation works from a path with spaces, also for a child with no environment" {
    mkdir -p 'my tools/bin' 'my tools/lib'
    cp "$(command -v hpcrun)" 'my tools/bin'
    cp -r "$(dirname "$(command -v hpcrun)")/../lib/plumbline" 'my tools/lib'
    compile recursion.c
    'my tools/bin/hpcrun' -o m env -i ./recursion
    assert_between "$(share m ';bottom')" 90 100
    assert_equal "$('my tools/bin/hpcrun' -o m env -i A=1 env)" A=1
}

@test "rebuilding the program after the run changes nothing in its profile" {
    compile split.c -o app
    hpcrun -o m ./app
    hpcprof -o before m
    compile recursion.c -o other
    cat other >app
    XDG_CACHE_HOME=$PWD/empty hpcprof -o after m
    assert_equal "$(folded after)" "$(folded before)"
    assert_near "$(share after '^main;heavy;shared')" 45 3
}

@test "a program built with AddressSanitizer is measured" {
    compile recursion.c -fsanitize=address
    hpcrun -o m ./recursion
    assert_between "$(share m ';bottom')" 70 100
}
