#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# OpenMP's call paths, waits, blame and findings, on programs that know the truth themselves.

load helpers
load openmp

@test "a serial stretch takes the blame for idle workers" {
    for runtime in gnu llvm mixed; do
        measure "./$runtime" serial
        assert_idleness '^<omp idle>$'
        assert_mostly omp_serial '^main;serial;cause'
        # If the regions were too short to leave a trace, the stretch is all of `serial`.
        [[ $REPORT =~ lost\ to\ serial\ code,\ [0-9.]+%\ of\ it\ in\ (serial\ \>\ )?cause\ .*\ at\ work\.h:[0-9]+ ]] ||
            fail "$REPORT"
    done
}

@test "an uneven loop is waited for at its own line" {
    line=$(line_of omp_waits.c "uneven's loop")
    for runtime in gnu llvm; do
        measure "./$runtime" uneven
        assert_idleness '^main;uneven;<omp barrier>$'
        assert_contains "$REPORT" "in the barrier at omp_waits.c:$line, for threads that are still"
    done
}

@test "a region's wait counts though its worker never runs again" {
    for runtime in gnu llvm; do
        measure "./$runtime" uneven 1 0.4
        assert_idleness '^main;uneven;<omp barrier>$'
    done
}

@test "a straggler that changes thread, and one that is a task" {
    for runtime in gnu llvm; do
        measure "./$runtime" barrier
        assert_idleness '^main;barrier;barrier \(OpenMP line [0-9]+\);<omp barrier>$'
        measure "./$runtime" task
        assert_idleness '^main;task;.*<omp barrier>$'
    done
}

