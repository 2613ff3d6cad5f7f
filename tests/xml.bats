# SPDX-License-Identifier: BSD-3-Clause
# hpcprof's XML database, judged by tests/tools/xmlcheck; and that checker, judged by HPCToolkit's
# own databases and by broken copies of ours.

bats_require_minimum_version 1.5.0
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    CC=mpicc compile view_team.c -fopenmp -o 'team-000-<é>&'
    mpirun -n 2 hpcrun -t -o m -e CPUTIME@f1000 './team-000-<é>&'
    hpcprof -o full -M stats --metric-db yes m
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

xmlcheck() {
    python3 -B "$TESTS/tools/xmlcheck" "$@"
}

# breaks RULE COMMAND...: the command, run in a copy of the full database, must break the rule.
breaks() {
    rm -rf copy
    cp -r "$BATS_FILE_TMPDIR/full" copy
    (cd copy && "${@:2}")
    run -1 xmlcheck copy
    assert_contains "$output" "[$1]"
}

# edit PATTERN REPLACEMENT: changes the first match in experiment.xml.
edit() {
    sed -i -z -E "s|$1|$2|" experiment.xml
}

# overwrite OFFSET BYTES: in the first per-thread file.
overwrite() {
    local files=(*.metric-db)
    printf %b "$2" | dd of="${files[0]}" bs=1 seek="$1" conv=notrunc status=none
}

@test "HPCToolkit's own databases pass, and one with a changed value does not" {
    need_shared
    local name
    for name in cpi-mpi inline-openmp vectoradd-traces; do
        xmlcheck --hpctoolkit "$SHARED/samples/$name"
    done
    cp -r --no-preserve=mode "$SHARED/samples/inline-openmp" copy
    (cd copy && edit '1\.57426e' '1.57526e')
    run -1 xmlcheck --hpctoolkit copy
    assert_contains "$output" '[inclusive]'
}

@test "hpcprof's database passes, with and without statistics and per-thread files" {
    hpcprof -o plain "$BATS_FILE_TMPDIR/m"
    local metrics # CPU time, and whichever kinds of waiting this run had
    metrics=$(query plain 'SELECT count(DISTINCT metric) FROM cost')
    assert_contains "$(xmlcheck plain)" " $((2 * metrics)) metrics, 0 metric-db files"
    grep -q '<Pr ' plain/experiment.xml
    grep -q '<L ' plain/experiment.xml
    hpcprof -o stats -M stats "$BATS_FILE_TMPDIR/m"
    xmlcheck stats
    grep -q ':StdDev (I)' stats/experiment.xml
    hpcprof -o threads --metric-db yes "$BATS_FILE_TMPDIR/m"
    run -0 xmlcheck threads
    [[ $output != *' 0 metric-db'* ]]
    xmlcheck "$BATS_FILE_TMPDIR/full"
}

@test "the checker finds faults of structure" {
    breaks xml truncate -s -30 experiment.xml
    breaks ascii edit '&#233;' 'é'
    breaks version edit '"2\.2"' '"2.3"'
    breaks doctype edit '<HPCToolkitE' '<!DOCTYPE HPCToolkitExperiment SYSTEM "absent.dtd">&'
    breaks text edit '</C>' 'words&'
    breaks children edit '</C>' '<S i="1" s="1" l="1"/>&'
    breaks attributes edit '<File (i="[0-9]+") (n="[^"]*")' '<File \2 \1'
    breaks attributes edit '(<L [^>]*) f="[0-9]+"' '\1'
    breaks form edit ' l="([0-9]+)"' ' l="\1-99"'
    breaks form edit '(<M n="[0-9]+" v="[0-9]+)\.' '\1,'
    breaks id edit '<PF i="2"' '<PF i="3"'
    breaks reference edit ' lm="' '&99999'
    breaks static edit '(<PF i="2" s=")' '\199999'
    breaks inline edit '(<Procedure i="[0-9]+" n=")"' '\1named"'
    breaks flag edit '(program root&gt;") f="4"' '\1'
    breaks source rm -r src
}

@test "the checker finds faults of metrics and values" {
    breaks title edit ':Sum ' ' '
    breaks units edit 'v="events"' 'v="seconds"'
    breaks pair edit 'partner="' '&9'
    breaks formula edit 'frm="sum' 'frm="max'
    breaks show edit '(:Mean \(I\)"[^>]*show-percent=)"0"' '\1"1"'
    breaks value edit '<M n="' '&99'
    breaks inclusive edit '(<M n="[0-9]+" v=")' '\19'
    local exclusive maximum
    exclusive=$(sed -n -E 's/.*<Metric i="([0-9]+)" n="CPUTIME[^"]*:Sum \(E\)".*/\1/p' "$BATS_FILE_TMPDIR"/full/*.xml)
    maximum=$(sed -n -E 's/.*<Metric i="([0-9]+)" n="CPUTIME[^"]*:Max \(I\)".*/\1/p' "$BATS_FILE_TMPDIR"/full/*.xml)
    breaks exclusive edit "<M n=\"$exclusive\" v=\"" '&9'
    breaks statistic edit "<M n=\"$maximum\" v=\"" '&9'
}

@test "the checker finds faults of the per-thread files" {
    local files=("$BATS_FILE_TMPDIR"/full/*.metric-db)
    local first=${files[0]##*/} last=${files[-1]##*/}
    breaks db-table edit 'db-num-metrics="' '&1'
    breaks merged touch experiment-1.mdb
    breaks db-name mv "$last" "1.a-000-${last#1.}"
    breaks db-grid rm "$last"
    breaks db-layout truncate -s -8 "$first"
    breaks db-layout overwrite 23 l
    breaks db-inclusive overwrite 32 '\x41'
    breaks db-exclusive overwrite 40 '\x41'
    breaks db-sum cp "$first" "$last"
}

# overwrite_trace OFFSET BYTES
overwrite_trace() {
    local files=(*.hpctrace)
    printf %b "$2" | dd of="${files[0]}" bs=1 seek="$1" conv=notrunc status=none
}

@test "traces are written for -t unless refused, and the checker finds broken ones" {
    run -0 xmlcheck "$BATS_FILE_TMPDIR/full"
    local traced
    traced=$(query "$BATS_FILE_TMPDIR/full" 'SELECT count(DISTINCT utid) FROM sample')
    assert_contains "$output" ", $traced traces"
    hpcprof -o without --no-traces "$BATS_FILE_TMPDIR/m"
    assert_contains "$(xmlcheck without)" ', 0 traces'
    breaks trace-bytes overwrite_trace 0 X
    breaks trace-order overwrite_trace 32 '\x7f'
    breaks trace-id overwrite_trace 40 '\x7f'
    breaks trace-table edit 'db-min-time="1' 'db-min-time="2'
}
