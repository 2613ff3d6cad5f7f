#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Counters on this machine: names, refusals, software events, kernel frames and derived metrics.
# counters_guest.bats has the hardware events.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export TMPDIR=$PWD
}

need_event() {
    hpcrun -L "$1" 2>/dev/null | grep -q "^$1 " || skip "$1 does not open here"
}

need_kernel_frames() {
    need_event context-switches
    grep -q '^f' /proc/kallsyms || skip "/proc/kallsyms hides its addresses"
}

# codes MODEL EVENT...: as hpcrun translates them for that CPU, without names or periods.
codes() {
    LIBPFM_FORCE_PMU=$1 LIBPFM_ENCODE_INACTIVE=1 hpcrun --show-events -e "${*:2}" |
        awk '$1 != "cputime" { $1 = ""; sub(/ (rate|period)=[0-9]+/, ""); printf "%s;", substr($0, 2) }'
}

need_x86_presets() {
    need_x86_64 "libpfm4 knows x86 models only on x86"
}

# Without the rights that let root lock memory and sample the kernel.
as_user() {
    local drop=()
    ((EUID)) || drop=(setpriv --bounding-set '-ipc_lock,-perfmon,-sys_admin,-syslog' --inh-caps -all)
    "${drop[@]}" "$@"
}

@test "presets become the codes of Intel's and AMD's manuals" {
    need_x86_presets
    for model in skx icx hsw_ep; do
        assert_equal "$(codes $model PAPI_TOT_CYC papi_tot_ins)" \
            '+1 type=4 config=0x3c;+1 type=4 config=0xc0;'
    done
    for model in amd64_fam17h_zen2 amd64_fam19h_zen3; do
        assert_equal "$(codes $model PAPI_TOT_CYC PAPI_L2_DCM)" \
            '+1 type=4 config=0x76;+1 type=4 config=0x864;'
    done
}

@test "derived presets become weighted sums, and the flops set takes what the CPU has" {
    need_x86_presets
    local double='+1 type=4 config=0x1c7;+2 type=4 config=0x4c7;+4 type=4 config=0x10c7;'
    double+='+8 type=4 config=0x40c7;'
    assert_equal "$(codes skx PAPI_DP_OPS)" "$double"
    assert_equal "$(codes skx PAPI_BR_PRC)" '+1 type=4 config=0x1c4;-1 type=4 config=0x1c5;'
    assert_equal "$(codes icx flops)" "$double$(codes icx PAPI_SP_OPS)"
    assert_equal "$(codes amd64_fam19h_zen3 flops)" '+1 type=4 config=0xf03;'
}

@test "native names, cache events, raw codes and suffixes are translated" {
    need_x86_presets
    assert_equal "$(codes skx MEM_LOAD_RETIRED:L1_MISS:pp perf_event:::skx::l2_rqsts.miss)" \
        '+1 type=4 config=0x8d1 precise=2;+1 type=4 config=0x3f24;'
    assert_equal "$(codes skx MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=3)" \
        '+1 type=4 config=0x1cd config1=0x3 config2=0;'
    assert_equal "$(codes skx llc-STORE-misses r01A8 cycles:uk)" \
        '+1 type=3 config=0x10102;+1 type=4 config=0x1a8;+1 type=0 config=0;+1 type=0 config=0 kernel;'
    assert_contains "$(hpcrun --show-events -e ipc -e cycles@1e6)" 'config=0 period=1000000'
}

@test "a hybrid CPU gets a counter for each kind of core" {
    need_x86_presets
    local devices=root/sys/bus/event_source/devices
    mkdir -p $devices/{cpu_atom,cpu_core,uncore_imc}
    echo 10 >$devices/cpu_atom/type && echo 16-23 >$devices/cpu_atom/cpus
    echo 4 >$devices/cpu_core/type && echo 0-15 >$devices/cpu_core/cpus
    echo 20 >$devices/uncore_imc/type && echo 0 >$devices/uncore_imc/cpumask
    export PLUMBLINE_MACHINE_ROOT=$PWD/root
    assert_equal "$(codes skx instructions)" \
        '+1 type=0 config=0xa00000001;+1 type=0 config=0x400000001;'
    assert_equal "$(codes skx r3c page-faults)" \
        '+1 type=10 config=0x3c;+1 type=4 config=0x3c;+1 type=1 config=0x2;'
    assert_equal "$(codes skx L2_RQSTS:MISS)" '+1 type=4 config=0x3f24 some-cores;'
}

