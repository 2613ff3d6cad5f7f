#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# The MPI wrappers: exact counts in every binding, on both ABIs, and no harm to anything else.

bats_require_minimum_version 1.5.0
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# measure MPI RANKS COMMAND...: into ./m
measure() {
    rm -rf m m-database
    timeout 120 "mpirun.$1" -n "$2" hpcrun -o m "${@:3}"
}

# "Name COUNT BYTES" for each function, on one line.
calls() {
    query m "SELECT substr(name, 5) || ' ' || sum(count) || ' ' || sum(bytes)
             FROM mpi_call GROUP BY name ORDER BY name" | xargs
}

messages() {
    query m "SELECT source || '>' || destination || ' ' || count || ' ' || bytes FROM message" | xargs
}

counts_in_c() {
    CC=mpicc.$1 compile mpi_calls.c -fno-optimize-sibling-calls
    measure "$1" 2 ./mpi_calls
    assert_equal "$(calls)" "$(xargs <<<'
        Allgatherv 2 20  Allreduce 2 8  Alltoall 2 64  Bsend 2 0  Cart_create 2 0  Comm_free 8 0
        Comm_split 6 0  File_close 2 0  File_open 2 0  File_read_at 2 40  File_write_at_all 2 80
        Finalize 2 0  Gatherv 2 20  Ibcast 2 48  Init_thread 2 0  Intercomm_create 2 0  Irecv 4 800
        Isend 2 800  Issend 2 40  Mprobe 2 0  Mrecv 2 40  Neighbor_alltoall 2 48  Put 2 64
        Recv 103 1400  Recv_init 2 0  Request_free 4 0  Scan 2 0  Send 102 400  Send_init 2 0
        Sendrecv 2 16000  Sendrecv_replace 2 32  Ssend 1 1000  Startall 6 480  Wait 8 0
        Waitall 6 0  Waitany 2 0  Waitsome 2 0  Win_allocate 2 0  Win_fence 4 0  Win_free 2 0')"
    assert_equal "$(messages)" '0>1 58 5748 1>0 57 4748'
    assert_equal "$(query m "SELECT min_bytes || '-' || max_bytes || ' ' || sum(count)
                             FROM message_size GROUP BY min_bytes" | xargs)" \
        '4-7 100 8-15 2 16-31 2 32-63 6 256-511 2 512-1023 1 2048-4095 2'
    assert_equal "$(query m "SELECT caller || ':' || line FROM mpi_call WHERE name = 'MPI_Ssend'")" \
        "communicators:$(grep -n MPI_Ssend "$TESTS/programs/mpi_calls.c" | cut -d : -f 1)"

    measure "$1" 2 ./mpi_calls threads
    assert_equal "$(calls)" 'Finalize 2 0 Init_thread 2 0 Irecv 300 1200 Isend 300 1200 Wait 600 0'
    assert_equal "$(query m "SELECT count(DISTINCT utid) FROM mpi_call WHERE name = 'MPI_Wait'")" 6
}

counts_in_fortran() {
    local binding
    for binding in HEADER MODULE F08; do
        FC=mpif90.$1 compile mpi_bindings.F90 -w -fallow-argument-mismatch "-D$binding"
        measure "$1" 2 ./mpi_bindings
        assert_equal "$(calls)" "$(xargs <<<'
            Allreduce 6 24  Comm_dup 2 0  File_close 2 0  File_open 2 0  Finalize 2 0  Init 2 0
            Irecv 4 840  Isend 2 800  Recv 1 40  Send 3 80  Ssend 2 0  Waitall 2 0  Waitany 2 0')" \
            "the calls through $binding"
        assert_between "$(folded m --metric mpi_wait | folded_sum 'bindings;MPI_Recv$')" 800000 3e6
        assert_between "$(folded m | folded_sum 'bindings;MPI_Recv$')" 1 3e6
    done
}

@test "calls, bytes and messages are exact in C, with Open MPI" {
    counts_in_c openmpi
}

@test "calls, bytes and messages are exact in C, with MPICH" {
    counts_in_c mpich
}

@test "each Fortran binding is counted once, with Open MPI" {
    counts_in_fortran openmpi
}

@test "each Fortran binding is counted once, with MPICH" {
    counts_in_fortran mpich
}

@test "an MPI that is loaded late and locally is measured" {
    local mpi
    gcc -x c -o host - <<<'#include <dlfcn.h>
        int main(int argc, char **argv) {
            int (*run)(int, char **) = dlsym(dlopen("./plugin.so", RTLD_NOW | RTLD_LOCAL), "main");
            return run(argc, argv); }'
    for mpi in openmpi mpich; do
        CC=mpicc.$mpi compile mpi_waits.c -shared -fPIC -Wl,-z,now -o plugin.so
        measure "$mpi" 2 ./host collective 5 1000
        assert_equal "$(calls)" 'Allreduce 10 80 Finalize 2 0 Init 2 0'
    done
}

