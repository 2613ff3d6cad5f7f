#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Each rank's peak in real MPI programs, against heaptrack's.

load helpers

export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

# heaptrack_peak FILE: in bytes. Its suffixes are powers of 1,000.
heaptrack_peak() {
    heaptrack_print --print-peaks 0 --print-allocators 0 --print-temporary 0 "$1" |
        sed -n 's/^peak heap memory consumption: //p' | numfmt --from=si
}

# peaks_agree COMMAND...: heaptrack sees no mappings, so only the heap is compared.
peaks_agree() {
    # shellcheck disable=SC2016
    mpirun -n 2 sh -c 'heaptrack -o "heap.$OMPI_COMM_WORLD_RANK" "$@"' - "$@" >/dev/null
    mpirun -n 2 hpcrun -o m --memory "$@" >/dev/null
    local rank
    for rank in 0 1; do
        assert_near "$(query m "SELECT total(value) FROM data_cost JOIN data_object o ON o.id = object_id
            JOIN thread USING (utid) JOIN process USING (upid)
            WHERE metric = 'peak_live' AND o.kind = 'heap' AND rank = $rank")" \
            "$(heaptrack_peak heap."$rank".*)" 5% "rank $rank's peak"
    done
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "LAMMPS" {
    sed 's/^run.*/run 20/' /usr/share/lammps/examples/melt/in.melt >in.melt
    peaks_agree lmp -in in.melt
    assert_equal "$(query m "SELECT count(*) FROM data_object JOIN context c ON c.id = context_id
        WHERE c.module LIKE '%/libZydis.%' AND first_touch")" 0 "the count of our decoder's tables"
}

@test "HPC Challenge" {
    sed -E 's/^2( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    peaks_agree hpcc
    assert_equal "$(grep -cx Success=1 hpccoutf.txt)" 2
}
