#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Allocations, first touch and cost by data object, on programs whose answers are known.

bats_require_minimum_version 1.5.0
load helpers

MB=1048576

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile memory_heap.c -fno-ipa-icf -fno-optimize-sibling-calls -fno-builtin
    compile memory_touch.c -fno-ipa-icf -fno-optimize-sibling-calls
    compile memory_objects.cc -std=c++17
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/memory_* .
    PAGE=$(getconf PAGESIZE)
}

# measure ARGUMENT...: into ./m and ./db.
measure() {
    rm -rf m db
    hpcrun -o m "$@"
    hpcprof -o db m
}

# object COLUMN NAME: summed over the objects of that name.
object() {
    query db "SELECT coalesce(sum($1), 0) FROM data_object WHERE name = '$2'"
}

# under METRIC FUNCTION: the metric in the stacks that pass through the function.
under() {
    folded db --metric "$1" | folded_sum "(^|;)$2(;|\$)"
}

# touched NAME MEGABYTES [CONDITION]: within 1%.
touched() {
    assert_near "$(query db "SELECT total(pages) FROM data_touch JOIN data_object ON id = object_id
        WHERE data_object.name = '$1' AND ${3:-1}")" $(($2 * MB / PAGE)) 1% "the pages of $1"
}

leaks_are_exact() {
    assert_equal "$(under leaked leak_family)" 7654507
    assert_equal "$(under allocated leak_family)" 7654514
    assert_equal "$(under allocations leak_family)" 10
    assert_equal "$(object leaked leak_half) $(object allocated leak_half)" '50000 100000'
    assert_equal "$(object leaked fail_to_grow) $(object allocations fail_to_grow)" '123 1'
    assert_equal "$(object leaked hand_over) $(object allocated hand_over)" '0 200000'
    assert_equal "$(object leaked map_and_trim) $(object allocated map_and_trim)" \
        "$((5 * MB)) $((8 * MB))"
}

@test "MEMLEAK is exact for the malloc family, mappings, and frees by another thread" {
    measure -e MEMLEAK ./memory_heap leaks
    leaks_are_exact
}

@test "jemalloc and tcmalloc give the same figures, with their own operator new" {
    local library
    for library in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
        rm -rf m db
        LD_PRELOAD=$library hpcrun -o m -e memleak ./memory_heap leaks
        hpcprof -o db m
        leaks_are_exact
        compile memory_objects.cc -std=c++17 -Wl,--no-as-needed "-l:$library" -o linked
        measure -e MEMLEAK ./linked
        assert_equal "$(object leaked with_new) $(object allocations with_new)" '1280 5' "$library"
    done
}

@test "a plug-in's own operators also serve the library that it brings in" {
    compile memory_plugin.cc -shared -fPIC -DHELPER -o libhelper.so
    compile memory_plugin.cc -shared -fPIC -o plugin.so ./libhelper.so
    run -0 --separate-stderr hpcrun -o m --memory python3 -c \
        'import ctypes; print(ctypes.CDLL("./plugin.so").answer())'
    assert_equal "$output" 42
}

@test "C++ objects are named past the standard library, at the program's line" {
    measure -e MEMLEAK ./memory_objects
    assert_equal "$(object leaked with_new) $(object allocations with_new)" '1280 5'
    assert_equal "$(query db "SELECT bytes || ' ' || line FROM data_object
        JOIN context ON context.id = context_id WHERE data_object.name = 'with_vector'")" \
        "800000 $(grep -n "the vector's line" "$TESTS/programs/memory_objects.cc" | cut -d: -f1)"
    assert_equal "$(object leaked throws) $(object leaked main)" '0 0'
    assert_contains "$(hpcview report db)" 'samples in with_vector'
}

@test "Fortran's allocatable arrays, module arrays and common blocks are objects" {
    compile memory_arrays.f90
    measure --memory ./memory_arrays
    touched "$(query db "SELECT name FROM data_object WHERE kind = 'heap' AND name LIKE '%setup'")" 8
    touched "$(query db "SELECT name FROM data_object WHERE name LIKE 'fields%pressure'")" 8
    touched "$(query db "SELECT name FROM data_object WHERE name LIKE 'history%'")" 8
}

