#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-3-Clause
# Each export is opened by its own tool's reader, and held against hpcview's other views of the same
# database. "real" is a run with threads, intervals, allocations and odd names; "job" is made up.

load helpers
load readers/readers

FORMATS=(folded speedscope pprof perfetto firefox)
# shellcheck disable=SC2016 # the backquotes are part of the name
ODD='a<b>|*c* [d](e) &amp, `é`'
SELECTION=(--ranks "1,3" --threads 1 --from 100ms --to 600ms)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local flags
    read -ra flags < <(api_flags)
    compile exported.c "${flags[@]}"
    hpcrun -o m --memory -e CPUTIME@f1000 ./exported
    hpcprof -q -o real m
    make_database --contexts 300 --ranks 4 --threads 2 --samples 4000 job
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    real=$BATS_FILE_TMPDIR/real job=$BATS_FILE_TMPDIR/job
}

teardown() {
    firefox_stop
}

# sql DIRECTORY SQL: the rows, with tabs between the cells.
sql() {
    hpcview query "$1" "$2" --format json | jq -r '.[] | map(tostring) | join("\t")'
}

# assert_same_stacks EXPECTED FOUND SCALE: files of "STACK VALUE", in which a stack may recur. The
# second's values are SCALE times finer, and each expected line may be rounded by 1.
assert_same_stacks() {
    [[ -s $1 ]] || fail 'no stacks are expected' || return
    LC_ALL=C awk -v scale="$3" '{ value = $NF; sub(/ [^ ]*$/, "") }
        FILENAME == ARGV[1] { left[$0] += value; lines[$0]++; next }
        { left[$0] -= value / scale }
        END {
            for (stack in left)
                if (left[stack] ^ 2 > (lines[stack] + 1) ^ 2) {
                    print stack, "is off by", left[stack]
                    wrong = 1
                }
            exit wrong
        }' "$1" "$2"
}

# check_speedscope SCALE DIRECTORY [OPTION...]
check_speedscope() {
    folded "${@:2}" >expected
    hpcview export "${@:2}" --format speedscope >out
    speedscope out >rows
    cut -f 3,4 rows | tr '\t' ' ' >found
    assert_same_stacks expected found "$1"
}

@test "speedscope finds each stack's cost, by thread and in order of time" {
    need_npm_readers
    check_speedscope 1000 "$real"
    assert_equal "$(cut -f 1,2 rows | uniq)" $'exported, thread 0\tnanoseconds\nexported, thread 1\tnanoseconds'
    assert_contains "$(grep -F -m 1 -e "$ODD" -e mark_overlaps rows)" "main;$ODD"
    check_speedscope 1 "$real" --metric allocated
    assert_contains "$(<rows)" $'thread 1 (sums, not in order of time)\tbytes'
    check_speedscope 1000 "$job" "${SELECTION[@]}"
    assert_equal "$(cut -f 1 rows | uniq | grep -o 'rank.*' | xargs)" 'rank 1), thread 1 rank 3), thread 1'
}

# pprof_stacks OPTION...: of ./out, as folded lines.
pprof_stacks() {
    pprof -traces "$@" out | awk '
        /^-+\+-+$/ { if (stack != "") print stack, value; stack = ""; is_sample = 1; next }
        !is_sample || /^ *(rank|thread): / { next }
        { sub(/ \(inline\)$/, "") }
        stack == "" { value = $1; sub(/[^0-9]+$/, "", value); sub(/^ *[^ ]+ +/, ""); stack = $0; next }
        { sub(/^ +/, ""); stack = $0 ";" stack }'
}

@test "pprof finds each stack's cost, with lines, inlining and tags" {
    need_pprof
    hpcview export "$real" --format pprof -o out
    gzip --test out
    folded "$real" >expected
    assert_same_stacks expected <(pprof_stacks -unit ns) 1000
    assert_contains "$(pprof -top out)" 'burn (inline)'
    hpcview export "$real" --format pprof --metric allocated -o out
    folded "$real" --metric allocated >expected
    assert_same_stacks expected <(pprof_stacks -unit B) 1
    assert_contains "$(pprof -top -lines out)" \
        "worker $TESTS/programs/exported.c:$(grep -n malloc "$TESTS/programs/exported.c" | cut -d : -f 1)"

    hpcview export "$job" --format pprof -o out
    folded "$job" --ranks 0 --threads 1 >expected
    assert_same_stacks expected <(pprof_stacks -unit ns -tagfocus 'rank=^0$' -tagignore 'thread=^0$') 1000
    hpcview export "$job" --format pprof "${SELECTION[@]}" -o out
    folded "$job" "${SELECTION[@]}" >expected
    assert_same_stacks expected <(pprof_stacks -unit ns) 1000
}

