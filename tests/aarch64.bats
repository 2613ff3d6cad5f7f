#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# hpcrun in the AArch64 guest. Its measurements are analysed here, on another kind of CPU.

load helpers
load hpcstruct
load guest/guest

# Emulation is slow on a busy machine.
# shellcheck disable=SC2034
BATS_TEST_TIMEOUT=600

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "a 3:1 workload is split within 3 points, by cycles and by CPU time" {
    guest_compile three_to_one.c
    guest_run three_to_one <<'END'
hpcrun -o cycles -e cycles@500009 ./three_to_one 20
hpcrun -o cputime -e CPUTIME@f2000 ./three_to_one 20
END
    for metric in cycles cputime; do
        guest_hpcprof -o "$metric.db" "$metric"
        assert_near "$(share "$metric.db" '^main;three;count_to$')" 75 3 "three's $metric"
        assert_near "$(share "$metric.db" '^main;one;count_to$')" 25 3 "one's $metric"
    done
}

@test "the stack is right at every instruction, with signed returns and SVE frames" {
    guest_run --cpu "$GUEST_SIGNING_CPU" "$GUEST/tests/unit/unwind_test" <<'END'
./unwind_test through_the_loader # is skipped, as a step takes the guest a millisecond
END
}

# share_of_main DATABASE PATTERN: starting a program takes long in the slowed guest.
share_of_main() {
    calc "100 * $(share "$1" "$2") / $(share "$1" '^main(;|$)')"
}

# awkward_frames_on MODEL: built three ways, of which the last has no unwind tables.
awkward_frames_on() {
    local build samples builds=(standard pac-ret+leaf+b-key
        'standard -fno-asynchronous-unwind-tables -fno-unwind-tables -fomit-frame-pointer')
    for build in "${!builds[@]}"; do
        mkdir "$build"
        # shellcheck disable=SC2206
        local flags=(-mbranch-protection=${builds[build]})
        guest_compile awkward_frames.c "${flags[@]}" -fno-builtin -Wl,-z,lazy -o "$build/app"
        guest_compile relay.c "${flags[@]}" -shared -fPIC -s -o "$build/librelay.so"
    done
    guest_run --slow --cpu "$1" "${!builds[@]}" <<'END'
grep Features /proc/cpuinfo >features
for build in 0 1 2; do hpcrun -o $build/m -e CPUTIME@f1500 $build/app $build/librelay.so; done
END
    for build in "${!builds[@]}"; do
        guest_hpcprof -o "$build/db" "$build/m"
        samples=$(quality "$build/db" samples)
        assert_between "$samples" 500 1e9 'the number of samples'
        assert_between "$(share "$build/db" '^<partial')" 0 0.1 "the partial share of build $build"
        # With tables, only the vDSO and the PLT need decoding.
        assert_near "$(calc "$(quality "$build/db" decoded) / $samples")" \
            "$build == 2 ? 1 : 0.2" 0.15
        assert_near "$(share_of_main "$build/db" '^main;through_vdso')" 25 3
        assert_near "$(share_of_main "$build/db" '^main;through_plt')" 25 3
        assert_near "$(share_of_main "$build/db" '^main;through_signal;.*;handler')" 25 3
        assert_near "$(share_of_main "$build/db" '^main;through_late_library;relay;[^;]*;called_back')" 25 3
        assert_between "$(share "$build/db" 'through_vdso;.*kernel_clock_gettime')" 5 25 'the vDSO'
        assert_between "$(share "$build/db" 'through_plt;strlen@plt$')" 1 25 'the PLT'
    done
}

@test "stacks are whole under branch protection, on a CPU that signs" {
    awkward_frames_on "$GUEST_SIGNING_CPU"
    assert_contains "$(<features)" paca
}

@test "stacks are whole under branch protection, on a CPU that does not sign" {
    awkward_frames_on cortex-a57
}

@test "under Debian's perf_event_paranoid, a default run works and a counter is refused" {
    guest_compile split.c
    guest_run --slow split <<'END'
echo 3 >/proc/sys/kernel/perf_event_paranoid
su user -c 'hpcrun -o default ./split'
su user -c 'hpcrun -o counter -e cycles ./split' 2>refusal || echo $? >status
END
    guest_hpcprof -o db default
    assert_near "$(share db '^main;heavy;shared')" 45 3
    assert_near "$(share db '^main;spawn;worker')" 20 3
    assert_equal "$(quality db threads_tick_only)" 2
    assert_equal "$(<status)" 1
    assert_contains "$(<refusal)" 'perf_event_paranoid is 3'
    assert_contains "$(<refusal)" 'sysctl kernel.perf_event_paranoid=2'
    [[ ! -e counter ]]
}

@test "loops, jump tables, inlining and stubs in GCC's code" {
    for flags in -O0 -Os '-O2 -fno-pie -no-pie' '-O2 -mbranch-protection=standard -Wl,-z,pac-plt,-z,now'; do
        echo "$flags"
        # shellcheck disable=SC2086
        guest_compile "$PROGRAMS/nests.c" $flags -o app
        assert_nests
        stub=$(aarch64-linux-gnu-objdump -d app | sed -n 's/^0*\([0-9a-f]*\) <exit@plt>:$/\1/p')
        assert_contains "$(grep ' n="exit@plt"' structure.xml)" "{[0x$stub-"
    done
    guest_compile "$PROGRAMS/names.cc" -fopenmp -o app
    assert_scopes "$(outline app)" 'retry > loop@attempts > loop@handler' \
        'physics::Grid::relax > loop@steps > physics::Grid::touch' \
        'solve._omp_fn.0 > loop@shared > loop@inner'
}

@test "the functions, loops and stubs of the guest's C library" {
    scopes=$(outline "$GUEST_ROOT/lib/aarch64-linux-gnu/libc.so.6")
    assert_scopes "$scopes" malloc printf 'bsearch > loop' 'wcscat' realloc@plt
    assert_count "$scopes" '^(\$[xd]|abs > loop)' 0
    assert_count "$(<messages)" 'warning' 0
}