@test "-L lists what opens, and takes a pattern" {
    need_event page-faults
    run -0 --separate-stderr hpcrun -L 'M*R-Faults'
    assert_equal "$(cut -d ' ' -f 1 <<<"$output" | xargs)" 'minor-faults major-faults'
    compile no_perf.c
    run -0 --separate-stderr ./no_perf hpcrun -L
    [[ $output == *CPUTIME* && $output != *faults* && $output != *ipc* ]]
    # shellcheck disable=SC2154
    assert_contains "$stderr" container
}

@test "a misspelt name gets its nearest matches" {
    for pair in cylces:cycles PAPI_TOT_CYX:PAPI_TOT_CYC page-fault:page-faults flop:flops \
        MEMLEEK:MEMLEAK; do
        run -1 hpcrun -e "${pair%:*}" touch started
        assert_contains "$output" "did you mean ${pair#*:}"
    done
    run -1 hpcrun -e rapl:::PACKAGE_ENERGY touch started
    assert_contains "$output" "component rapl"
    [[ ! -e started ]]
}

@test "a refusal names its cause, and a default run needs no perf" {
    compile no_perf.c
    mkdir -p root/proc/sys/kernel
    for pair in 2:container 3:kernel.perf_event_paranoid=2; do
        echo "${pair%:*}" >root/proc/sys/kernel/perf_event_paranoid
        for event in page-faults cycles PAPI_TOT_CYC ipc flops; do
            PLUMBLINE_MACHINE_ROOT=root run -1 ./no_perf hpcrun -e $event touch started
            assert_contains "$output" "${pair#*:}"
        done
    done
    [[ ! -e started ]]
    ./no_perf hpcrun -o m touch started
    [[ -e started ]]
}

@test "with no PMU, hardware events are refused" {
    need_event page-faults
    ! hpcrun -L 2>/dev/null | grep -q '^cycles ' || skip "this machine has a PMU"
    for event in cycles PAPI_TOT_CYC r11 cache flops; do
        run -1 hpcrun -e $event true
        assert_contains "$output" 'no PMU'
    done
}

@test "a job is refused once, even if its first rank is not measured" {
    run ! mpirun -n 4 hpcrun -e cylces true
    assert_equal "$(grep -c 'unknown event' <<<"$output")" 1
    run ! mpirun -n 1 sleep 20 : -n 2 hpcrun -e cylces true
    assert_equal "$(grep -c 'rank [12] on .*unknown event' <<<"$output")" 1
}

@test "PAPI and libpfm4 are loaded only for their names, and never reach the program" {
    need_event page-faults
    LD_DEBUG=files run -0 hpcrun -o m -e CPUTIME -e page-faults true
    [[ $output == *libhpcrun.so* && $output != *libpapi* && $output != *libpfm* ]]
    run -0 hpcrun -o m -e perf_event:::perf::PAGE-FAULTS cat /proc/self/maps
    [[ $output == *libhpcrun.so* && $output != *libpapi* && $output != *libpfm* ]]
}

@test "software events agree with perf stat" {
    need_event page-faults
    compile faults.c
    hpcrun -o m -e page-faults@97 -e minor-faults@f1000 ./faults
    for event in page-faults minor-faults; do
        perf stat -x , -o stat -e $event:u ./faults
        assert_near "$(metric_total m $event)" "$(grep $event stat | cut -d , -f 1)" 2% $event
    done
}

@test "on a real PMU, instructions agree with perf stat and ipc gives a ratio" {
    need_event instructions
    compile three_to_one.c
    perf stat -x , -o stat -e instructions:u ./three_to_one 2000
    hpcrun -o m -e ipc ./three_to_one 2000
    assert_near "$(metric_total m instructions)" "$(awk -F , '{ sum += $1 } END { print sum }' stat)" 2%
    assert_near "$(share m '^main;three' --metric instructions)" 75 3
    assert_contains "$(hpcview report m)" IPC
}

@test "with 64 KB of lockable memory, 128 threads keep all their counters" {
    need_event page-faults
    compile counter_crowd.c
    (ulimit -l 64 -n 1024 && as_user hpcrun -o m -e 'page-faults@10 minor-faults@11 CPUTIME' \
        ./counter_crowd 400)
    assert_equal "$(quality m threads_unmeasured)" 0
    for event in page-faults minor-faults; do
        assert_near "$(folded m --metric $event | folded_sum ';touch$')" 25600 6% $event
    done
}

