#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# The main job, checked against the timers that LAMMPS keeps itself.

load helpers

@test "LAMMPS on two ranks: the pair force has the share that LAMMPS prints" {
    cd "$BATS_TEST_TMPDIR"
    sed 's/^run.*/run 2500/' /usr/share/lammps/examples/melt/in.melt >in.melt
    mpirun -n 2 --bind-to hwthread:overload-allowed \
        hpcrun -e CPUTIME@f2000 lmp -in in.melt -log log -screen none
    local m=hpctoolkit-lmp-measurements pair loop
    assert_equal "$(query $m 'SELECT group_concat(rank) FROM process')" 0,1
    assert_between "$(share $m '^<partial call paths>')" 0 0.1 "the share of partial stacks"
    assert_contains "$(hpcview report $m)" LAMMPS_NS::PairLJCut::compute

    # LAMMPS gives shares of its time-step loop.
    pair=$(folded $m | folded_sum 'Verlet::run;LAMMPS_NS::PairLJCut::compute')
    loop=$(folded $m | folded_sum 'Verlet::run')
    assert_near "$(calc "100 * $pair / $loop")" "$(awk '/^Pair / { print $NF }' log)" 3
}