NO_ERRORS="SELECT name, value FROM stats WHERE value AND severity != 'info'"
TOTAL="SELECT cast(sum(last) / 1000 AS int) FROM (SELECT max(value) AS last FROM counter
    JOIN thread_counter_track track ON track.id = track_id GROUP BY track_id)"
CHART="WITH RECURSIVE path(id, stack, dur) AS (
        SELECT slice.id, slice.name, dur FROM slice JOIN process_track track ON track.id = track_id
        WHERE depth = 0
        UNION ALL SELECT slice.id, stack || ';' || name, slice.dur
        FROM path JOIN slice ON parent_id = path.id)
    SELECT stack || ' ' || (dur - coalesce(inner_dur, 0)) FROM path
    LEFT JOIN (SELECT parent_id AS id, sum(dur) AS inner_dur FROM slice GROUP BY 1) USING (id)"
SAMPLES="WITH RECURSIVE path(id, stack) AS (
        SELECT site.id, name FROM stack_profile_callsite site
        JOIN stack_profile_frame frame ON frame.id = frame_id WHERE depth = 0
        UNION ALL SELECT site.id, stack || ';' || name FROM path
        JOIN stack_profile_callsite site ON parent_id = path.id
        JOIN stack_profile_frame frame ON frame.id = frame_id)
    SELECT stack || ' 1' FROM perf_sample JOIN path ON path.id = callsite_id"

# answer NUMBER: the rows of that query, in the output of `ask`.
answer() {
    awk -v wanted="$1" '$0 == "=" { query++; next } query == wanted' answers
}

# ask SQL...: about ./out, all in one start of the trace processor.
ask() {
    local queries=() query
    for query; do
        queries+=("SELECT '='" "$query")
    done
    perfetto out "${queries[@]}" >answers
}

@test "Perfetto's usual queries give what hpcview's own SQL does" {
    need_perfetto
    local slices="SELECT slice.name, ts || '', dur, tid, pid FROM slice
        JOIN thread_track ON thread_track.id = track_id JOIN thread USING (utid)
        JOIN process USING (upid) ORDER BY ts"
    local counters="SELECT track.name, pid, ts || '', cast(value AS int) FROM counter
        JOIN process_counter_track track ON track.id = track_id JOIN process USING (upid)
        WHERE track.name != 'mem.heap' ORDER BY 1, 3"
    hpcview export "$real" --format perfetto -o out
    ask "$NO_ERRORS" "$slices" "$counters" "$TOTAL" "$CHART" "SELECT cast(max(value) AS int)
        FROM counter JOIN counter_track track ON track.id = track_id WHERE name = 'mem.heap'"
    assert_equal "$(answer 1)" ''
    assert_equal "$(answer 2)" "$(sql "$real" "$slices")"
    assert_equal "$(answer 2 | wc -l)" 5
    assert_equal "$(answer 3)" "$(sql "$real" "$counters")"
    assert_contains "$(answer 3)" mem.rss
    assert_near "$(answer 4)" "$(folded "$real" | folded_sum '')" 1
    assert_contains "$(answer 5)" "main;$ODD;burn"
    assert_equal "$(answer 6)" "$(query "$real" 'SELECT max(bytes) FROM data_live')"
}

@test "Perfetto finds the ranks, and each stack's cost as slices and as samples" {
    need_perfetto
    hpcview export "$job" --format perfetto "${SELECTION[@]}" -o out
    ask "$NO_ERRORS" "$TOTAL" "$CHART" "$SAMPLES" "SELECT DISTINCT process.name, thread.name
        FROM perf_sample JOIN thread USING (utid) JOIN process USING (upid) ORDER BY 1"
    folded "$job" "${SELECTION[@]}" >expected
    answer 3 >slices
    answer 4 >samples
    assert_equal "$(answer 1)" ''
    assert_near "$(answer 2)" "$(folded_sum '' <expected)" 1
    assert_same_stacks expected slices 1000
    assert_same_stacks expected samples "$(calc "$(wc -l <samples) / $(folded_sum '' <expected)")"
    assert_equal "$(answer 5 | grep -o 'rank.*' | xargs)" 'rank 1) thread 1 rank 3) thread 1'
}

# firefox_leaves THREAD [OPTION...]: each function's own cost, as "NAME VALUE".
firefox_leaves() {
    firefox thread functions --thread "$@" --limit 0 --include-idle |
        jq -r '.functions[] | "\(.name) \(.selfSamples)"'
}

leaves() {
    folded "$@" | sed 's/.*;//'
}

