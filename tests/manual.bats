# SPDX-License-Identifier: BSD-3-Clause
# Runs the `sh` blocks of the manual's guides, and applies their `diff` blocks.

bats_require_minimum_version 1.5.0
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    sed 's/DEFAULT_STEPS = 250/DEFAULT_STEPS = 20/' "$TOP/examples/heat.c" >app.c
    CC=mpicc compile ./app.c -fopenmp -lm
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR/app" .
    export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache OMP_NUM_THREADS=1
}

# follow PAGE: stops at the first command that fails. The viewer is ended once it has started,
# and mpirun stands in for Slurm.
follow() {
    {
        printf 'source %q\n' "$TESTS/helpers.bash" "$TESTS/viewer.bash"
        cat <<'END'
hpcview() {
    [[ ${*: -1} != --no-browser ]] || exec hpcview "$@"
    if [[ -d $1 ]]; then serve "$@" && stop_serving; else command hpcview "$@"; fi
}
module() { :; }
srun() { mpirun -n 2 "$@"; }
set -x
END
        awk '/^```/ { if (fence == "diff") print "END"; fence = substr($0, 4)
                      if (fence == "diff") print "patch -p0 --fuzz=0 <<\"END\""; next }
            fence == "sh" || fence == "diff"' "$TOP/docs/$1"
    } >page.sh
    bash -e page.sh 3>&-
}

@test "the tutorial finds the slow loop, and its fix keeps the answer" {
    cp "$TOP/examples/heat.c" .
    run -0 --separate-stderr follow tutorial.md
    assert_equal "$(grep -c '^250 steps .* the hottest cell is at 41.557619$' <<<"$output")" 2
    assert_contains "$(grep -m 1 -A 2 '^Hot loops' <<<"$output" | tail -n 1)" heat.c:60
    assert_contains "$output" 'band.now in band_create'
    assert_contains "$(sed -n '/^Shrank/,$p' <<<"$output")" diffuse
}

@test "the recipes run" {
    follow recipes.md
    [[ -s profile.html && -s report.md && -f for-hatchet/experiment.xml ]]
}

@test "the batch script runs" {
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # Open MPI leaks inside hpcprof-mpi
    SLURM_JOB_ID=1234 run -0 --separate-stderr follow batch.md
    assert_contains "$output" '2 ranks on'
    assert_equal "$(query first-of-each-node 'SELECT rank FROM process')" 0
}

@test "HPCToolkit's job script runs" {
    cp app heat
    run -0 --separate-stderr follow hpctoolkit.md
    assert_contains "$output" 'Profile of heat'
}

@test "every link between pages leads somewhere, and the index has every page" {
    local page link
    for page in "$TOP"/{README.md,examples/README.md,docs/*.md,docs/*/*.md}; do
        while read -r link; do
            [[ -e ${page%/*}/$link ]] || fail "$page links to $link, which is missing"
        done < <(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page")
    done
    for page in "$TOP"/docs/{*,formats/*}.md; do
        [[ $page == */README.md ]] || assert_contains "$(<"$TOP/docs/README.md")" "](${page#"$TOP"/docs/})"
    done
}
