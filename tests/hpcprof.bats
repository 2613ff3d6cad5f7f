# SPDX-License-Identifier: BSD-3-Clause
# hpcprof's command line, its choice of runs and ranks, and the safety of its output.

bats_require_minimum_version 1.5.0
load helpers
load hpcprof

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build_app
    mpirun -n 4 hpcrun -o four -e CPUTIME@f1000 -e page-faults@10 ./app 3 0.03
    measure one ./app
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -rp "$BATS_FILE_TMPDIR/one" "$BATS_FILE_TMPDIR/four" .
    APP=$BATS_FILE_TMPDIR/app
}

# file_of_rank DIRECTORY RANK
file_of_rank() {
    local pid
    pid=$(query "$1" "SELECT pid FROM process WHERE rank = $2")
    find "$1" -name "*-${pid}[-.]*"
}

# refuses MESSAGE ARGUMENT...
refuses() {
    run -2 hpcprof -o never "${@:2}"
    assert_contains "$output" "$1"
    [[ ! -e never ]]
}

@test "all ranks and threads are merged, and the time is the kernel's" {
    run -0 --separate-stderr hpcprof -o db four
    assert_equal "$output" '' 'the standard output'
    assert_equal "$(query db 'SELECT group_concat(rank) FROM process')" 0,1,2,3
    assert_equal "$(query db 'SELECT count(*) FROM thread')" 12
    local seconds
    seconds=$(query db "SELECT total(exclusive) FROM function_cost WHERE metric = 'cputime'")
    assert_near "$seconds" "$(quality db cpu_user_seconds) + $(quality db cpu_system_seconds)" 1%
    assert_named db in_program
    assert_named db in_library
    assert_xml_is_right db
}

@test "the output is the same for any number of workers, cached or not" {
    hpcprof -j 1 --nocache -M stats --metric-db yes -o first four
    [[ ! -e $XDG_CACHE_HOME ]]
    local jobs
    for jobs in 2 3 8 8; do
        hpcprof -j $jobs -M stats --metric-db yes -O other four
        diff -r first other
    done
    assert_xml_is_right other
}

@test "it ends by naming the next command, unless it is quiet" {
    run -0 hpcprof -o "my db's" one
    assert_equal "${lines[-1]}" "hpcprof: next: hpcview report 'my db'\\''s'"
    eval "${lines[-1]#*next: }"
    run -0 hpcprof -o-dash one
    assert_equal "${lines[-1]}" 'hpcprof: next: hpcview report ./-dash'
    run -0 hpcprof -q -o quiet one
    [[ $output != *next:* ]]
}

