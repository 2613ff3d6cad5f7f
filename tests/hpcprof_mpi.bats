# SPDX-License-Identifier: BSD-3-Clause
# hpcprof-mpi, and merges of many ranks. Each check compares two merges of the same measurements, or
# holds for any run, so none depends on how the one real run went.

bats_require_minimum_version 1.5.0
load helpers
load hpcprof

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    CC=mpicc compile ring_steps.c -fopenmp
    OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive \
        mpirun -n 4 hpcrun -o real -t --memory -e CPUTIME@f1000 ./ring_steps 6 4000
    read -r MANY_RANKS MANY_THREADS < <(make_measurements real 400 many)
    export MANY_RANKS MANY_THREADS
    hpcprof -j 1 -o real-db real
    hpcprof -j 1 -o many-db many
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$BATS_FILE_TMPDIR"/{real,many,real-db,many-db} .
    export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    # The MPIs keep some memory to the end.
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0
}

teardown() {
    [[ -z ${launcher:-} ]] || kill "$launcher" 2>/dev/null || true
}

# begin_held_merge: three ranks, of which the first is held at its warning of a missing rank. Sets
# $launcher, and leaves each rank's pid in ./pidN, and the others' messages in ./log.
begin_held_merge() {
    mkdir -p few
    ln -sf "$PWD"/many/copy-00000[01][0-8].hpcrun few
    # shellcheck disable=SC2016
    mpirun -n 3 bash -c 'echo $$ >"pid$OMPI_COMM_WORLD_RANK"
        if ((OMPI_COMM_WORLD_RANK)); then exec 2>>log; else exec 2>pipe; fi
        exec hpcprof-mpi -j 1 -O db few' >launcher.log 2>&1 </dev/null 3>&- &
    launcher=$!
    await_staging
}

# The merge fails, and leaves the old database and nothing else.
assert_merge_is_given_up() {
    local status=0
    wait "$launcher" || status=$?
    launcher=
    ((status))
    await_tidy
    diff -r real-db/ db
}

@test "a generated run is one ring of whole ranks, whose blame adds up to their waits" {
    ((MANY_THREADS >= 400))
    assert_equal "$(query many-db 'SELECT count(DISTINCT rank) FROM process')" "$MANY_RANKS"
    assert_equal "$(query many-db 'SELECT count(*) FROM thread')" "$MANY_THREADS"
    assert_equal "$(query many-db 'SELECT count(*) FROM host')" $(((MANY_RANKS + 15) / 16))
    assert_equal "$(query many-db "SELECT count(*) FROM message WHERE count = 6 AND
        (destination - source + $MANY_RANKS) % $MANY_RANKS IN (1, $MANY_RANKS - 1)")" $((2 * MANY_RANKS))
    local copies=$((MANY_RANKS / 4)) sql
    for sql in 'SELECT count(*) FROM sample' 'SELECT count(*) FROM counter' \
        'SELECT sum(count) FROM mpi_call' 'SELECT sum(allocated) FROM data_object'; do
        assert_equal "$(query many-db "$sql")" $((copies * $(query real-db "$sql"))) "$sql"
    done
    (($(query many-db 'SELECT count(*) FROM context') > $(query real-db 'SELECT count(*) FROM context')))
    local waited
    waited=$(query many-db "SELECT total(exclusive) FROM function_cost WHERE metric = 'mpi_wait'")
    [[ $(calc "$waited > 0") == 1 ]]
    assert_near "$(query many-db "SELECT total(exclusive) FROM function_cost WHERE metric = 'mpi_blame'")" \
        "$waited" 0.1%
    assert_xml_is_right many-db
}

@test "many files need few descriptors, and give the same database with many workers" {
    (ulimit -n 48 && hpcprof -j 8 -o db many)
    diff -r many-db/ db
}

