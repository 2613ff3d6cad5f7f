# SPDX-License-Identifier: BSD-3-Clause
# hpcview's commands on real measurements.
# shellcheck disable=SC2154,SC2016 # run sets $stderr; a child shell expands its own words

bats_require_minimum_version 1.5.0
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile view_split.c
    hpcrun -o m -e CPUTIME@f1000 ./view_split 1
    hpcprof -o db m
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    db=$BATS_FILE_TMPDIR/db
    loop=view_split.c:$(grep -n 'the hot loop' "$TESTS/programs/view_split.c" | cut -d : -f 1)
}

# percent PATTERN: the first percentage on the first line of $output that matches.
percent() {
    grep -m 1 -E -- "$1" <<<"$output" | awk '{ print $1 + 0 }'
}

# refuses MESSAGE ARGUMENT...
refuses() {
    assert_refused 2 "$1" hpcview "${@:2}"
}

@test "the report names the hot function, loop and path, on one screen" {
    run -0 --separate-stderr hpcview report "$db"
    assert_between "$(percent 'relax \(inlined\) +view_split.c')" 90 100
    assert_between "$(percent "relax +$loop")" 90 100
    assert_near "$(percent ' heavy ')" 75 6
    assert_contains "$output" '100% of call stacks are complete'
    [[ $output != *Warning* ]]
    assert_between "$(wc -l <<<"$output")" 15 45
    assert_between "$(wc -L <<<"$output")" 40 100
    assert_contains "$stderr" "hpcview tree $db"
    assert_equal "$(hpcview report "$db/")" "$output"
    assert_equal "$(hpcview report "$db/experiment.xml" --metric CPUTime)" "$output"
}

@test "the trees tell two callers apart" {
    run -0 --separate-stderr hpcview tree "$db"
    assert_near "$(percent ' light ')" 25 6
    assert_near "$(percent "loop at $loop")" 75 8
    run -0 --separate-stderr hpcview tree "$db" --bottom-up
    assert_near "$(percent 'from heavy at')" 75 8
    assert_equal "$(hpcview --view Bottom-Up tree "$db")" "$output"
    run -0 --separate-stderr hpcview tree --flat "$db"
    assert_between "$(percent "loop at $loop")" 90 100
    run -0 --separate-stderr hpcview tree "$db" --threshold 50% --depth 3
    [[ $output != *light* && $output != *work* ]]
    assert_contains "$output" 'under 50%'
    assert_contains "$output" 'levels past 3'
}

@test "folded stacks and the SQL tables have one total" {
    hpcview export "$db" --format folded -o 'my stacks.txt'
    assert_equal "$(folded "$db")" "$(<'my stacks.txt')"
    assert_near "$(share "$db" '^main;heavy;work;relax$')" 75 8
    local table total
    total=$(folded_sum '' <'my stacks.txt')
    for table in cost function_cost; do
        assert_near "$(query "$db" "SELECT sum(exclusive) * 1e6 FROM $table")" "$total" 0.51
    done
}

@test "SQL comes from standard input as editors save it, or starts with a comment" {
    local sql=$'-- the ranks\r\nSELECT rank, name FROM process WHERE name = "view_split";\r\n'
    run -0 --separate-stderr hpcview query "$db" --format CSV <<<$'\xef\xbb\xbf'"$sql"
    assert_equal "$output" $'rank,name\n0,view_split'
    assert_equal "$(hpcview query "$db" "$sql" --format csv)" "$output"
}

@test "mistakes get status 2 and a remedy" {
    refuses 'this run measured cputime' report "$db" --metric cycles
    refuses 'top-down, bottom-up or flat' tree "$db" --view sideways
    refuses 'percentage' tree "$db" --threshold 0,5
    refuses 'number of levels' tree "$db" --depth -1
    refuses 'report has no option --depth' report "$db" --depth 1
    refuses "unknown option '--fast'" "$db" --fast
    refuses "no value after '--metric'" "$db" --metric
    refuses "no command 'reprot'" reprot "$db"
    refuses 'name a database'
    refuses 'No such file' report absent
    refuses 'give --format folded' export "$db"
    refuses 'cannot write absent/file' export "$db" --format folded -o absent/file
    refuses 'no such column: nme' query "$db" 'SELECT nme FROM context'
    refuses 'put the SQL in quotes' query "$db" SELECT 1
    refuses 'can only read' query "$db" "ATTACH 'other' AS other"
    refuses 'can only read' query "$db" "VACUUM INTO 'other'"
    [[ ! -e other ]]
}

@test "a mistake leaves the output file alone" {
    echo precious >out
    refuses 'no metric' export "$db" --format folded --metric cycles -o out
    assert_equal "$(<out)" precious
}

@test "a failed write is an error" {
    run -2 bash -c 'hpcview report "$1" >/dev/full' - "$db"
    assert_contains "$output" 'cannot write to standard output: No space left'
    refuses 'cannot write /dev/full' export "$db" --format folded -o /dev/full
}

@test "--help and --version answer on standard output" {
    assert_contains "$(hpcview query --help)" 'context_id utid metric inclusive exclusive'
    assert_contains "$(hpcview --version)" 'hpcview (Plumbline) '
}

@test "the report shows where a hung job stood" {
    CC=mpicc compile view_hang.c
    mpirun -n 3 hpcrun -o m ./view_hang 3>&- &
    until [[ -s pid.0 && -s pid.1 && -s pid.2 ]]; do sleep 0.1; done
    sleep 1
    kill -TERM "$(<pid.0)" "$(<pid.1)" "$(<pid.2)"
    wait $! || true
    run -0 --separate-stderr hpcview report m
    local before_numbers=${output%% elapsed*}
    assert_contains "$before_numbers" 'ranks 0-2: killed by SIGTERM'
    grep -E 'rank 1 +main > stuck' <<<"$before_numbers"
    grep -E 'ranks 0, 2 +main > P?MPI_Barrier' <<<"$before_numbers"
    run -0 --separate-stderr hpcview tree m
    assert_contains "$stderr" 'ranks 0-2: killed by SIGTERM'
}