@test "paths that share a stack pointer and a call of malloc stay apart" {
    measure -e MEMLEAK ./memory_heap callers
    assert_equal "$(under allocated first_caller) $(under allocated second_caller)" '999 999000'
}

@test "the peak has its owners, and the curve its steps" {
    measure --memory ./memory_heap peak
    assert_equal "$(under peak_live lasting) $(under peak_live at_peak)" "$((10 * MB)) $((30 * MB))"
    assert_equal "$(under peak_live before_peak) $(under peak_live after_peak)" '0 0'
    assert_equal "$(query db "SELECT highest / $MB FROM data_live WHERE highest > 10.5 * $MB
        ORDER BY ts" | uniq | xargs)" '30 40 35'
    assert_equal "$(query db 'SELECT bytes FROM data_live ORDER BY ts DESC LIMIT 1')" 0
}

@test "a killed process has allocations, and no leaks" {
    run -143 hpcrun -o m -e MEMLEAK ./memory_heap killed
    hpcprof -o db m
    assert_equal "$(object allocated leak_half) $(object leaked leak_half)" '100000 0'
}

@test "sampling is unbiased on a periodic pattern, and keeps large blocks exactly" {
    local event
    for event in DATACENTRIC ALLOC@4096 ALLOCS@64; do
        measure -e "$event" ./memory_heap pattern
        assert_near "$(under allocated middling)" 1008e6 5% "$event's middling bytes"
        assert_near "$(under allocations tiny)" 1e6 40% "$event's tiny calls"
        assert_equal "$(under leaked lasting)" 40000
    done
    assert_near "$(under allocations tiny)" 1e6 5%
}

@test "serial initialisation is counted, and is a finding" {
    measure --memory ./memory_touch serial
    touched make_grid 32 'utid = 0'
    assert_near "$(under first_touch init)" $((32 * MB / PAGE)) 1%
    # shellcheck disable=SC2016
    [[ $(hpcview report db | xargs -d '\n' | tr -s ' ') =~ '`grid` (make_grid, memory_touch.c:'[0-9]+', 32.0 MB) is first touched by one thread in `init` and then used by 2;' ]] ||
        [[ $(query db 'SELECT numa_nodes FROM data_process') != 1 ]]
}