@test "the database is hpcprof's for any number of ranks, more than there are files too" {
    local ranks
    for ranks in 1 2 5; do
        run -0 --separate-stderr mpirun -n $ranks hpcprof-mpi -j 2 -O db many
        assert_equal "$output" '' 'the standard output'
        # shellcheck disable=SC2154
        assert_equal "$(grep -c 'next: hpcview report db' <<<"$stderr")" 1 'the number of hints'
        diff -r many-db/ db
    done
    mpirun -n 7 hpcprof-mpi -O db real
    diff -r real-db/ db
    assert_tidy
}

@test "so it is for several runs, damaged files, intervals, statistics and metric-db files" {
    # shellcheck disable=SC2046
    compile phases.c $(api_flags)
    cp -rL real mixed
    hpcrun -o mixed -e page-faults@10 -e IO ./phases
    local files=(mixed/ring_steps-*)
    truncate -s -100 "${files[3]}"
    echo nonsense >mixed/zzz.hpcrun
    local options=(--run all -M stats --metric-db yes --formula 'twice = 2 * cputime' mixed)
    hpcprof -o one "${options[@]}" 2>one.said
    mpirun -n 3 hpcprof-mpi -o three "${options[@]}" 2>three.said
    diff -r one three
    (($(query three 'SELECT count(*) FROM slice')))
    assert_contains "$(<one.said)" 'rank 3: file cut short'
    assert_equal "$(sed -n 's/^hpcprof-mpi: warning//p' three.said)" \
        "$(sed -n 's/^hpcprof: warning//p' one.said)" 'the warnings'
}

@test "the help and a fault are said once" {
    run -0 mpirun -n 2 hpcprof-mpi --help
    assert_equal "$(grep -c ^Usage: <<<"$output")" 1
    run -2 mpirun -n 3 hpcprof-mpi -o db nowhere
    assert_equal "$(grep -c '^hpcprof-mpi: nowhere: No such file' <<<"$output")" 1
}

@test "a rank that cannot write, or cannot see the files, ends the merge and is named" {
    cp -rL real-db db
    # A limit on the size of files would also stop Open MPI's shared memory, so it is set later.
    make_full_pipe
    begin_held_merge
    prlimit --pid "$(<pid2)" --fsize=0
    cat pipe >said 3>&- &
    local reader=$!
    assert_merge_is_given_up
    until grep -aq 'rank 2: cannot write .*File too large' said; do sleep 0.02; done
    kill $reader

    mkdir elsewhere
    run -2 mpirun -n 1 hpcprof-mpi -O db many : -n 1 -wdir elsewhere hpcprof-mpi -O db many
    assert_contains "$output" 'rank 1: cannot read many/copy-'
    diff -r real-db/ db
    assert_tidy
}

@test "a rank that is killed, first or not, leaves the old database and no hang" {
    cp -rL real-db db
    make_full_pipe
    local rank
    for rank in 0 2; do
        begin_held_merge
        kill -KILL "$(<pid$rank)"
        assert_merge_is_given_up
    done
}

@test "so does one that is stuck" {
    cp -rL real-db db
    make_full_pipe
    HPCPROF_RANK_TIMEOUT=3 begin_held_merge
    kill -STOP "$(<pid1)"
    assert_merge_is_given_up
    assert_contains "$(<log)" 'has not answered for 3 s'
}

@test "with no launcher, or with MPICH's, one process merges and says so" {
    run -0 hpcprof-mpi -o db real
    assert_contains "$output" 'not started by an MPI launcher'
    diff -r real-db/ db
    run -0 mpirun.mpich -n 2 hpcprof-mpi -o other real
    assert_equal "$(grep -c 'launcher does not suit Open MPI' <<<"$output")" 1
    diff -r real-db/ other
}

@test "built for MPICH, it makes the same database, and merges alone under Open MPI's launcher" {
    MAKEFLAGS='' make -s -C "$(build_tree)" another-hpcprof-mpi MPICC=mpicc.mpich OUTPUT="$PWD/for-mpich"
    mpirun.mpich -n 3 ./for-mpich -o db many
    diff -r many-db/ db
    run -0 mpirun.openmpi -n 2 ./for-mpich -o other real
    assert_equal "$(grep -c 'launcher does not suit MPICH' <<<"$output")" 1
    diff -r real-db/ other
}
