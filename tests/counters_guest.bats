#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Hardware counters, on the guest's emulated PMU. There an instruction takes one cycle of 1 ns, and
# no other event counts. The guest boots once, and the tests read what it measured.

bats_require_minimum_version 1.5.0
load helpers
load guest/guest

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    guest_compile three_to_one.c
    guest_compile counter_kernel.c
    guest_compile counter_pacer.c
    guest_compile counter_papi.c -lpapi
    # Presets that are derived from the two events that count.
    cat >presets.csv <<'END'
CPU,arm_ac57
PRESET,PAPI_FP_OPS,DERIVED_POSTFIX,N0|N1|2|*|+|,CPU_CYCLES,INST_RETIRED
PRESET,PAPI_BR_PRC,DERIVED_SUB,INST_RETIRED,CPU_CYCLES
PRESET,PAPI_LD_INS,DERIVED_POSTFIX,N0|3|*|N1|-|,CPU_CYCLES,INST_RETIRED
PRESET,PAPI_SR_INS,DERIVED_POSTFIX,N0|N1|3|*|-|,CPU_CYCLES,INST_RETIRED
END
    guest_run three_to_one counter_kernel counter_pacer counter_papi presets.csv <<'END'
su user -c 'hpcrun -o preset -e PAPI_TOT_CYC@500009 ./three_to_one 20'
su user -c 'hpcrun -o rate -e CPU_CYCLES@f2000 ./three_to_one 20'
./counter_papi >alone.cycles
./counter_pacer hpcrun -o papi -e PAPI_TOT_CYC@1000003 ./counter_papi >beside.cycles
./counter_pacer hpcrun -o ipc -e ipc@500009 ./three_to_one 20
./counter_pacer hpcrun -o shared -c 2000003 -e 'cycles instructions r11 r8 PAPI_TOT_CYC' \
    -e 'PAPI_TOT_INS r1 r3 r4 r5' ./three_to_one 60
hpcrun -o kernel -e cycles:k@500009 ./counter_kernel 0.1
hpcrun -L >listed
hpcrun -e PAPI_TOT_INS ./counter_pacer ls /proc/self/fd >descriptors
./counter_pacer ls /proc/self/fd >bare_descriptors
export PAPI_CSV_EVENT_FILE=presets.csv
./counter_pacer hpcrun -o flops -e 'CPUTIME@f2000 flops@2000003' ./three_to_one 20
./counter_pacer hpcrun -o differences -c 2000003 -e 'PAPI_LD_INS PAPI_SR_INS PAPI_BR_PRC' \
    ./three_to_one 20
echo 3 >/proc/sys/kernel/perf_event_paranoid
su user -c 'hpcrun -e PAPI_TOT_CYC true' 2>paranoid || echo "status $?" >>paranoid
su user -c 'hpcrun -o default ./three_to_one 20'
END
    for name in preset rate papi ipc shared kernel flops differences default; do
        guest_hpcprof -o "$name.db" "$name"
    done
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

@test "a 3:1 workload is split within 3 points by PAPI_TOT_CYC, and by a native event at a rate" {
    for name in preset rate; do
        assert_near "$(share $name.db '^main;three;count_to$')" 75 3 "three, in $name"
        assert_near "$(share $name.db '^main;one;count_to$')" 25 3 "one, in $name"
    done
}

@test "a program that uses PAPI keeps its count, and ours agrees with it within 2%" {
    assert_near "$(<beside.cycles)" "$(<alone.cycles)" 2% "its own count"
    assert_near "$(folded papi.db | folded_sum '^main;work')" "$(<alone.cycles)" 2% "our count"
}

@test "multiplexed events are scaled to within 2%, and labelled" {
    local expected
    expected=$(calc "3 * $(metric_total preset.db PAPI_TOT_CYC)")
    for event in cycles instructions PAPI_TOT_CYC r8; do
        assert_near "$(metric_total shared.db $event)" "$expected" 2% $event
        assert_near "$(share shared.db '^main;three' --metric $event)" 75 5 "three's $event"
    done
    run -0 hpcview report shared.db
    assert_contains "$output" 'samples; multiplexed, so scaled up from '
    assert_contains "$output" 'r3 never fired'
    [[ $(hpcview report preset.db) != *multiplexed* ]]
}

@test "-e ipc shows instructions per cycle for each function and loop" {
    hpcview report ipc.db | sed -n '/^Derived/,/^$/p' >ipc.report
    assert_contains "$(<ipc.report)" IPC
    assert_near "$(awk '$3 == "count_to" { print $2 }' ipc.report)" 1 0.05 "the function's"
    assert_near "$(awk '$3 == "loop" { print $2; exit }' ipc.report)" 1 0.05 "the loop's"
    assert_contains "$(<ipc.db/experiment.xml)" 'n="IPC (I)"'
}

@test "-e flops adds up a derived preset, and shows GFLOP/s" {
    assert_near "$(metric_total flops.db PAPI_FP_OPS)" "$(calc "3 * $(metric_total preset.db PAPI_TOT_CYC)")" 2%
    assert_near "$(share flops.db '^main;three' --metric PAPI_FP_OPS)" 75 3
    # The pacer's interrupts take some of the time.
    assert_between "$(hpcview report flops.db | awk '$3 == "count_to" { print $2; exit }')" 2 3.1
}

@test "a difference is right, and never negative" {
    local cycles
    cycles=$(metric_total preset.db PAPI_TOT_CYC)
    assert_near "$(metric_total differences.db PAPI_LD_INS)" "$(calc "2 * $cycles")" 2%
    assert_near "$(share differences.db '^main;three' --metric PAPI_LD_INS)" 75 3
    assert_between "$(metric_total differences.db PAPI_BR_PRC)" 0 "$(calc "0.02 * $cycles")"
    assert_equal "$(metric_total differences.db PAPI_SR_INS)" 0
    assert_equal "$(query differences.db 'SELECT count(*) FROM cost WHERE inclusive < 0')" 0
}

@test "cycles in the kernel appear by name under the call" {
    assert_between "$(share kernel.db '^main;get_(noise|zeros);[^;]*read;.*vfs_read' --metric cycles:k)" 50 100
}

@test "-L lists sets, generic names, presets and native events" {
    for name in ipc cycles PAPI_TOT_CYC INST_RETIRED; do
        grep -q "^$name  *[A-Za-z]" listed || fail "$name is not listed"
    done
    run -1 grep ^PAPI_L3_TCM listed
}

@test "the program inherits no descriptor from PAPI" {
    assert_equal "$(awk '$1 < 100' descriptors | xargs)" "$(xargs <bare_descriptors)"
}

@test "perf_event_paranoid 3 refuses counters with the remedy, but not a default run" {
    assert_contains "$(<paranoid)" 'sysctl kernel.perf_event_paranoid=2'
    assert_contains "$(<paranoid)" 'status 1'
    assert_between "$(share default.db '^main;three')" 40 100
}