@test "the Firefox Profiler finds functions, markers, allocations and memory" {
    need_firefox
    hpcview export "$real" --format firefox -o out
    firefox_load out
    leaves "$real" --threads 0 >expected
    firefox_leaves t-0 >found
    assert_same_stacks expected found 0.001
    assert_contains "$(<found)" "$ODD"
    leaves "$real" --threads 1 --metric allocated >expected
    firefox_leaves t-1 --strategy native-allocations >found
    assert_same_stacks expected found 1
    firefox thread markers --list --thread t-0 >listed
    assert_equal "$(jq -r '.flatMarkers[].name' listed)" "$(query "$real" 'SELECT name FROM slice ORDER BY ts')"
    assert_equal "$(jq '.flatMarkers[] | select(.name == "second").duration * 1e6 | round' listed)" \
        "$(query "$real" "SELECT dur FROM slice WHERE name = 'second'")"
    assert_equal "$(firefox counter list | jq -r '.counters[].label' | xargs)" \
        'Resident memory Live heap'
}

@test "the Firefox Profiler finds the selected ranks, threads and times" {
    need_firefox
    hpcview export "$job" --format firefox "${SELECTION[@]}" -o out
    firefox_load out
    firefox thread list --sort index >threads
    assert_equal "$(jq -r '.threads[] | "\(.processName) \(.name)"' threads | grep -o 'rank.*' | xargs)" \
        'rank 1) thread 1 rank 3) thread 1'
    assert_equal "$(jq .context.rootRange.start threads)" 100
    leaves "$job" "${SELECTION[@]}" >expected
    firefox_leaves t-0 >found
    firefox_leaves t-1 >>found
    assert_same_stacks expected found 0.001
}

@test "HPCToolkit's databases keep their totals, and their traces' times" {
    need_shared
    need_perfetto
    need_pprof
    local sample directory total
    for sample in 'cpi-mpi 3998242000' 'inline-openmp 113527965558' 'vectoradd-traces 3074298627'; do
        directory=$SHARED/samples/${sample% *} total=${sample#* }
        hpcview export "$directory" --format speedscope -o out
        assert_equal "$(speedscope out | tr '\t' ' ' | folded_sum '')" "$total"
        hpcview export "$directory" --format pprof -o out
        assert_equal "$(pprof_stacks -unit ns | folded_sum '')" "$total"
        hpcview export "$directory" --format perfetto -o out
        assert_equal "$(perfetto out "$NO_ERRORS" "$TOTAL")" $((total / 1000))
    done
    need_firefox
    directory=$SHARED/samples/inline-openmp
    hpcview export "$directory" --format firefox -o out
    assert_between "$(jq '.threads[0].samples.time | unique | length' out)" 1500 1600
    firefox_load out
    leaves "$directory" --threads 0 >expected
    assert_same_stacks expected <(firefox_leaves t-0) 1
}

@test "a failed export leaves the old file, and nothing else" {
    local format
    mkdir 'my é'
    for format in "${FORMATS[@]}"; do
        echo old >'my é/out'
        # shellcheck disable=SC2016 # the inner shell expands it
        run bash -c 'ulimit -f 1; exec "$@"' - hpcview export "$job" --format "$format" -o 'my é/out'
        assert_equal "$status" 2
        assert_contains "$output" 'File too large'
        assert_equal "$(ls -A 'my é') $(cat 'my é/out')" 'out old'
    done
    cp -r "$job" damaged
    printf '%32s' '' | dd of=damaged/plumbline.samples bs=1 seek=50000 conv=notrunc status=none
    for format in speedscope perfetto firefox; do
        run hpcview export damaged --format "$format" -o 'my é/out'
        assert_equal "$status" 2
        assert_contains "$output" plumbline.samples
        assert_equal "$(ls -A 'my é') $(cat 'my é/out')" 'out old'
    done
    chmod 600 'my é/out'
    hpcview export "$job" --format FOLDED -o 'my é/out'
    assert_equal "$(stat -c %a 'my é/out') $(cat 'my é/out')" "600 $(folded "$job")"
}

@test "a profile's own files are never replaced" {
    local file
    cp -r "$real" "$BATS_FILE_TMPDIR/m" .
    ln -s real/plumbline.values link
    for file in real/experiment.xml real/./plumbline.index link m/*.hpcrun \
        "$(find real/src -name exported.c)"; do
        run hpcview export real --format folded -o "$file"
        assert_equal "$status" 2
        assert_contains "$output" 'is part of a profile'
    done
    diff -r real "$real"
    hpcview export real --format folded -o real/stacks.txt
    hpcview export real --format folded -o real/stacks.txt
}

@test "binary formats stay off the terminal" {
    local format
    for format in pprof perfetto; do
        run script -qec "hpcview export '$job' --format $format" /dev/null </dev/null
        assert_equal "$status" 2
        assert_contains "$output" 'give -o FILE'
    done
}