@test "the default name is beside the input, and never replaces anything unasked" {
    mkdir runs
    mv one runs/hpctoolkit-measurements-measurements-7
    hpcprof runs/hpctoolkit-measurements-measurements-7/
    [[ -f runs/hpctoolkit-measurements-database-7/experiment.xml ]]
    (cd four && hpcprof .)
    [[ -f four-database/experiment.xml ]]
    run -0 hpcprof four
    assert_contains "$output" 'four-database exists'
    [[ -f $(echo four-database-????????)/experiment.xml ]]
    hpcprof four runs/*-measurements-7
    [[ -f hpctoolkit-database/experiment.xml ]]
}

@test "an existing output is an error, and --force replaces only a database" {
    hpcprof -o db --metric-db yes -n old one
    run -2 hpcprof -o db one
    assert_contains "$output" --force
    touch db/experiment-1.mdb
    hpcprof -o db/ --force --title 'new <one>' one
    grep -q '<Header n="new &lt;one&gt;"' db/experiment.xml
    assert_equal "$(echo db/*)" 'db/experiment.xml db/plumbline.index db/plumbline.samples db/plumbline.values db/src'

    echo thesis >db/notes.txt
    run -2 hpcprof -O db one
    assert_contains "$output" notes.txt
    mkdir empty work
    echo '<mine/>' >work/experiment.xml
    touch file
    local path
    for path in empty work file one .; do
        run -2 hpcprof -O "$path" one
        assert_contains "$output" 'is not a database'
    done
    [[ -s db/notes.txt && -s work/experiment.xml && -d one/binaries ]]
    assert_tidy
}

@test "--force replaces HPCToolkit's databases, and a database behind a link" {
    mkdir xml meta
    echo '<?xml version="1.0"?><HPCToolkitExperiment version="2.2"/>' >xml/experiment.xml
    echo HPCTOOLKITmeta >meta/meta.db
    ln -s meta link
    hpcprof -O xml one
    hpcprof -O link one
    [[ -L link ]]
    diff -r xml meta
}

@test "the database has the user's permissions, and its folders are made" {
    (umask 027 && hpcprof -o new/place/db one)
    assert_equal "$(stat -c %a new/place/db new/place/db/experiment.xml | xargs)" '750 640'
}

@test "a failed write leaves the old database and nothing else" {
    hpcprof -o db four
    cp -r db before
    local limit
    for limit in 0 1 4; do
        # shellcheck disable=SC2016
        run -2 bash -c 'ulimit -f "$0" && exec hpcprof -O db --nocache four' $limit
        assert_contains "$output" 'File too large'
        diff -r before db
        assert_tidy
    done
}

@test "Ctrl-C, SIGTERM and SIGKILL leave nothing behind" {
    # A full pipe for its messages holds hpcprof at the first warning, with the database begun.
    rm "$(file_of_rank four 1)"
    make_full_pipe
    local signal pid status
    for signal in INT TERM KILL; do
        env --default-signal hpcprof -o db four 2>pipe &
        pid=$!
        await_staging
        kill -s $signal $pid
        status=0
        wait $pid || status=$?
        assert_equal "$(kill -l $status)" $signal
        [[ ! -e db ]]
        [[ $signal != KILL ]] || await_tidy
        assert_tidy
    done
}

@test "a folder that a killed merge left long ago is named, and not removed" {
    mkdir .hpcprof-oldold .hpcprof-recent
    touch -d '2 hours ago' .hpcprof-oldold
    run -0 hpcprof -o db one
    assert_contains "$output" '/.hpcprof-oldold seems left by a merge that was killed'
    rmdir .hpcprof-oldold
    run -0 hpcprof -O db one
    [[ $output != *'seems left'* ]]
}

@test "two runs in one directory are summed only on request" {
    measure one "$APP" 1 0.3
    run -0 hpcprof -q -o newest one
    assert_contains "$output" 'holds 2 runs; using the newest'
    assert_contains "$output" '--run all'
    local older
    older=$(notes newest other_run)
    assert_contains "$output" "$older"
    assert_near "$(total newest)" 0.6 0.1
    hpcprof -o older --run "${older^^}" one
    assert_near "$(total older)" 0.2 0.1
    run -0 hpcprof -o both --run all --metric-db yes one
    assert_contains "$output" 'adding up 2 runs'
    assert_near "$(total both)" "$(total newest) + $(total older)" 0.000001
    assert_xml_is_right both
    run -2 hpcprof -o none --run 1234 one
    assert_contains "$output" "$older"
}

@test "operands are merged, and none counts twice" {
    hpcprof -o alone one
    ln -s one link
    cp -r one copy
    hpcprof -o twice one link copy one/*.hpcrun
    assert_equal "$(total twice)" "$(total alone)"
    # Nor does a copy beside the file, even one that was made before the file was complete.
    head -c -1 one/*.hpcrun >copy/0-early.hpcrun
    cp one/*.hpcrun copy/backup.hpcrun
    run -0 hpcprof -q -o beside copy
    assert_equal "$output" ''
    assert_equal "$(total beside)" "$(total alone)"
    measure other "$APP"
    run -0 hpcprof -o both one other
    assert_contains "$output" 'adding up 2 runs'
    assert_near "$(total both)" 0.4 0.1
}

@test "the files of one run, named one by one or in several directories, are that run" {
    hpcprof -o whole four
    run -0 hpcprof -o parts four/*.hpcrun
    assert_contains "$output" 'all of run'
    [[ $output != *missing\ from* ]]
    cmp whole/experiment.xml parts/experiment.xml
    mkdir node2
    cp -r four/binaries four/topology node2 # as a node with a disk of its own would have
    mv "$(file_of_rank four 2)" node2
    hpcprof -o nodes node2 four
    diff -r whole nodes
}

@test "missing, cut and unreadable ranks get warnings, which -q keeps" {
    local first second third
    first=$(file_of_rank four 1) second=$(file_of_rank four 2) third=$(file_of_rank four 3)
    rm "$first"
    truncate -s 20 "$second"
    truncate -s -3 "$third"
    run -0 hpcprof -q -o db --metric-db yes four
    assert_contains "$output" 'ranks 1-2: missing from the 4'
    assert_contains "$output" 'rank 3: file cut short'
    assert_contains "$output" "left out $second"
    assert_equal "$(notes db missing_ranks)" 1-2
    assert_contains "$(notes db unreadable_file)" "$second"
    assert_between "$(quality db ignored_bytes)" 1 1000
    assert_xml_is_right db
}

@test "a job that is running, and then killed, has a profile and a warning" {
    hpcrun -o live "$APP" 1 60 3>&- &
    local pid=$! tries
    for ((tries = 0; tries < 100; tries++)); do
        sleep 0.3
        run hpcprof -O db live
        ((status)) || [[ $output == *'no samples'* ]] || break
    done
    kill -TERM $pid
    wait $pid || true
    assert_contains "$output" 'rank 0: still running, or killed'
    assert_between "$(share db in_program)" 80 100
    assert_equal "$(notes db ended)" unfinished
    run -0 hpcprof -O db live
    assert_contains "$output" 'rank 0: ended by signal 15'
}

@test "--only-exe leaves out a wrapper script" {
    measure wrapped bash -c "for ((i = 0; i < 50000; i++)); do :; done; '$APP'; exit"
    hpcprof -o all wrapped
    assert_equal "$(query all 'SELECT count(DISTINCT name) FROM process')" 2
    hpcprof -o db --only-exe app wrapped
    assert_equal "$(query db 'SELECT name FROM process')" app
    run -2 hpcprof -o none --only-exe absent wrapped
}

@test "an object that start-up code allocates puts no root below <data objects>" {
    echo '#include <stdlib.h>
        __attribute__((section(".init_array"), used)) static void *(*early)(size_t) = malloc;
        int main(void) {}' >early.c
    compile ./early.c
    hpcrun -o m -e MEMLEAK ./early
    hpcprof -o db m
    assert_between "$(query db "SELECT count(*) FROM context WHERE name = '<no call path>'")" 1 99
    assert_xml_is_right db
}

@test "a stack 30,000 deep is merged whole, on a small stack of our own" {
    compile prof_deep.c
    hpcrun -o deep ./prof_deep 30000
    run -0 bash -c 'ulimit -s 512 && exec hpcprof -o db -M stats --metric-db yes deep'
    assert_contains "$output" 'xmllint needs --huge'
    assert_equal "$(query db "SELECT count(*) FROM context WHERE name IN ('ping', 'pong')")" 30000
    assert_equal "$(grep -c '^<PF ' db/experiment.xml)" "$(grep -o '</PF>' db/experiment.xml | wc -l)"
}

@test "HPCToolkit's spellings work, and -M adds the columns asked for" {
    hpcprof --db=a --name=x -Mextrema --metric-db=NO --no-traces --remove-redundancy --no-so one
    assert_equal "$(grep -o ':[A-Za-z]* (I)' a/experiment.xml | xargs)" ':Sum (I) :Min (I) :Max (I)'
    [[ ! -e a/src ]]
    hpcprof one -o b -M stats,none --metric sum,Normal
    grep -q ':CfVar (E)' b/experiment.xml
    run -1 grep -q ':Min' b/experiment.xml
    hpcprof -Q -o c one
    [[ ! -e c ]]
    assert_contains "$(hpcprof --help)" 'Usage: hpcprof'
    assert_contains "$(hpcprof -V)" Plumbline
}

@test "bad input is refused with its cause" {
    mkdir empty
    hpcprof -o db one
    refuses 'name the measurements'
    refuses 'absent: No such file' absent
    refuses 'holds no measurements' empty
    refuses 'is a database already' db
    refuses --bogus --bogus one
    refuses "not '0'" -j 0 one
    refuses "not 'maybe'" --metric-db maybe one
    refuses "not 'median'" -M sum,median one
    refuses '-M thread is not supported' -M thread one
    refuses meta.db -f metadb one
    refuses OLD=NEW -R /old one
    refuses absent.hpcstruct -S absent.hpcstruct one
    refuses 'cannot create' -o db/experiment.xml/below one
    assert_tidy
}
