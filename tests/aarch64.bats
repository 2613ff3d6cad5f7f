#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# hpcrun in the AArch64 guest. Its measurements are analysed here, on another kind of CPU.

load helpers
load guest/guest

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