@test "parallel initialisation is counted by thread and part, and is no finding" {
    measure --memory ./memory_touch parallel
    touched make_grid 16 'utid = 0 AND part < 32'
    touched make_grid 16 'utid = 1 AND part >= 32'
    touched make_grid 32
    [[ $(hpcview report db) != *'first touched'* ]]
    [[ $(hpcview data db grid) =~ \|\.{31}[.+#]{2}#{31}\| ]]
}

@test "first touch is right with reused addresses, realloc, huge pages, fork and read" {
    grep -q '\[always\]' /sys/kernel/mm/transparent_hugepage/enabled &&
        skip 'the kernel would touch more than the program does, with huge pages always on'
    measure --memory ./memory_touch awkward
    touched first_tenant 8
    touched second_tenant 4
    assert_near "$(under first_touch clear_other)" $((4 * MB / PAGE)) 1%
    touched to_grow 8
    touched grow 4
    touched huge 16
    touched table 8
    touched touched_twice 8
    assert_between "$(object first_touch read_buffer)" 0 1
    assert_near "$(object unseen read_buffer)" $((8 * MB / PAGE)) 1%
    assert_between "$(query db "SELECT total(unseen) FROM data_object WHERE name != 'read_buffer'")" 0 8
}

@test "a mapping that goes a page at a time is not surveyed at every step" {
    /usr/bin/time -o seconds -f '%U + %S' hpcrun -o m --memory ./memory_touch creep
    assert_between "$(calc "$(<seconds)")" 0 2 'the CPU time'
}

@test "a gather's time is on the gathered arrays, in SQL, the terminal and the XML" {
    measure --memory ./memory_touch gather
    local on_arrays
    on_arrays=$(query db "SELECT total(value) FROM data_cost JOIN data_object o ON o.id = object_id
        WHERE metric = 'cputime' AND o.name IN ('make_grid', 'table')")
    assert_between "$(calc "1e6 * $on_arrays / $(under cputime gather)")" 0.8 1.1
    assert_near "$(query db "SELECT total(value) FROM data_cost WHERE metric = 'cputime'")" \
        "$(query db "SELECT total(exclusive) FROM cost WHERE metric = 'cputime'")" 10%
    assert_equal "$(query db "SELECT DISTINCT estimated FROM data_cost WHERE metric = 'cputime'")" 1

    # shellcheck disable=SC2016
    assert_contains "$(query db "$(sed '/^```sql/,/^```$/!d; /^```/d' "$TOP/docs/memory.md")")" table
    [[ $(hpcview data db table) =~ 'table (static)'.*'loop in gather' ]]
    [[ $(hpcview data db gather) =~ 'loop in gather'.*'grid in make_grid'.*'table (static)' ]]
    [[ $(hpcview report db) =~ 'is an estimate'.*'% is unattributed' ]]
    run -2 hpcview data db nothing_of_the_kind

    assert_contains "$(folded db --metric cputime_by_object)" 'make_grid;gather '
    grep -q 'n="CPUTIME by object (sec):Sum (I)"' db/experiment.xml
    python3 -B "$TESTS/tools/xmlcheck" db
}

@test "a counter with addresses is charged precisely" {
    measure --memory -e page-faults@101 ./memory_touch awkward
    assert_between "$(query db "SELECT total(value) FROM data_cost JOIN data_object o ON o.id = object_id
        WHERE metric = 'page-faults' AND o.name = 'first_tenant' AND NOT estimated")" 1 1e4
}

@test "a PMU's event for loads is added only if it opens" {
    local pmu=root/sys/bus/event_source/devices/ibs_op
    mkdir -p $pmu
    echo 1 >$pmu/type # perf's own clock stands in for it
    PLUMBLINE_MACHINE_ROOT=root measure --memory ./memory_touch gather
    assert_between "$(query db "SELECT total(samples) FROM data_cost WHERE metric = 'ibs-op'")" 50 1e4
    echo 9999 >$pmu/type
    mkdir ${pmu/ibs_op/arm_spe_0}
    echo 1 >${pmu/ibs_op/arm_spe_0}/type
    PLUMBLINE_MACHINE_ROOT=root measure --memory ./memory_heap peak
    assert_equal "$(query db "SELECT count(*) FROM metric WHERE name IN ('ibs-op', 'mem-loads')")" 0
}

@test "the database is the same for any number of workers" {
    hpcrun -o m --memory sh -c './memory_heap leaks & ./memory_touch awkward; wait'
    hpcprof -j 1 -o one m
    hpcprof -j 4 -o four m
    diff -r one four
}

@test "without perf, allocations work and one message says what first touch needs" {
    compile no_perf.c
    run -0 --separate-stderr ./no_perf hpcrun -o m --memory ./memory_heap peak
    # shellcheck disable=SC2154
    assert_equal "$(grep -c 'first touch needs perf' <<<"$stderr")" 1
    hpcprof -o db m
    assert_equal "$(object peak_live at_peak)" $((30 * MB))
}

@test "a default run has nothing in front of malloc, and nothing about memory" {
    local runtime
    runtime=$(hpcrun -o env printenv LD_PRELOAD)
    [[ $(nm -D --defined-only "$runtime") != *malloc* ]]
    measure ./memory_heap peak
    assert_equal "$(query db 'SELECT count(*) FROM data_object')" 0
    run -2 hpcview data db
    assert_contains "$output" 'hpcrun --memory'
}

@test "bad memory events are refused, with the remedy" {
    run -1 hpcrun -e ALLOC@0.5 true
    assert_contains "$output" 'whole number'
    run -1 hpcrun -e MEMLEAK@100 true
    assert_contains "$output" 'ALLOC@BYTES'
    run -1 hpcrun -e MEMLEAK -e ALLOCS true
    assert_contains "$output" 'only one'
    run -1 hpcrun -o m -e IO hpcrun -e IO --memory true
    assert_contains "$output" 'cannot measure memory inside another hpcrun'
}