@test "mpi4py is measured" {
    measure openmpi 2 /usr/bin/python3 -c 'if True:
        from mpi4py import MPI
        world = MPI.COMM_WORLD
        for _ in range(7):
            (world.Ssend if world.rank else world.Recv)(bytearray(100), 1 - world.rank)'
    assert_contains "$(calls)" 'Recv 7 700 Ssend 7 700'
    assert_equal "$(messages)" '1>0 7 700'
}

@test "the counts of hpcc are those of another PMPI tool, which keeps working" {
    compile mpi_counter.c -shared -fPIC -o counter.so
    # The smallest problem, on a grid of 1 by 2.
    sed -E 's/^1000( +Ns)/100\1/; s/^2( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    OMPI_MCA_mpi_yield_when_idle=1 OPENBLAS_NUM_THREADS=1 \
        timeout 120 mpirun.openmpi -n 2 -x "LD_PRELOAD=$PWD/counter.so" hpcrun -o m hpcc
    grep -q '^Success=1' hpccoutf.txt
    local theirs
    theirs=$(awk '$2 { sum[$1] += $2 } END { for (name in sum) print name, sum[name] }' counted.* | sort)
    assert_between "$(wc -l <<<"$theirs")" 15 22 'the number of functions'
    assert_equal "$(query m "SELECT name || ' ' || sum(count) FROM mpi_call
        WHERE name NOT IN ('MPI_Init', 'MPI_Finalize') GROUP BY name" | sort)" "$theirs"
}

@test "MPI's internals fold into the call unless they are asked for" {
    CC=mpicc.openmpi compile mpi_waits.c
    measure openmpi 2 ./mpi_waits collective 10 10000
    assert_between "$(share m ';MPI_Allreduce$')" 1 100
    assert_equal "$(folded m | folded_sum 'MPI_[^;]*;|PMPI')" 0
    hpcprof --mpi-internals -o whole m
    assert_between "$(share whole ';MPI_Allreduce;.*opal_progress')" 0.5 100
}

@test "measuring only some ranks hangs nothing, and the report says what it cannot know" {
    local mpi
    for mpi in openmpi mpich; do
        CC=mpicc.$mpi compile mpi_waits.c
        rm -rf m m-database
        timeout 60 "mpirun.$mpi" -n 2 hpcrun -o m ./mpi_waits subgroup 5 1000 : -n 2 ./mpi_waits subgroup 5 1000
        assert_equal "$(calls)" 'Allreduce 10 80 Comm_split 2 0 Finalize 2 0 Init 2 0'
        assert_contains "$(hpcview report m)" 'Of the measured ranks only'
    done
}

@test "a program that probes for MPI finds none" {
    compile mpi_lookalike.c -DPROBER -fPIE -pie -Wl,-z,now
    assert_equal "$(hpcrun -o m ./mpi_lookalike)" '0 0 0'
}

@test "an unknown MPI runs unharmed, with sampling only" {
    compile mpi_lookalike.c -DSTUB=41 -shared -fPIC -o libstub.so
    compile mpi_lookalike.c -DUSER -L. -lstub "-Wl,-rpath,$PWD"
    assert_equal "$(hpcrun -o m ./mpi_lookalike)" 41
    assert_between "$(share m ';MPI_Barrier')" 50 100
    assert_equal "$(query m 'SELECT count(*) FROM mpi_call')" 0
}

@test "plugins with stub MPIs of their own each keep theirs, beside a real one" {
    local number
    for number in 1 2; do
        compile mpi_lookalike.c "-DSTUB=$number" -shared -fPIC -o "libstub$number.so"
        compile mpi_lookalike.c -DUSER -shared -fPIC -L. "-lstub$number" "-Wl,-rpath,$PWD" -o "$number.so"
    done
    CC=mpicc.mpich compile mpi_waits.c -shared -fPIC -o real.so
    run --separate-stderr measure mpich 1 /usr/bin/python3 -c 'if True:
        from ctypes import *
        results = [CDLL(f"./{number}.so").run() for number in (1, 2)]
        CDLL("./real.so").main(4, (c_char_p * 5)(b"", b"balanced", b"3", b"1"))
        print(results + [CDLL(f"./{number}.so").run() for number in (1, 2)])'
    assert_contains "$output" '[1, 2, 1, 2]'
    assert_equal "$(calls)" 'Allreduce 3 24 Finalize 1 0 Init 1 0'
}
