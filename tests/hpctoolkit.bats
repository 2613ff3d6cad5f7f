# SPDX-License-Identifier: BSD-3-Clause
# HPCToolkit's options and variables. The tables of docs/hpctoolkit.md drive the first two tests.

bats_require_minimum_version 1.5.0
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile recursion.c
    compile serial_and_team.c -fopenmp
    compile print_settings.c -D_GNU_SOURCE -I"$TOP" "$TOP/hpcrun/settings.c"
    hpcrun -o m true
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$BATS_FILE_TMPDIR"/{m,recursion,serial_and_team} .
    export OMP_WAIT_POLICY=passive
}

# documented HEADING: "COMMAND OPTION [VALUE]" for each option in that section's table.
documented() {
    awk -F '|' -v heading="## $1" '/^## / { inside = $0 == heading }
        inside && $2 ~ /hpc/ { for (i = split($3, part, "`") - 1; i > 0; i -= 2) print $2, part[i] }' \
        "$TOP/docs/hpctoolkit.md"
}

# try COMMAND WORD...: a whole job for that command, with these options or variables.
try() {
    local variables=() options=("${@:2}")
    [[ $2 == -* ]] || variables=("${@:2}") options=()
    case $1 in
    hpcrun) env "${variables[@]}" hpcrun "${options[@]}" touch started ;;
    hpcstruct) hpcstruct "${options[@]}" recursion && touch started ;;
    hpcprof) hpcprof -O db "${options[@]}" m && touch started ;;
    esac
}

# settings WORD...: what the launcher tells the runtime.
settings() {
    local variables=() options=("$@")
    [[ ${1:--} == -* ]] || variables=("$@") options=()
    env "${variables[@]}" hpcrun "${options[@]}" "$BATS_FILE_TMPDIR/print_settings" 2>/dev/null
}

@test "what the manual calls ignored is accepted, and changes nothing" {
    local words count=0 plain
    plain=$(settings)
    while read -ra words; do
        try "${words[@]}" 2>log || fail "${words[*]}: $(<log)"
        rm started
        [[ ${words[0]} != hpcrun ]] || assert_equal "$(settings "${words[@]:1}")" "$plain" "${words[*]}"
        count=$((count + 1))
    done < <(documented 'Accepted and ignored')
    ((count > 55))
}

@test "what the manual calls refused is refused by name" {
    local words count=0 name
    while read -ra words; do
        run ! try "${words[@]}"
        name=${words[-1]}
        [[ $name != metadb ]] || name=--format
        assert_contains "$output" "${name%%=*}"
        assert_contains "$output" 'is not supported'
        [[ ! -e started ]]
        count=$((count + 1))
    done < <(documented Refused)
    ((count > 12))
}

@test "every spelling of an option, and its variable, give the runtime the same settings" {
    local row spellings spelling words first plain
    plain=$(settings)
    while read -r row; do
        IFS='|' read -ra spellings <<<"$row"
        first=
        for spelling in "${spellings[@]}"; do
            read -ra words <<<"$spelling"
            first=${first:-$(settings "${words[@]}")}
            [[ -n $first && $first != "$plain" ]] || fail "$spelling changes nothing"
            assert_equal "$(settings "${words[@]}")" "$first" "the result of $spelling"
        done
    done <<'END'
-e CPUTIME@2000 | --event CPUTIME@f500 | -e WALLCLOCK@2000 | HPCRUN_EVENT_LIST=CPUTIME@2000
-e REALTIME -e IO | -e REALTIME;IO | HPCRUN_EVENT_LIST=REALTIME;IO
-e page-faults@100 | -c 100 -e page-faults | HPCRUN_EVENT_LIST=page-faults HPCRUN_PERF_COUNT=100
-e page-faults@f50 | -e page-faults --count f50
-t | --trace | -tt | --ttrace | -t -t | HPCRUN_TRACE=1 | HPCRUN_TRACE=2
-ds | --delay-sampling | HPCRUN_DELAY_SAMPLING=1
-r | --retain-recursion | HPCRUN_RETAIN_RECURSION=1
-nu | --no-unwind | -a flat | --attribution flat | -ck MAX_UNWIND_DEPTH=1 | HPCRUN_NO_UNWIND=1
-ck MAX_UNWIND_DEPTH=9 | --control-knob MAX_UNWIND_DEPTH=9
--omp-serial-only | HPCRUN_OMP_SERIAL_ONLY=1
-e ALLOCS@4 | -e MEMLEAK -mp 0.25 | --memleak-prob 1/4 -e MEMLEAK | HPCRUN_EVENT_LIST=MEMLEAK HPCRUN_MEMLEAK_PROB=1/4
-e MEMLEAK | -e MEMLEAK -mp 1
--memory | -e DATACENTRIC
END
}

@test "a switch's variable that is not a number is off, with a warning" {
    assert_equal "$(settings HPCRUN_DELAY_SAMPLING=no HPCRUN_TRACE=0)" "$(settings)"
    HPCRUN_DELAY_SAMPLING=yes run -0 hpcrun true
    assert_contains "$output" 'HPCRUN_DELAY_SAMPLING=yes counts as off'
}