@test "spinning is idleness and not work, and CPU time still has it" {
    for runtime in gnu llvm; do
        OMP_WAIT_POLICY=active KMP_USE_YIELD=0 measure "./$runtime" uneven 2 0.2
        assert_idleness '^main;uneven;<omp barrier>$'
        assert_near "$(total cputime)" "$(<"$M.cpu")" 10% cputime
        assert_between "$(share "$M-database" '^main;uneven;<omp barrier>')" 10 90 spinning
        assert_contains "$REPORT" "is not work, but OpenMP's threads spinning"
        [[ ${REPORT#*Hot functions} != *'<omp barrier>'* ]] || fail "$REPORT"
    done
}

@test "serial code that sleeps is not blamed on the code that ran" {
    measure ./gnu asleep
    assert_near "$(total omp_idle)" "$IDLE" 10% omp_idle
    assert_mostly omp_blame '^<unsampled>$'
}

@test "a critical section and a lock are blamed on their holder" {
    for runtime in gnu llvm; do
        for kind in critical lock; do
            OMP_NUM_THREADS=3 measure "./$runtime" "$kind" 3 0.01
            assert_contention "hold_$kind" '<omp mutex wait>'
        done
    done
}

@test "a wait for a lock is not lost to samples in the kernel" {
    OMP_NUM_THREADS=3 measure -e CPUTIME@f10000 ./llvm lock 3 0.02
    assert_near "$(total lock_wait)" "$LOCKED_OUT" 10% lock_wait
}

@test "PTHREAD_WAIT blames a mutex's holder though it sleeps, and is off by default" {
    OMP_NUM_THREADS=3 measure -e PTHREAD_WAIT ./gnu mutex 3 0.02
    assert_contention hold_mutex '<mutex wait>'
    measure ./gnu mutex 1 0.01
    assert_equal "$(calc "$(total lock_wait)")" 0 lock_wait
    run hpcrun -o "$M-refused" -e PTHREAD_WAIT@5 ./gnu
    assert_contains "$output" 'takes no period'
}

@test "a balanced program has no finding, and a team of one has no waits" {
    for runtime in gnu llvm; do
        measure "./$runtime" balanced 5 0.06
        [[ $REPORT != *"of the threads' time"* ]] || fail "$REPORT"
        OMP_NUM_THREADS=1 measure "./$runtime" barrier 2
        assert_equal "$(calc "$(total omp_idle)")" 0 omp_idle
    done
}

@test "workers appear under the code that opened their region, nested regions and tasks too" {
    region="shared_region;shared_region \(OpenMP line $(line_of omp_paths.cc 'the shared region')\)"
    for compiler in g++ clang++; do
        CXX=$compiler compile omp_paths.cc -fopenmp
        measure ./omp_paths
        assert_equal "$IDLE" "$(./omp_paths)" 'the result'
        folded "$M-database" >stacks
        while read -r seconds pattern; do
            assert_near "$(folded_sum "^main;$pattern;leaf" <stacks)" "${seconds}e6" 25% "$pattern"
        done <<END
0.1 light;$region
0.3 heavy;$region
0.2 nested;nested \(OpenMP line [0-9]+\);$region
0.2 tasks;.*
0.2 from_thread;.*;$region
END
        assert_equal "$(folded_sum '(GOMP_|gomp_|__kmp|libgomp|libomp).*;leaf' <stacks)" 0
    done
}

@test "parallel efficiency tells serial code from imbalance and locks" {
    for case in 'serial serial' 'uneven load.balance' 'critical communication'; do
        measure ./gnu "${case% *}" 4 0.05
        [[ $REPORT =~ ${case#* }\ ([0-9]+)% ]]
        elapsed=$(query "$M-database" 'SELECT (end_ts - start_ts) / 1e9 FROM process')
        [[ $case == critical* ]] || LOCKED_OUT=$IDLE
        assert_near "${BASH_REMATCH[1]}" "$(calc "100 - 50 * $LOCKED_OUT / $elapsed")" 12 "$case"
    done
}

@test "a hybrid run's serial code lowers its efficiency, and waiting in MPI is no serial code" {
    CC=mpicc compile omp_hybrid.c -fopenmp
    mpirun -n 2 --bind-to none hpcrun -o "$M" ./omp_hybrid
    read_report "$M"
    [[ $REPORT =~ x\ serial\ ([0-9]+)% ]]
    assert_between "${BASH_REMATCH[1]}" 35 65 'serial efficiency'
    [[ $REPORT =~ serial\ code,\ (100|9[0-9])[.0-9]*%\ of\ it\ in\ on_one_thread ]] || fail "$REPORT"
}

@test "serial code before the first region is found" {
    measure ./gnu balanced 1 0.01 0.4
    assert_contains "$REPORT" 'before the first parallel region'
    assert_contains "$REPORT" 'of it in set_up'
}

@test "Fortran's locks and regions" {
    compile omp_lock.f90 -fopenmp -fno-inline
    measure ./omp_lock
    assert_near "$(total lock_wait)" "$IDLE" 10% lock_wait
    assert_mostly lock_blame 'omp_lock;[^;]*\(OpenMP line [0-9]+\)'
    assert_mostly cputime 'omp_lock;[^;]*\(OpenMP line [0-9]+\);spin'
}

@test "a runtime that is loaded late and locally is measured" {
    for compiler in gcc clang; do
        CC=$compiler compile omp_waits.c -fopenmp -shared -fPIC -o late.so
        measure python3 -S -c 'import ctypes
ctypes.CDLL("./late.so").main(2, (ctypes.c_char_p * 2)(b"late", b"uneven"))'
        assert_mostly omp_blame ';uneven;.*;cause'
    done
}

@test "the user's own OMPT tool keeps working" {
    compile omp_tool.c -shared -fPIC -o tool.so
    for variable in OMP_TOOL_LIBRARIES LD_PRELOAD; do
        run env "$variable=$PWD/tool.so" hpcrun -o "$M-$variable" ./llvm balanced 2
        assert_contains "$output" 'the tool started'
        assert_contains "$output" 'another OpenMP tool is in use'
        assert_between "$(share "$M-$variable" '(^|;)cause')" 85 100
    done
}

@test "awkward OpenMP is unharmed, and each allocation has its own region's path" {
    for compiler in gcc clang; do
        CC=$compiler compile omp_rough.c -fopenmp
        measure -e CPUTIME@f10000 -e PTHREAD_WAIT -e MEMLEAK ./omp_rough
        assert_equal "$IDLE" "$(./omp_rough)" 'the checksum'
        folded "$M-database" --metric allocated >stacks
        assert_equal "$(folded_sum '^main;small;.*;allocate(;|$)' <stacks)" 20000
        assert_equal "$(folded_sum '^main;large;.*;allocate(;|$)' <stacks)" 60000
    done
}

@test "no wait counts while measuring is stopped" {
    measure --start-after 1h ./gnu uneven 2
    assert_equal "$(calc "$(total omp_idle)")" 0 omp_idle
}