@test "counters leave the program most of its descriptors, and go on without" {
    need_event page-faults
    compile counter_crowd.c
    (ulimit -n 128 && hpcrun -o m -e page-faults@10 ./counter_crowd 100)
    assert_near "$(folded m | folded_sum ';touch$')" 25600 6%
}

@test "an event that never fires, or loses samples, is reported" {
    need_event page-faults
    compile faults.c
    compile counter_blocked.c
    hpcrun -o m -e 'CPUTIME minor-faults@1e9 alignment-faults' ./faults
    run -0 hpcview report m
    assert_contains "$output" 'minor-faults never fired: it stayed below its period'
    assert_contains "$output" 'alignment-faults never fired: it did not occur'
    hpcrun -o lossy -e page-faults@20 ./counter_blocked
    assert_contains "$(hpcview report lossy)" 'page-faults lost '
    assert_near "$(metric_total lossy page-faults)" 10000 2%
}

@test "kernel frames appear under their own caller, with no call cut short and no address kept" {
    need_kernel_frames
    compile counter_kernel.c
    hpcrun -o m -e CPUTIME@f1000 ./counter_kernel
    assert_between "$(share m '^main;get_(noise|zeros);[^;]*read;.*vfs_read')" 30 100
    assert_between "$(share m '^main;get_noise;.*random')" 5 100
    assert_equal "$(share m 'get_zeros;.*(random|chacha)|get_noise;.*read_zero')" 0
    assert_equal "$(query m "SELECT DISTINCT module FROM context WHERE name = 'vfs_read'")" '[kernel]'
    [[ $(hpcview report m) != *'[kernel]: build it'* ]]
    # A kernel address starts with a run of set bits, as a varint or as text.
    run -1 env LC_ALL=C grep -aP '[\xf0-\xff]\xff{4}\x01|ffff[0-9a-f]{12}' m/*.hpcrun
    run -1 grep -E '0xffff' m-database/experiment.xml
}

@test "an ordinary user's system time stays on the call" {
    (($(</proc/sys/kernel/perf_event_paranoid) >= 2)) || skip "everyone may sample the kernel here"
    compile counter_kernel.c
    as_user hpcrun -o m ./counter_kernel
    assert_between "$(share m '^main;get_(noise|zeros);[^;]*read$')" 30 100
    assert_equal "$(share m vfs_read)" 0
    run -1 as_user hpcrun -e context-switches true
    assert_contains "$output" 'perf_event_paranoid=1'
}

@test "a counter in the kernel is charged to the call, and agrees with perf stat" {
    need_kernel_frames
    local copy=(dd if=/dev/zero of=/dev/null bs=100M count=1)
    perf stat -x , -o stat -e page-faults "${copy[@]}"
    local expected
    expected=$(grep page-faults stat | cut -d , -f 1)
    ((expected > 20000)) || skip "huge pages leave too few faults"
    hpcrun -o m -e page-faults:uk@500 "${copy[@]}"
    assert_near "$(metric_total m page-faults:uk)" "$expected" 2%
    assert_between "$(share m '^main;.*read;.*vfs_read' --metric page-faults:uk)" 90 100
}

@test "formulas give columns in the report, the trees and experiment.xml" {
    need_event page-faults
    compile faults.c
    hpcrun -o m -e 'page-faults@100 minor-faults@101' ./faults
    hpcprof -o db --formula 'a<b = 3 * minor-faults / PAGE-FAULTS' m
    python3 -B "$TESTS/tools/xmlcheck" db
    # shellcheck disable=SC2016
    assert_equal "$(xmllint --xpath 'string(//Metric[@n="a<b (E)"]/MetricFormula/@frm)' \
        db/experiment.xml)" '((3 * $3) / $1)'

    hpcview report db --formula 'k=page-faults/1000' >screen
    read -r _ ratio thousands _ < <(grep 'loop at faults.c.* in touch' screen)
    assert_near "$ratio" 3 2%
    assert_near "$thousands" 40 2%
    for view in top-down bottom-up flat; do
        hpcview tree db --view $view --sort total --formula 'k=minor-faults/1000' >rows
        assert_near "$(awk '/touch_few/ { print $6; exit }' rows)" 10 3% "touch_few, $view"
    done

    run -2 hpcview report db --formula 'x = cycles / 2'
    assert_contains "$output" "no metric 'cycles'; this run measured page-faults, minor-faults"
    run ! hpcprof -o bad --formula 'page-faults' m
    [[ $output == *NAME=FORMULA* && ! -e bad ]]
}