@test "malformed values are refused" {
    local words
    while read -ra words; do
        run -1 try hpcrun "${words[@]}"
        assert_contains "$output" "${words[-1]#HPCRUN_*=}'"
        [[ ! -e started ]]
    done <<'END'
-f 1.5
-f 1/0
-f half
-mp 0,25
-olr 0;2
-ck MAX_UNWIND_DEPTH=0
--attribution round
HPCRUN_IGNORE_THREAD=1,300
HPCRUN_IGNORE_THREAD=main
HPCRUN_ABORT_TIMEOUT=soon
END
}

@test "-f measures a share of the processes, and the others run without the runtime" {
    run -0 hpcrun -o none -f 0 env
    [[ $output == *'not this one'* && $output != *LD_PRELOAD* && ! -e none ]]
    HPCRUN_PROCESS_FRACTION=1 hpcrun -o all true
    [[ -f $(echo all/*.hpcrun) ]]
    for _ in {1..120}; do
        hpcrun -o some -fp 1/2 true 2>/dev/null
    done
    assert_between "$(find some -name '*.hpcrun' | wc -l)" 20 100 # seven standard deviations
}

@test "-olr measures the listed ranks of a node, and a process that has no local rank" {
    mpirun -n 4 hpcrun -o ranks -olr 1,3 true
    assert_equal "$(query ranks 'SELECT group_concat(rank) FROM process')" 1,3
    local variable
    for variable in PMI_LOCAL_RANK MPI_LOCALRANKID SLURM_LOCALID JSM_NAMESPACE_LOCAL_RANK \
        PALS_LOCAL_RANKID FLUX_TASK_LOCAL_ID; do
        env "$variable=1" HPCRUN_LOCAL_RANKS=0,2 hpcrun -o out true
        env "$variable=2" hpcrun --only-local-ranks 0,2 -o "$variable" true
        [[ ! -e out && -d $variable ]]
    done
    hpcrun -olr 5 -o unknown true
    [[ -d unknown ]]
}

@test "-nu and MAX_UNWIND_DEPTH keep the innermost frames" {
    hpcrun -o flat -nu ./recursion
    assert_contains "$(folded flat)" '<partial call paths>;bottom;burn '
    assert_equal "$(folded flat | folded_sum 'descend;')" 0
    hpcrun -o short -r -ck MAX_UNWIND_DEPTH=3 ./recursion
    assert_contains "$(folded short)" '<partial call paths>;descend;descend;bottom;burn '
}

# sampled DIRECTORY: which of serial_and_team's three functions have a cost.
sampled() {
    query "$1" "SELECT DISTINCT name FROM function_cost WHERE metric = 'cputime' AND inclusive > 0
        AND name IN ('alone', 'opener', 'worker') ORDER BY name" | xargs
}

@test "--omp-serial-only and HPCRUN_IGNORE_THREAD leave samples out, and the report says so" {
    hpcrun -o whole ./serial_and_team
    assert_equal "$(sampled whole)" 'alone opener worker'
    hpcrun -o serial --omp-serial-only ./serial_and_team
    assert_equal "$(sampled serial)" alone
    HPCRUN_IGNORE_THREAD=1,7 hpcrun -o first ./serial_and_team
    assert_equal "$(sampled first)" 'alone opener'
    assert_contains "$(hpcview report first)" 'samples were left out'
}

@test "HPCRUN_ABORT_TIMEOUT ends the program, and its profile is whole" {
    HPCRUN_ABORT_TIMEOUT=1 run -142 hpcrun -o ended sleep 100
    assert_equal "$(query ended "SELECT value FROM quality WHERE name = 'end_code'")" 14
}

@test "hpcstruct and hpcprof take HPCToolkit's other spellings" {
    local words
    while read -ra words; do
        try "${words[@]}" 2>log || fail "${words[*]}: $(<log)"
    done <<'END'
hpcstruct -j2 -ofile --pretty --time -v 2
hpcstruct --output=file --jobs 1 --cache cache --cpu yes --debug 1 --verbose=3
hpcstruct -c cache -v
hpcprof --db db --name title -I ./+ --include . -R /old=/new -M sum -M stats --metric-db no
hpcprof -S recursion.hpcstruct --structure recursion.hpcstruct --replace-prefix /old/*=/new
hpcprof -v 2 --debug 1 --verbose 0 -v2 -vv -q --only-exe true
hpcprof --tit=title -Mnormal,extrema -j2 --no-thread-local --no-traces --no-source --force -Q
END
}

@test "hpcprof-mpi ignores and refuses what hpcprof does" {
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # Open MPI leaks inside hpcprof-mpi
    local options
    read -ra options < <(documented 'Accepted and ignored' | sed -n 's/^ *hpcprof //p' | xargs)
    ((${#options[@]} > 10))
    mpirun -n 2 hpcprof-mpi -v 1 -M stats --metric-db yes -I ./+ "${options[@]}" -o db m
    [[ -f db/experiment.xml ]]
    run ! mpirun -n 2 hpcprof-mpi -M thread -o never m
    assert_contains "$output" '-M thread is not supported'
}
