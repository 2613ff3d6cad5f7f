# SPDX-License-Identifier: BSD-3-Clause
# Databases in HPCToolkit's XML format: real ones, ours without their index, and written ones.
# shellcheck disable=SC2154 # run sets $stderr

bats_require_minimum_version 1.5.0
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_database --contexts 300 --ranks 3 --threads 2 --samples 1200 --metric-db --traces ours
    cp -r ours theirs
    rm theirs/plumbline.*
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ours=$BATS_FILE_TMPDIR/ours
    cp -r "$BATS_FILE_TMPDIR/theirs" db
}

# row DIRECTORY SQL: the last row, as CSV.
row() {
    hpcview query "$1" "$2" --format csv | tail -n 1
}

# merge OUTPUT FILE...: as hpcviewer does, which also removes them.
merge() {
    python3 - "$@" <<'PYTHON'
import os, struct, sys
output, *names = sys.argv[1:]
parts = [open(name, "rb").read() for name in names]
table, offset = b"", 8 + 16 * len(names)
for name, part in zip(names, parts):
    rank, thread = map(int, os.path.splitext(name)[0].split("-")[-5:-3])
    table += struct.pack(">IIQ", rank, thread, offset)
    offset += len(part)
    os.remove(name)
with open(output, "wb") as out:
    out.write(struct.pack(">II", 3, len(names)) + table + b"".join(parts))
    out.write(bytes.fromhex("ffffffffdeadf00d"))
PYTHON
}

# write_xml METRICS TREE [PROLOGUE]: the database ./x, with the functions f (1) and g (2).
write_xml() {
    mkdir -p x
    cat >x/experiment.xml <<XML
<?xml version="1.0"?>${3:-}
<HPCToolkitExperiment version="2.0"><Header n="app"/><SecCallPathProfile i="0" n="app"><SecHeader>
<MetricTable>$1</MetricTable>
<LoadModuleTable><LoadModule i="1" n="/bin/app"/></LoadModuleTable>
<FileTable><File i="1" n="app.c"/></FileTable>
<ProcedureTable><Procedure i="1" n="f"/><Procedure i="2" n="g"/></ProcedureTable>
</SecHeader><SecCallPathProfileData>$2</SecCallPathProfileData></SecCallPathProfile>
</HPCToolkitExperiment>
XML
}

SUM='<Metric i="0" n="n:Sum (I)" v="derived-incr" t="inclusive"/>'
F='<PF n="1" lm="1" f="1" l="1">'
G='<PF n="2" lm="1" f="1" l="9">'

# refused DIRECTORY PART...
refused() {
    run -2 --separate-stderr hpcview report "$1"
    assert_equal "$output" ''
    local part
    for part in "${@:2}"; do
        assert_contains "$stderr" "$part"
    done
}

@test "HPCToolkit's own databases give their totals, threads and traces, and stay unchanged" {
    need_shared
    cp -r "$SHARED/samples/." .
    local before name metric scale expected
    before=$(find . -printf '%p %s %T@\n' | sort)
    while read -r name metric scale expected; do
        assert_equal "$(row "$name" "SELECT printf('%.0f', sum(exclusive) * $scale),
            (SELECT count(*) FROM thread), (SELECT count(*) FROM sample)
            FROM cost WHERE metric = '$metric'")" "$expected" "$name"
        assert_equal "$(folded "$name" | folded_sum '')" "${expected%%,*}" "$name's stacks"
        hpcview report "$name" >/dev/null
    done <<'TABLE'
cpi-mpi cputime 1e6 3998242,4,0
inline-openmp cycles 1 113527965558,8,11086
vectoradd-traces cycles 1 3074298627,2,289
TABLE
    assert_equal "$(folded cpi-mpi --ranks 2 | folded_sum '')" 1000306
    assert_equal "$(folded inline-openmp --threads 5 | folded_sum '')" 16595374878
    assert_near "$(folded inline-openmp --from 0 | folded_sum '')" 113527965558 100
    assert_equal "$(row inline-openmp 'SELECT min(ts), max(ts) FROM sample')" \
        1659713364904210000,1659713370342819000
    # A record holds until the next, as in the viewer's timeline.
    assert_equal "$(row inline-openmp 'SELECT min(ts), sum(dur) FROM frame_span
        WHERE depth = 0 AND utid = 0')" \
        "$(row inline-openmp 'SELECT min(ts), max(ts) - min(ts) FROM sample WHERE utid = 0')"
    assert_equal "$(find . -printf '%p %s %T@\n' | sort)" "$before"
}

