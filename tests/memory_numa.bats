#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Placement on two NUMA nodes, in the AArch64 guest, which has huge pages always on.

load helpers
load guest/guest

HALF=4096 # pages

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    guest_compile memory_touch.c -fno-ipa-icf -fno-optimize-sibling-calls -DTEAM_SECONDS=0.1
    guest_compile memory_heap.c -fno-ipa-icf -fno-optimize-sibling-calls -fno-builtin
    guest_run --two-nodes memory_touch memory_heap <<'END'
hpcrun -o serial -e CPUTIME@f2000 --memory ./memory_touch serial bind
hpcrun -o parallel -e CPUTIME@f2000 --memory ./memory_touch parallel bind
hpcrun -o interleaved -e CPUTIME@f2000 --memory ./memory_touch interleaved bind
hpcrun -o awkward --memory ./memory_touch awkward
hpcrun -o leaks -e MEMLEAK ./memory_heap leaks
END
    local name
    for name in serial parallel interleaved awkward leaks; do
        guest_hpcprof -o "$name.db" "$name"
    done
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# pages DATABASE OBJECT CONDITION
pages() {
    query "$1.db" "SELECT total(pages) FROM data_touch JOIN data_object ON id = object_id
        WHERE name = '$2' AND $3"
}

# remote_percent DATABASE THREAD: of the thread's time on the grid.
remote_percent() {
    query "$1.db" "SELECT 100 * total(iif(distance = 'remote', value, 0)) / total(value)
        FROM data_cost JOIN data_object ON id = object_id
        WHERE name = 'make_grid' AND metric = 'cputime' AND utid = $2"
}

report() {
    hpcview report "$1.db" | xargs -d '\n' | tr -s ' '
}

@test "serial initialisation puts every page on one node, and the other thread's use is remote" {
    assert_near "$(pages serial make_grid 'utid = 0 AND cpu = 0 AND numa_node = 0')" $((2 * HALF)) 1%
    assert_between "$(remote_percent serial 0)" 0 1
    assert_between "$(remote_percent serial 1)" 99 100
    assert_contains "$(report serial)" 'and then used by 2; initialise it in parallel.'
    assert_contains "$(report serial)" '% of its use is from another NUMA node'
}

@test "parallel initialisation puts each half on its user's node, and is no finding" {
    assert_near "$(pages parallel make_grid 'utid = 0 AND cpu = 0 AND numa_node = 0')" $HALF 1%
    assert_near "$(pages parallel make_grid 'utid = 1 AND cpu = 1 AND numa_node = 1')" $HALF 1%
    assert_between "$(remote_percent parallel 0)" 0 1
    assert_between "$(remote_percent parallel 1)" 0 1
    [[ $(report parallel) != *'first touched'* && $(report parallel) != *'another NUMA node'* ]]
}

@test "interleaved pages are found on their own nodes, and are no finding" {
    assert_near "$(pages interleaved make_grid 'cpu = 0 AND numa_node = 1')" $HALF 1%
    [[ $(report interleaved) != *'first touched'* && $(report interleaved) != *'another NUMA node'* ]]
}

@test "huge pages count as all their base pages" {
    assert_near "$(pages awkward huge 1)" $HALF 1%
    assert_near "$(pages awkward first_tenant 1)" $((HALF / 2)) 1%
    assert_near "$(pages awkward touched_twice 1)" $((HALF / 2)) 1%
}

@test "leaks are exact on AArch64" {
    assert_equal "$(query leaks.db "SELECT sum(leaked) FROM data_object WHERE name = 'leak_family'")" 7654507
}