@test "each thread's costs and samples are those of our own files, merged or not" {
    local sql="SELECT (SELECT group_concat(utid || ':' || round(inclusive, 6), ' ') FROM cost, context
        WHERE id = context_id AND name = 'advect' AND metric = 'cputime'),
        (SELECT sum(ts % 1000003 * (utid + 1) * length(function)) FROM sample, context
        WHERE id = context_id AND value > 0), (SELECT round(sum(value), 6) FROM sample)"
    local expected
    expected=$(row "$ours" "$sql")
    assert_equal "$(row db "$sql")" "$expected"
    merge db/experiment-1.mdb db/*.metric-db
    merge db/experiment.mt db/*.hpctrace
    assert_equal "$(row db/experiment.xml "$sql")" "$expected"
}

@test "every command opens one" {
    mv db 'é db'
    assert_equal "$(folded 'é db/' | sort)" "$(folded "$ours" | sort)"
    run -0 hpcview report 'é db'
    assert_contains "$output" "HPCToolkit's XML 2.2"
    run -0 hpcview tree 'é db' --bottom-up --ranks 1
    assert_contains "$output" MPI_Allreduce
    hpcview diff "$ours" 'é db' --fail-above 0.01
    local format
    for format in speedscope pprof perfetto firefox; do
        hpcview export 'é db' --format "$format" -o "$format"
        [[ -s $format ]]
    done
}

@test "a tree of many batches comes back whole, and a late fault in it is placed" {
    make_database --contexts 20000 --samples 0 large
    local expected
    expected=$(folded large | sort | cksum)
    rm large/plumbline.index
    assert_equal "$(folded large | sort | cksum)" "$expected"
    sed -i '12000,12010s/<M n="0"/<M n="99"/' large/experiment.xml
    refused large 'plumbline.index is missing' 'large/experiment.xml: line 12000: damaged'
}

@test "costs without a thread's file are kept, and given to no rank" {
    local total="SELECT round(sum(exclusive), 6) FROM cost WHERE metric = 'cputime'"
    rm db/*-000001-001-*.metric-db
    run -0 --separate-stderr row db "$total"
    assert_equal "$output" 6.0
    assert_contains "$stderr" 'may be missing'
    assert_equal "$(row db "$total AND utid = (SELECT utid FROM thread WHERE name = '<all threads>')")" 1.0
    run -0 hpcview report db
    assert_contains "$output" 'Left out: cost that no file gives to a thread, with 16.7%'
    assert_contains "$(hpcview report db --format json | jq -r '.notes[].kind')" threads_missing
    rm db/*.metric-db
    assert_equal "$(row db "$total")" 6.0
    assert_near "$(folded db --ranks 1 --from 0 | folded_sum '')" 2000000 10
    sed -i 's/CPUTIME (sec)/REALTIME (sec)/' db/experiment.xml
    run -0 hpcview report db
    assert_contains "$output" '6.00 s of'
    assert_contains "$output" 'threads: unknown'
    run -2 hpcview tree db --ranks 1
    assert_contains "$output" 'only as sums'
}

@test "sums alone pass for no number of threads, and for no time" {
    cp -r db sums
    rm sums/*.metric-db
    run -2 hpcview diff sums db --scaling weak
    assert_contains "$output" 'sums does not tell how many threads worked'
    # With one traced thread in each rank, its time is in the sums, and was not spent asleep.
    rm sums/*-001-*.hpctrace
    assert_near "$(hpcview diff db sums --scaling strong --format json | jq .scaling.efficiency)" 1 0.001
    rm sums/*.hpctrace
    run -0 hpcview diff db sums --scaling strong
    assert_contains "$output" 'New: sums (an unknown number of threads)'
    run -2 hpcview tree sums --ranks 0
    assert_contains "$output" 'only sums'
    run -2 hpcview tree sums --from 1
    assert_contains "$output" 'has no times'
}

@test "pruned subtrees, raw values and columns of threads are counted" {
    write_xml "$SUM" "<M n='0' v='100'/>$F<M n='0' v='90'/><S l='2'><M n='0' v='70'/></S></PF>"
    assert_equal "$(folded x | sort | xargs -d '\n')" '<pruned> 10 f 70 f;<pruned> 20'

    write_xml '<Metric i="0" n="WALLCLOCK (us)"><Info><NV n="period" v="500"/></Info></Metric>' \
        "$F<S l='2'><M n='0' v='3'/></S><C l='3'>$G<S l='9-12'><M n='0' v='4'/></S></PF></C></PF>"
    assert_equal "$(folded x --metric wallclock | sort | xargs -d '\n')" 'f 1500 f;g 2000'

    local both="<M n='0' v='5'/><M n='1' v='7'/>"
    write_xml '<Metric i="0" n="n.[0,0] (I)" v="final" t="inclusive"/>
        <Metric i="1" n="n.[3,1] (I)" v="final" t="inclusive"/>' "$both$F$both<S l='2'>$both</S></PF>"
    assert_equal "$(folded x)" 'f 12'
    assert_equal "$(folded x --ranks 3 --threads 1)" 'f 7'
}

@test "meta.db, newer versions and damage are refused by name" {
    mkdir new
    echo HPCTOOLKITmeta >new/meta.db
    refused new new/meta.db 'binary format'
    refused new/meta.db new/meta.db 'binary format'

    local values=(db/*.metric-db) traces=(db/*.hpctrace)
    cp "${values[0]}" db/1.flow-000009-000-00000000-1-0.metric-db
    refused db db/experiment.xml 'another database'
    rm db/*-000009-*
    printf 2 | dd of="${traces[0]}" bs=1 seek=19 conv=notrunc status=none
    refused db "${traces[0]}" '02.01 is newer'
    merge db/experiment-1.mdb "${values[@]}"
    truncate -s -1 db/experiment-1.mdb
    refused db 'db/experiment-1.mdb: damaged (cut short)'
    sed -i 's/Experiment version="2.2"/Experiment version="4.0"/' db/experiment.xml
    refused db db/experiment.xml "'4.0' is newer"
    head -c 9000 "$ours/experiment.xml" >db/experiment.xml
    refused db 'db/experiment.xml: damaged or cut short'
}

@test "nothing outside the database is read" {
    # Whoever opened this would wait for a writer, and the test would time out.
    mkfifo outside
    local tree="$F<M n='0' v='1'/><S l='2'><M n='0' v='1'/></S></PF>"
    write_xml "$SUM" "$tree" "<!DOCTYPE HPCToolkitExperiment SYSTEM '$PWD/outside' [<!ELEMENT M EMPTY>]>"
    assert_equal "$(folded x)" 'f 1'
    write_xml "$SUM" "&e;$tree" "<!DOCTYPE HPCToolkitExperiment [<!ENTITY e SYSTEM '$PWD/outside'>]>"
    refused x x/experiment.xml entity
    write_xml "$SUM" "$tree" "<!DOCTYPE HPCToolkitExperiment [<!ENTITY % e SYSTEM '$PWD/outside'> %e;]>"
    refused x x/experiment.xml entity

    local traces=(db/*.hpctrace)
    mv "${traces[0]}" trace
    ln -s ../trace "${traces[0]}"
    refused db "${traces[0]}" 'leads out of the database'
    cp -rs "$ours" linked
    refused linked linked/plumbline.index 'leads out of the database'
    ln -s "$ours" link
    hpcview report link
}

@test "depth and size have limits" {
    write_xml "$SUM" "$(yes "$F<C l='2'>" | head -n 20000)$G<S l='9'><M n='0' v='1'/></S></PF>
        $(yes '</C></PF>' | head -n 20000)"
    assert_equal "$(row x 'SELECT count(*), sum(exclusive) FROM cost')" 20003,1.0
    write_xml "$SUM" "$(yes "$F" | head -n 100001)"
    refused x 'more than 100000 deep'
    truncate -s 17G x/experiment.xml
    refused x 'limit of 16 GB'
}
